"""Finding times at which people are free."""

from collections import Counter
from collections.abc import Iterator

from golddiff import world as w

from . import clock, rooms
from . import draws as d
from . import lookups as look
from . import queries as q
from .grouping import invite

_HALF_HOURS = ", ".join(f"({minute})" for minute in range(540, 1080, 30))
_AND_ME = f"SELECT id FROM {q.STILL_HERE} h UNION SELECT {{me}}"


def _diaries(people: str) -> str:
    """The tables `grid`, of the starts in the week, and `busy`, of the times that these people are taken."""
    return f"""WITH half_hours (start) AS (VALUES {_HALF_HOURS}),
grid AS MATERIALIZED (SELECT d.day, h.start FROM company_days d, half_hours h WHERE d.working AND d.day {q.IN_WEEK}),
asked (id) AS MATERIALIZED ({people}),
busy AS MATERIALIZED (
  SELECT organiser_id AS person_id, day, starts, ends FROM meetings
  WHERE organiser_id IN (SELECT id FROM asked) AND NOT cancelled AND day {q.IN_WEEK}
  UNION ALL SELECT i.person_id, m.day, m.starts, m.ends FROM invitees i JOIN meetings m ON m.id = i.meeting_id
  WHERE i.person_id IN (SELECT id FROM asked) AND i.response <> 'declined' AND m.day {q.IN_WEEK}
  UNION ALL SELECT person_id, day, starts, ends FROM calendar_blocks
  WHERE person_id IN (SELECT id FROM asked) AND day {q.IN_WEEK}
  UNION ALL SELECT l.person_id, d.day, '00:00', '24:00'
  FROM leave_requests l JOIN company_days d ON d.day BETWEEN l.first_day AND l.last_day
  WHERE l.person_id IN (SELECT id FROM asked) AND l.status = 'approved' AND d.day {q.IN_WEEK}
)"""


def _slots(minutes: str, beside: str = "", columns: str = "") -> str:
    """Slots `s` of that length in which the user is free."""
    return f""", open_slots AS MATERIALIZED (
  SELECT * FROM (
    SELECT {columns} g.day, {q.clock("g.start")} AS starts, {q.clock(f"g.start + {minutes}")} AS ends
    FROM grid g {beside}
  ) s WHERE s.ends <= '{clock.CLOSES}' AND {_free("{me}")}
)"""


def _free(person: str) -> str:
    return f"NOT EXISTS (SELECT 1 FROM busy b WHERE b.person_id = {person} AND {q.overlap('b', 's')})"


def _is_free(api: w.Client, person: str | None, slot: w.Row, week: w.Period) -> bool:
    """None is the user."""
    whose = {"person_id": person} if person else {}
    calendar = api.call("get_calendar", **look.between(week), **whose)
    entries = [each for each in calendar["meetings"] if each["response"] != "declined"] + calendar["blocks"]
    return not any(clock.overlap(slot, each) for each in entries) and not any(
        each["status"] == "approved" and each["first_day"] <= slot["day"] <= each["last_day"]
        for each in calendar["leave"]
    )


def _my_slots(api: w.Client, week: w.Period, minutes: int, earliest: str = clock.OPENS) -> Iterator[w.Row]:
    for day in api.items("list_company_days", **look.between(week)):
        starts = earliest
        while day["working"] and (ends := clock.shifted(starts, minutes)) <= clock.CLOSES:
            slot = {"day": day["day"], "starts": starts, "ends": ends}
            if _is_free(api, None, slot, week):
                yield slot
            starts = clock.shifted(starts, 30)


