"""Selections of meetings and of invitations."""

from golddiff import world as w

from . import clock
from . import draws as d
from . import lookups as look
from . import queries as q


def _organised(name: str, scope: str, period: d.Drawer | None, value: str = "period") -> w.Source:
    """Without a drawer, it reuses a period that an earlier stage stated."""
    organisers = q.MY_PEOPLE if scope == "department" else "({me})"
    return w.Source(
        name,
        values={value: period} if period else {},
        sql=f"""SELECT * FROM meetings WHERE organiser_id IN {organisers}
  AND NOT cancelled AND day BETWEEN {{{value}.first_day}} AND {{{value}.last_day}}""",
        read=lambda api, v: look.meetings(api, scope, getattr(v, value)),
        needs=[w.FULL_RETRIEVAL] if scope == "department" and period else [],
    )


my_meetings = _organised("my_meetings", "organised", d.fortnight)
my_week = _organised("my_week", "organised", d.one_week)
my_month = _organised("my_month", "organised", d.four_weeks)
department_meetings = _organised("department_meetings", "department", d.fortnight)
department_week = _organised("department_week", "department", d.one_week)
department_again = _organised("department_again", "department", None)
my_new_week = _organised("my_new_week", "organised", None, "week")

invitations = w.Source(
    "invitations",
    values={"period": d.four_weeks},
    sql=f"""SELECT m.*, i.response AS my_response, i.required AS my_required
FROM invitees i JOIN meetings m ON m.id = i.meeting_id WHERE i.person_id = {{me}} AND m.day {q.IN_PERIOD}""",
    read=lambda api, v: look.meetings(api, "invited", v.period),
    needs=[w.FULL_RETRIEVAL],
)

no_agenda = w.Clause(
    "no_agenda",
    sql="t.agenda = ''",
    keeps=lambda api, t, v: not look.details(api, t)["agenda"],
    costly=True,
    topic="agenda",
)
has_agenda = w.Clause(
    "has_agenda",
    sql="t.agenda <> ''",
    keeps=lambda api, t, v: look.details(api, t)["agenda"],
    costly=True,
    topic="agenda",
)
long = w.Clause(
    "long",
    values={"duration": d.number(60, 60, 90)},
    sql=f"{q.length('t')} [[>= ~ >]] {{duration}}",
    keeps=lambda api, t, v: clock.length(t) >= v.duration,
    needs=[w.BOUNDARY],
    topic="length",
)
short = w.Clause(
    "short",
    values={"duration": d.number(60, 90)},
    sql=f"{q.length('t')} [[<= ~ <]] {{duration}}",
    keeps=lambda api, t, v: clock.length(t) <= v.duration,
    needs=[w.BOUNDARY],
    topic="length",
)
late = w.Clause(
    "late",
    values={"hour": d.time_of_day("10:30", "14:00", "14:00")},
    sql="t.starts [[>= ~ >]] {hour}",
    keeps=lambda api, t, v: t["starts"] >= v.hour,
    needs=[w.BOUNDARY],
    topic="time",
)
early = w.Clause(
    "early",
    values={"hour": d.time_of_day("11:00", "14:00", "14:00")},
    sql="t.starts [[< ~ <=]] {hour}",
    keeps=lambda api, t, v: t["starts"] < v.hour,
    needs=[w.BOUNDARY],
    topic="time",
)
big = w.Clause(
    "big",
    values={"size": w.boundary(f"CASE WHEN {q.invited()} < 12 THEN {q.invited()} END", least=6)},
    sql=f"{q.invited()} [[>= ~ >]] {{size}}",
    keeps=lambda api, t, v: len(look.invitees(api, t)) >= v.size,
    costly=True,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="size",
)
_ACCEPTED = "i.response = 'accepted'"
few_accepted = w.Clause(
    "few_accepted",
    values={"yeses": d.number(4, 5, 6)},
    sql=f"{q.invited(_ACCEPTED)} [[< ~ <=]] {{yeses}}",
    keeps=lambda api, t, v: sum(each["response"] == "accepted" for each in look.invitees(api, t)) < v.yeses,
    costly=True,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="responses",
)
snubbed = w.Clause(
    "snubbed",
    sql=q.invited("i.response = 'declined' AND [[i.required ~ TRUE]]") + " > 0",
    keeps=lambda api, t, v: any(
        each["required"] and each["response"] == "declined" for each in look.invitees(api, t)
    ),
    costly=True,
    needs=[w.CROSS_STEP],
    topic="responses",
)
no_video = w.Clause(
    "no_video",
    sql="NOT t.needs_video",
    keeps=lambda api, t, v: not look.details(api, t)["needs_video"],
    costly=True,
)
has_guests = w.Clause(
    "has_guests",
    sql=q.invited(f"i.person_id NOT IN {q.MY_PEOPLE}") + " > 0",
    keeps=lambda api, t, v: any(
        each["department_id"] not in look.my_units(api) for each in look.invitees(api, t)
    ),
    costly=True,
    needs=[w.CROSS_STEP],
)
nothing_pending = w.Clause(
    "nothing_pending",
    sql="NOT EXISTS (SELECT 1 FROM action_items a WHERE a.meeting_id = t.id AND NOT a.done AND a.priority = 'high')",
    keeps=lambda api, t, v: (
        not any(item["meeting_id"] == t["id"] and item["priority"] == "high" for item in look.open_items(api))
    ),
    needs=[w.CROSS_STEP],
)


