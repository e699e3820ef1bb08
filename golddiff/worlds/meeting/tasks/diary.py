"""The user's own calendar: answering invitations, and blocks of personal time."""

from golddiff import world as w

from . import clock
from . import draws as d
from . import lookups as look
from . import queries as q

PREP_MINUTES = 15


def _calendar(api: w.Client, v: w.Values) -> w.Row:
    return api.call("get_calendar", **look.between(v.period))


def _commitments(api: w.Client, v: w.Values) -> list[w.Row]:
    return [each for each in _calendar(api, v)["meetings"] if each["response"] in ("organiser", "accepted")]


def _committed(slot: str) -> str:
    """Whether it overlaps a meeting that the user organises or has accepted."""
    return f"""(EXISTS (SELECT 1 FROM meetings m
  WHERE m.organiser_id = {{me}} AND NOT m.cancelled AND {q.overlap("m", slot)})
  OR EXISTS (SELECT 1 FROM invitees i JOIN meetings m ON m.id = i.meeting_id
    WHERE i.person_id = {{me}} AND i.response = 'accepted' AND {q.overlap("m", slot)}))"""


def _answering(name: str, response: str) -> w.Action:
    def do(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
        for meeting in rows:
            if meeting["my_response"] != response:
                api.call("respond_to_meeting", meeting_id=meeting["id"], response=response)
        api.forget("get_calendar")

    sql = (
        f"UPDATE invitees SET response = '{response}' WHERE person_id = {{me}} AND meeting_id IN {q.TARGETS}"
    )
    return w.Action(name, sql=sql, do=do)


accept = _answering("accept", "accepted")
decline = _answering("decline", "declined")


def _triage(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    taken = _commitments(api, v)
    for meeting in sorted(rows, key=lambda each: (not each["my_required"], each["created_at"])):
        clashes = any(clock.overlap(meeting, other) for other in taken)
        api.call(
            "respond_to_meeting", meeting_id=meeting["id"], response="declined" if clashes else "accepted"
        )
        if not clashes:
            taken.append(meeting)
    api.forget("get_calendar")


triage = w.Action(
    "triage",
    sql=q.greedy(
        f"SELECT t.* FROM targets t WHERE NOT {_committed('t')}",
        queue="NOT my_required, created_at",
        best="id",
        fits=f"NOT EXISTS (SELECT 1 FROM choices p WHERE {q.overlap('p', 'o')} AND {q.TAKEN})",
        then=f"""UPDATE invitees
SET response = CASE WHEN meeting_id IN (SELECT id FROM picks) THEN 'accepted' ELSE 'declined' END
WHERE person_id = {{me}} AND meeting_id IN {q.TARGETS}""",
    ),
    doubts={
        "two created at one moment": "SELECT created_at FROM {rows} GROUP BY created_at HAVING count(*) > 1"
    },
    do=_triage,
    needs=[w.OWN_WRITES, w.BOUNDARY],
)


def _block_prep(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    blocked = {
        (each["day"], each["ends"]) for each in _calendar(api, v)["blocks"] if each["label"] == v.label
    }
    for meeting in rows:
        if (meeting["day"], meeting["starts"]) not in blocked:
            starts = clock.shifted(meeting["starts"], -v.prep)
            api.call("create_block", label=v.label, day=meeting["day"], starts=starts, ends=meeting["starts"])


block_prep = w.Action(
    "block_prep",
    values={"label": w.phrased("prep"), "prep": d.number(PREP_MINUTES)},
    sql=f"""INSERT INTO calendar_blocks (id, person_id, label, day, starts, ends)
SELECT 'bl_new' || t.id, {{me}}, {{label}}, t.day, {q.clock(q.minute("t.starts") + " - {prep}")}, t.starts
FROM targets t
WHERE NOT EXISTS (SELECT 1 FROM calendar_blocks b
  WHERE b.person_id = {{me}} AND b.label = {{label}} AND b.day = t.day AND [[b.ends = t.starts ~ FALSE]])""",
    do=_block_prep,
    needs=[w.HALF_DONE],
)

blocks = w.Source(
    "blocks",
    values={"period": d.four_weeks},
    sql=f"SELECT * FROM calendar_blocks WHERE person_id = {{me}} AND day {q.IN_PERIOD}",
    read=lambda api, v: _calendar(api, v)["blocks"],
)
overrun = w.Clause(
    "overrun",
    sql=_committed("t"),
    keeps=lambda api, t, v: any(clock.overlap(t, meeting) for meeting in _commitments(api, v)),
    needs=[w.CROSS_STEP, w.BOUNDARY],
)


def _unblock(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for block in rows:
        api.call("delete_block", block_id=block["id"])


unblock = w.Action("unblock", sql=f"DELETE FROM calendar_blocks WHERE id IN {q.TARGETS}", do=_unblock)