def _convening(name: str, *, with_room: bool) -> w.Action:
    def do(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
        people = look.ids(look.still_here(rows))
        turnouts = [
            (slot, [each for each in people if _is_free(api, each, slot, v.week)])
            for slot in _my_slots(api, v.week, v.minutes)
        ]
        slot, free = max(turnouts, key=lambda turnout: len(turnout[1]))
        meeting = api.call("create_meeting", title=v.title, **slot)
        invite(api, meeting, free)
        if with_room:
            rooms.book_smallest(api, [look.details(api, meeting)])

    sql = f"""CREATE TEMP TABLE turnout AS
{_diaries(_AND_ME)}{_slots("{minutes}")},
best AS (
  SELECT s.day, s.starts, s.ends FROM open_slots s LEFT JOIN busy b ON {q.overlap("b", "s")}
  GROUP BY s.day, s.starts, s.ends ORDER BY [[count(DISTINCT b.person_id), ~ ]] s.day, s.starts LIMIT 1
)
SELECT 'mt_new' AS id, s.*, h.id AS person_id FROM best s, {q.STILL_HERE} h WHERE {_free("h.id")};
{q.new_meetings("(SELECT DISTINCT id, day, starts, ends FROM turnout)")};
INSERT INTO invitees (meeting_id, person_id) SELECT id, person_id FROM turnout;
DROP TABLE turnout"""
    booking = rooms.smallest("(SELECT * FROM meetings WHERE id = 'mt_new')")
    return w.Action(
        name,
        values={"title": w.phrased("new_meeting"), "minutes": d.number(60, 90, 120), "week": d.one_week},
        sql=f"{sql};\n{booking}" if with_room else sql,
        do=do,
        needs=[w.COMPUTED_VALUE, w.AGGREGATION, *([w.RULE_IN_DATA, w.THREE_TABLES] if with_room else [])],
    )


convene = _convening("convene", with_room=False)
convene_in_room = _convening("convene_in_room", with_room=True)

_CLEAR_OF_PICKS = f"NOT EXISTS (SELECT 1 FROM choices p WHERE {q.overlap('p', 'o')} AND {q.TAKEN})"


def _find_new_times(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    moves: dict[str, w.Row] = {}
    for meeting in rows:
        required = [each["id"] for each in look.invitees(api, meeting) if each["required"]]
        for slot in _my_slots(api, v.week, clock.length(meeting)):
            if not any(clock.overlap(slot, other) for other in moves.values()) and all(
                _is_free(api, each, slot, v.week) for each in required
            ):
                moves[meeting["id"]] = slot
                break
    for meeting_id, slot in moves.items():
        api.call("reschedule_meeting", meeting_id=meeting_id, **slot)
    api.forget("get_meeting")


_REQUIRED = f"SELECT person_id FROM invitees WHERE required AND meeting_id IN {q.TARGETS} UNION SELECT {{me}}"
find_new_times = w.Action(
    "find_new_times",
    values={"week": d.later_week},
    sql=q.greedy(
        _diaries(_REQUIRED)
        + f"""{_slots(q.length("t"), ", targets t", "t.id, t.day AS old_day, t.starts AS old_start,")},
ruled_out AS MATERIALIZED (
  SELECT i.meeting_id, b.* FROM invitees i JOIN busy b ON b.person_id = i.person_id
  WHERE i.required AND i.meeting_id IN {q.TARGETS})
SELECT s.* FROM open_slots s LEFT JOIN ruled_out b ON b.meeting_id = s.id AND {q.overlap("b", "s")}
WHERE b.person_id IS NULL""",
        queue="old_day, old_start",
        best="day, starts",
        fits=_CLEAR_OF_PICKS,
        then=q.moving("picks"),
    ),
    do=_find_new_times,
    needs=[w.COMPUTED_VALUE, w.OWN_WRITES, w.UNGUARDED, w.CROSS_STEP],
)


def _by_staff_number(rows: list[w.Row]) -> list[w.Row]:
    return sorted(look.still_here(rows), key=lambda person: person["staff_number"])


def _programme(api: w.Client, title: str, period: w.Period) -> list[w.Row]:
    return [meeting for meeting in look.meetings(api, "organised", period) if meeting["title"] == title]


def _not_yet_in(period: str) -> str:
    """The targets who are in none of the user's meetings of that title. The near miss is to book them again."""
    return f"""(SELECT * FROM targets WHERE left_on IS NULL AND id NOT IN (
    SELECT i.person_id FROM meetings m JOIN invitees i ON i.meeting_id = m.id
    WHERE m.organiser_id = {{me}} AND [[m.title = {{title}} ~ FALSE]] AND m.day {period}))"""


def _one_to_ones(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    arranged = {
        each["id"] for meeting in _programme(api, v.title, v.period) for each in look.invitees(api, meeting)
    }
    booked: dict[str, w.Row] = {}
    for person in (each for each in look.ids(_by_staff_number(rows)) if each not in arranged):
        per_day = Counter(slot["day"] for slot in booked.values())
        for slot in _my_slots(api, v.week, v.minutes, v.earliest):
            has_room = per_day[slot["day"]] < v.most and slot not in booked.values()
            if has_room and _is_free(api, person, slot, v.week):
                booked[person] = slot
                break
    made = [api.call("create_meeting", title=v.title, **slot) for slot in booked.values()]
    for meeting, person in zip(made, booked, strict=True):
        invite(api, meeting, [person])


one_to_ones = w.Action(
    "one_to_ones",
    values={
        "title": w.phrased("one_to_one"),
        "minutes": d.number(30),
        "week": d.one_week,
        "period": d.weeks(4, (1,)),
        "earliest": d.time_of_day("10:00", "13:00", "14:00"),
        "most": d.number(3, 4),
    },
    sql=q.greedy(
        f"""{_diaries(_AND_ME)}{_slots("{minutes}")}
SELECT 'mt_new' || t.id AS id, t.id AS person_id, t.staff_number, s.* FROM {_not_yet_in(q.IN_PERIOD)} t, open_slots s
WHERE s.starts >= {{earliest}} AND {_free("t.id")}""",
        queue="staff_number",
        best="day, starts",
        fits=f"""(SELECT coalesce(sum(CASE WHEN p.starts = o.starts THEN {{most}} ELSE 1 END), 0) FROM choices p
      WHERE p.day = o.day AND {q.TAKEN}) < {{most}}""",
        then=f"""{q.new_meetings("picks")};
INSERT INTO invitees (meeting_id, person_id) SELECT id, person_id FROM picks""",
    ),
    do=_one_to_ones,
    needs=[w.COMPUTED_VALUE, w.OWN_WRITES, w.HALF_DONE, w.CROSS_STEP],
)


def _enrol(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    sessions = _programme(api, v.title, v.week)
    enrolled = {each["id"] for session in sessions for each in look.invitees(api, session)}
    seats = {
        room["id"]: room["seats"] for room in api.call("list_rooms", site_id=look.me(api)["site_id"])["items"]
    }
    added: list[list[str]] = [[] for _ in sessions]
    for person in (each for each in look.ids(_by_staff_number(rows)) if each not in enrolled):
        for session, newcomers in zip(sessions, added, strict=True):
            spare = seats[session["room_id"]] - 1 - len(look.coming(api, session)) - len(newcomers)
            if spare > 0 and _is_free(api, person, session, v.week):
                newcomers.append(person)
                break
    for session, newcomers in zip(sessions, added, strict=True):
        invite(api, session, newcomers)


_SEATED = "(SELECT count(*) FROM invitees WHERE meeting_id = s.id AND response <> 'declined')"
enrol = w.Action(
    "enrol",
    values={"title": w.phrased("session"), "week": d.weeks(2, (1,))},
    sql=q.greedy(
        f"""{_diaries("SELECT id FROM targets")}
SELECT s.id, s.day, s.starts, t.id AS person_id, t.staff_number, r.seats - 1 - {_SEATED} AS spare
FROM meetings s JOIN bookings k ON k.meeting_id = s.id JOIN rooms r ON r.id = k.room_id, {_not_yet_in(q.IN_WEEK)} t
WHERE s.organiser_id = {{me}} AND s.title = {{title}} AND s.day {q.IN_WEEK} AND {_free("t.id")}""",
        queue="staff_number",
        best="day, starts",
        fits=f"(SELECT count(*) FROM choices p WHERE p.id = o.id AND {q.TAKEN}) < o.spare",
        then="INSERT INTO invitees (meeting_id, person_id) SELECT id, person_id FROM picks",
    ),
    do=_enrol,
    needs=[w.OWN_WRITES, w.HALF_DONE, w.UNGUARDED, w.CROSS_STEP],
)