def _short_handed(name: str, needs: list[str]) -> w.Clause:
    return w.Clause(
        name,
        sql=q.invited(f"i.required AND i.person_id IN {q.MY_PEOPLE} AND {q.on_leave('i.person_id', 't.day')}")
        + " > 0",
        keeps=lambda api, t, v: any(
            each["required"] and look.approved_leave(api, each["id"], t["day"])
            for each in look.invitees(api, t)
        ),
        costly=True,
        needs=[w.CROSS_STEP, *needs],
    )


short_handed = _short_handed("short_handed", [])
now_short_handed = _short_handed("now_short_handed", [w.OWN_WRITES])


def _no_quorum(api: w.Client, meeting: w.Row, v: w.Values) -> bool:
    answers = [each["response"] for each in look.invitees(api, meeting) if each["required"]]
    percent = look.policy(api, "quorum", meeting["organiser_department_id"])
    return 100 * answers.count("accepted") < percent * len(answers)


def _inquorate(name: str, needs: list[str]) -> w.Clause:
    return w.Clause(
        name,
        sql=f"""100 * {q.invited(f"i.required AND {_ACCEPTED}")}
  < {q.invited("i.required")} * {q.policy("quorum", "t.organiser_id")}""",
        keeps=_no_quorum,
        costly=True,
        needs=[w.RULE_IN_DATA, w.AGGREGATION, *needs],
        topic="responses",
    )


no_quorum = _inquorate("no_quorum", [])
now_no_quorum = _inquorate("now_no_quorum", [w.OWN_WRITES])

EXEMPT_FROM_LENGTH = 12
over_length = w.Clause(
    "over_length",
    sql=f"""{q.invited()} < [[{EXEMPT_FROM_LENGTH} ~ 1000]]
  AND {q.length("t")} > {q.policy("meeting_length", "t.organiser_id")}""",
    keeps=lambda api, t, v: (
        clock.length(t) > look.policy(api, "meeting_length", t["organiser_department_id"])
        and len(look.invitees(api, t)) < EXEMPT_FROM_LENGTH
    ),
    costly=True,
    needs=[w.RULE_IN_DATA, w.BOUNDARY],
    topic="length",
)

unanswered = w.Clause(
    "unanswered", sql="t.my_response = 'pending'", keeps=lambda api, t, v: t["my_response"] == "pending"
)
optional_for_me = w.Clause(
    "optional_for_me", sql="NOT t.my_required", keeps=lambda api, t, v: not t["my_required"]
)
required_of_me = w.Clause("required_of_me", sql="t.my_required", keeps=lambda api, t, v: t["my_required"])
from_outside = w.Clause(
    "from_outside",
    sql=f"t.organiser_id NOT IN {q.MY_PEOPLE}",
    keeps=lambda api, t, v: t["organiser_department_id"] not in look.my_units(api),
    needs=[w.CROSS_STEP],
)
clashes_with_mine = w.Clause(
    "clashes_with_mine",
    sql=f"""EXISTS (SELECT 1 FROM meetings m
  WHERE m.organiser_id = {{me}} AND NOT m.cancelled AND {q.overlap("m", "t")})""",
    keeps=lambda api, t, v: any(clock.overlap(t, mine) for mine in look.meetings(api, "organised", v.period)),
    needs=[w.CROSS_STEP, w.BOUNDARY],
)
