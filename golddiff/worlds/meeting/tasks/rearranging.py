"""Actions on meetings and on who is invited to them."""

from collections.abc import Callable

from golddiff import world as w

from . import clock
from . import draws as d
from . import lookups as look
from . import queries as q
from .grouping import invite, uninvite

_THEIRS = f"meeting_id IN {q.TARGETS}"


def _cancel(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for meeting in rows:
        api.call("cancel_meeting", meeting_id=meeting["id"])
    api.forget("list_meetings", "list_bookings")


def _post_cancellations(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for meeting, chat in [(meeting, look.details(api, meeting)["chat_id"]) for meeting in rows]:
        if chat:
            api.call("send_message", chat_id=chat, body=f"{v.heading} {meeting['title']}")


def _scrap_items(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for item in look.open_items(api):
        if item["meeting_id"] in look.ids(rows):
            api.call("delete_action_item", item_id=item["id"])


cancel = w.Action(
    "cancel",
    sql=f"""DELETE FROM invitees WHERE {_THEIRS};
DELETE FROM bookings WHERE {_THEIRS};
UPDATE meetings SET cancelled = TRUE WHERE id IN {q.TARGETS}""",
    do=_cancel,
    needs=[w.CASCADE],
)
post_cancellations = w.Action(
    "post_cancellations",
    values={"heading": w.phrased("cancelled")},
    sql="""INSERT INTO messages (id, chat_id, sender_id, body, sent_at)
SELECT 'ms_new' || id, chat_id, {me}, {heading} || ' ' || title, {now} FROM targets WHERE chat_id IS NOT NULL""",
    doubts={
        "one message twice": "SELECT title FROM {rows} WHERE chat_id IS NOT NULL GROUP BY title HAVING count(*) > 1"
    },
    do=_post_cancellations,
    needs=[w.COMPUTED_VALUE],
)
scrap_items = w.Action(
    "scrap_items",
    sql=f"DELETE FROM action_items WHERE {_THEIRS} AND [[NOT done ~ TRUE]]",
    do=_scrap_items,
    needs=[w.CASCADE, w.THREE_TABLES],
)


def _matching(
    api: w.Client, rows: list[w.Row], test: Callable[[w.Row], object]
) -> list[tuple[w.Row, list[str]]]:
    """Each meeting that has invitees who pass the test, with their ids."""
    found = [(meeting, look.ids(filter(test, look.invitees(api, meeting)))) for meeting in rows]
    return [(meeting, person_ids) for meeting, person_ids in found if person_ids]


def _dropping(name: str, where: str, test: Callable[[w.Row], object]) -> w.Action:
    def do(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
        for meeting, person_ids in _matching(api, rows, test):
            uninvite(api, meeting, person_ids)

    return w.Action(name, sql=f"DELETE FROM invitees WHERE {_THEIRS} AND {where}", do=do)


drop_decliners = _dropping(
    "drop_decliners",
    f"(response = 'declined' OR [[person_id IN {q.LEAVERS} ~ FALSE]])",
    lambda each: each["response"] == "declined" or each["left_on"],
)
drop_optional = _dropping(
    "drop_optional",
    "NOT required AND [[response <> 'accepted' ~ response = 'pending']]",
    lambda each: not each["required"] and each["response"] != "accepted",
)


def _excuse_juniors(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for meeting, person_ids in _matching(
        api, rows, lambda each: each["required"] and each["grade"] < v.grade
    ):
        api.call("set_required", meeting_id=meeting["id"], person_ids=person_ids, required=False)


excuse_juniors = w.Action(
    "excuse_juniors",
    values={"grade": d.number(4, 5)},
    sql=f"""UPDATE invitees SET required = FALSE
WHERE {_THEIRS} AND person_id IN (SELECT id FROM people WHERE grade [[< ~ <=]] {{grade}})""",
    do=_excuse_juniors,
    needs=[w.BOUNDARY],
)


def _moving(
    name: str,
    values: dict[str, d.Drawer],
    columns: str,
    slot: Callable[[w.Client, w.Row, w.Values], tuple[str, str, str]],
    needs: list[str],
) -> w.Action:
    def do(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
        for meeting, (day, starts, ends) in [(meeting, slot(api, meeting, v)) for meeting in rows]:
            api.call("reschedule_meeting", meeting_id=meeting["id"], day=day, starts=starts, ends=ends)
        api.forget("list_meetings", "list_bookings", "get_meeting")

    sql = f"CREATE TEMP TABLE slots AS SELECT t.id, {columns} FROM targets t;\n{q.moving('slots')};\nDROP TABLE slots"
    return w.Action(name, values=values, sql=sql, do=do, needs=[w.CASCADE, *needs])


push_back = _moving(
    "push_back",
    {"delay": d.number(15, 30)},
    f"""t.day, {q.clock(q.minute("t.starts") + " + {delay}")} AS starts,
  {q.clock(q.minute("t.ends") + " + {delay}")} AS ends""",
    lambda api, t, v: (t["day"], clock.shifted(t["starts"], v.delay), clock.shifted(t["ends"], v.delay)),
    [],
)
postpone = _moving(
    "postpone",
    {"delay": d.number(2, 3, 4, 6, 8)},
    f"{q.working_days_after('t.day', '{delay}')} AS day, t.starts, t.ends",
    lambda api, t, v: (look.working_day_after(api, t["day"], v.delay), t["starts"], t["ends"]),
    [w.COMPUTED_VALUE],
)


def _trim(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for meeting in rows:
        ends = clock.shifted(
            meeting["starts"], look.policy(api, "meeting_length", meeting["organiser_department_id"])
        )
        api.call(
            "reschedule_meeting",
            meeting_id=meeting["id"],
            day=meeting["day"],
            starts=meeting["starts"],
            ends=ends,
        )


trim = w.Action(
    "trim",
    sql=f"""UPDATE meetings SET ends = {q.clock("cut.finish")} FROM (
  SELECT t.id, {q.minute("t.starts")} + {q.policy("meeting_length", "t.organiser_id")} AS finish FROM targets t
) cut WHERE cut.id = meetings.id""",
    do=_trim,
    needs=[w.COMPUTED_VALUE],
)


def _invite_chat(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    missing = [
        (
            meeting,
            [person for person in look.still_here(look.members(api, chat)) if person["id"] not in invited],
        )
        for meeting in rows
        if (chat := look.details(api, meeting)["chat_id"])
        for invited in [look.ids(look.invitees(api, meeting))]
    ]
    for meeting, people in missing:
        invite(api, meeting, look.ids(look.others(api, people)), required=False)


_CHAT_PAIRS = f"""SELECT t.id AS meeting_id, c.person_id FROM targets t JOIN chat_members c ON c.chat_id = t.chat_id
  WHERE c.person_id <> {{me}} AND c.person_id NOT IN {q.LEAVERS}"""
invite_chat = w.Action(
    "invite_chat",
    sql=f"""INSERT INTO invitees (meeting_id, person_id, required) SELECT meeting_id, person_id, FALSE FROM (
  {_CHAT_PAIRS}
  EXCEPT SELECT meeting_id, person_id FROM invitees WHERE {_THEIRS}) n""",
    do=_invite_chat,
    needs=[w.HALF_DONE, w.CROSS_STEP],
)


def _hand_over(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    old, new = look.person_id(api, v.colleague), look.person_id(api, v.successor)
    theirs = look.ids(api.call("get_calendar", person_id=old, **look.between(v.period))["meetings"])
    rolls = [
        (meeting, {each["id"]: each for each in look.invitees(api, meeting)})
        for meeting in rows
        if meeting["id"] in theirs
    ]
    for meeting, invited in rolls:
        if new not in invited:
            invite(api, meeting, [new], invited[old]["required"])
        uninvite(api, meeting, [old])


def _invited_to(how_many: str) -> d.Drawer:
    """Someone in the user's department who is on so many of the selected meetings."""
    return d.person(f"""n.department_id IN {q.MY_UNITS} AND n.id IN (SELECT person_id FROM invitees
    WHERE meeting_id IN (SELECT id FROM {{rows}}) GROUP BY person_id HAVING count(*) {how_many})""")


hand_over = w.Action(
    "hand_over",
    values={"colleague": _invited_to("> 5"), "successor": _invited_to("BETWEEN 2 AND 4")},
    sql=f"""INSERT INTO invitees (meeting_id, person_id, required)
SELECT meeting_id, {{successor}}, [[required ~ TRUE]] FROM invitees WHERE {_THEIRS} AND person_id = {{colleague}}
  AND meeting_id NOT IN (SELECT meeting_id FROM invitees WHERE person_id = {{successor}});
DELETE FROM invitees WHERE {_THEIRS} AND person_id = {{colleague}}""",
    do=_hand_over,
    needs=[w.HALF_DONE],
)


def _stand_in(api: w.Client, person: str | None, day: str) -> str | None:
    """Follows the covers until one is at work."""
    asked = set()
    while person and (leave := look.approved_leave(api, person, day)):
        asked.add(person)
        person = None if leave["cover_id"] in asked else leave["cover_id"]
    return person


def _bring_cover(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    changes = []
    for meeting in rows:
        invited = look.invitees(api, meeting)
        away = [each for each in invited if look.approved_leave(api, each["id"], meeting["day"])]
        covers = {_stand_in(api, each["id"], meeting["day"]) for each in away if each["required"]}
        present = [meeting["organiser_id"], *look.ids(invited)]
        changes.append((meeting, away, sorted(each for each in covers if each and each not in present)))
    for meeting, away, newcomers in changes:
        uninvite(api, meeting, look.ids(away))
        invite(api, meeting, newcomers)
    api.forget("get_meeting")


bring_cover = w.Action(
    "bring_cover",
    sql=f"""CREATE TEMP TABLE away AS SELECT t.id AS meeting_id, l.person_id, l.cover_id
FROM targets t JOIN leave_requests l ON t.day BETWEEN l.first_day AND l.last_day
WHERE l.approver_id = {{me}} AND l.status = 'approved';
INSERT INTO invitees (meeting_id, person_id) SELECT meeting_id, person_id FROM (
  WITH RECURSIVE chain (meeting_id, person_id) AS (
    SELECT meeting_id, person_id FROM invitees JOIN away USING (meeting_id, person_id) WHERE [[required ~ TRUE]]
    UNION
    SELECT meeting_id, away.cover_id FROM chain JOIN away USING (meeting_id, person_id) WHERE away.cover_id IS NOT NULL
  )
  SELECT meeting_id, person_id FROM chain
  EXCEPT SELECT meeting_id, person_id FROM away
  EXCEPT SELECT id, organiser_id FROM targets
  EXCEPT SELECT meeting_id, person_id FROM invitees WHERE {_THEIRS}) covers;
DELETE FROM invitees WHERE {_THEIRS}
  AND EXISTS (SELECT 1 FROM away a WHERE a.meeting_id = invitees.meeting_id AND a.person_id = invitees.person_id);
DROP TABLE away""",
    do=_bring_cover,
    needs=[w.CROSS_STEP, w.CASCADE, w.COMPUTED_VALUE, w.UNGUARDED],
)
