"""The open action items that the user has handed out."""

from collections import Counter
from collections.abc import Callable

from golddiff import world as w

from . import clock
from . import draws as d
from . import lookups as look
from . import queries as q


def _open(name: str, needs: list[str]) -> w.Source:
    return w.Source(
        name,
        sql="""SELECT a.*, p.department_id FROM action_items a JOIN people p ON p.id = a.assignee_id
WHERE a.creator_id = {me} AND NOT a.done""",
        read=lambda api, v: look.open_items(api),
        needs=needs,
    )


items = _open("items", [w.FULL_RETRIEVAL])
items_again = _open("items_again", [])


def _assignee(api: w.Client, item: w.Row) -> w.Row:
    return next(person for person in look.staff(api) if person["id"] == item["assignee_id"])


overdue = w.Clause(
    "overdue",
    sql="CAST(t.due_on AS TEXT) [[< ~ <=]] substr({now}, 1, 10)",
    keeps=lambda api, t, v: t["due_on"] < clock.TODAY.isoformat(),
    needs=[w.BOUNDARY],
    topic="due",
)
due_soon = w.Clause(
    "due_soon",
    values={"period": d.weeks(2, (1, 2))},
    sql=f"t.due_on {q.IN_PERIOD}",
    keeps=lambda api, t, v: v.period.first_day <= t["due_on"] <= v.period.last_day,
    topic="due",
)
not_urgent = w.Clause(
    "not_urgent", sql="t.priority <> 'high'", keeps=lambda api, t, v: t["priority"] != "high"
)
low_priority = w.Clause(
    "low_priority", sql="t.priority = 'low'", keeps=lambda api, t, v: t["priority"] == "low"
)
hefty = w.Clause(
    "hefty",
    values={"effort": d.number(2, 3, 4)},
    sql="t.effort_hours [[>= ~ >]] {effort}",
    keeps=lambda api, t, v: t["effort_hours"] >= v.effort,
    needs=[w.BOUNDARY],
)
orphaned = w.Clause(
    "orphaned",
    sql=f"t.assignee_id IN {q.LEAVERS}",
    keeps=lambda api, t, v: _assignee(api, t)["left_on"],
    needs=[w.CROSS_STEP],
    topic="assignee",
)
with_temporary = w.Clause(
    "with_temporary",
    sql="(SELECT contract FROM people WHERE id = t.assignee_id) <> 'permanent'",
    keeps=lambda api, t, v: _assignee(api, t)["contract"] != "permanent",
    needs=[w.CROSS_STEP],
    topic="assignee",
)


def _stranded(name: str, needs: list[str]) -> w.Clause:
    return w.Clause(
        name,
        sql=f"(t.assignee_id IN {q.LEAVERS} OR [[{q.on_leave('t.assignee_id', 't.due_on')} ~ FALSE]])",
        keeps=lambda api, t, v: (
            _assignee(api, t)["left_on"] or look.approved_leave(api, t["assignee_id"], t["due_on"])
        ),
        needs=[w.CROSS_STEP, *needs],
        topic="assignee",
    )


stranded = _stranded("stranded", [])
now_stranded = _stranded("now_stranded", [w.OWN_WRITES])


def _open_hours(api: w.Client) -> Counter[str]:
    hours: Counter[str] = Counter()
    for item in look.open_items(api):
        hours[item["assignee_id"]] += item["effort_hours"]
    return hours


def _load(person: str) -> str:
    return f"""(SELECT coalesce(sum(a.effort_hours), 0) FROM action_items a
  WHERE a.assignee_id = {person} AND NOT a.done)"""


def _swamped(name: str, topic: str, needs: list[str]) -> w.Clause:
    return w.Clause(
        name,
        values={"load": d.number(8, 9, 10, 12)},
        sql=f"{_load('t.assignee_id')} [[> ~ >=]] {{load}}",
        keeps=lambda api, t, v: _open_hours(api)[t["assignee_id"]] > v.load,
        needs=[w.AGGREGATION, w.BOUNDARY, *needs],
        topic=topic,
    )


swamped = _swamped("swamped", "assignee", [])
now_swamped = _swamped("now_swamped", "load", [w.OWN_WRITES])


def _updating(
    name: str,
    column: str,
    sql: str,
    value: Callable[[w.Client, w.Row, w.Values], object],
    values: dict[str, d.Drawer] | None = None,
    needs: tuple[str, ...] = (),
) -> w.Action:
    def do(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
        for item, new in [(item, value(api, item, v)) for item in rows]:
            if new != item[column]:
                api.call("update_action_item", item_id=item["id"], **{column: new})

    statement = f"""UPDATE action_items SET {column} = n.wanted
FROM (SELECT t.id, {sql} AS wanted FROM targets t) n WHERE n.id = action_items.id"""
    return w.Action(name, values=values or {}, sql=statement, do=do, needs=needs)


escalate = _updating("escalate", "priority", "'high'", lambda api, t, v: "high")
to_manager = _updating(
    "to_manager",
    "assignee_id",
    "(SELECT manager_id FROM people WHERE id = t.assignee_id)",
    lambda api, t, v: api.call("get_person", person_id=t["assignee_id"])["manager_id"],
    needs=(w.CROSS_STEP,),
)
extend = _updating(
    "extend",
    "due_on",
    q.working_days_after("t.due_on", "{delay}"),
    lambda api, t, v: look.working_day_after(api, t["due_on"], v.delay),
    {"delay": d.number(3, 4, 6, 8)},
    (w.COMPUTED_VALUE,),
)


def _reassign(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    hours, moves = _open_hours(api), {}
    by_seniority = sorted(look.still_here(look.staff(api)), key=lambda person: person["staff_number"])
    for item in sorted(rows, key=lambda each: (each["due_on"], each["created_at"])):
        team, holder, effort = item["assignee_department_id"], item["assignee_id"], item["effort_hours"]
        for person in by_seniority:
            if (
                (person["department_id"], person["contract"]) == (team, "permanent")
                and person["id"] != holder
                and hours[person["id"]] + effort <= look.policy(api, "workload", team)
                and not look.approved_leave(api, person["id"], item["due_on"])
            ):
                hours.update({person["id"]: effort, holder: -effort})
                moves[item["id"]] = person["id"]
                break
    for item_id, assignee_id in moves.items():
        api.call("update_action_item", item_id=item_id, assignee_id=assignee_id)
    api.forget("list_action_items")


reassign = w.Action(
    "reassign",
    sql=q.greedy(
        f"""WITH capped AS MATERIALIZED (SELECT t.*, {q.policy("workload", "t.assignee_id")} AS cap FROM targets t)
SELECT t.id, t.due_on, t.created_at, t.effort_hours, t.assignee_id AS holder_id, p.id AS taker_id, p.staff_number,
  t.cap - {_load("p.id")} AS spare
FROM capped t JOIN people p ON p.department_id = t.department_id AND p.id <> t.assignee_id
WHERE p.left_on IS NULL AND p.contract = 'permanent' AND NOT {q.on_leave("p.id", "t.due_on")}""",
        queue="due_on, created_at",
        best="staff_number",
        fits=f"""o.effort_hours + (
      SELECT coalesce(sum(CASE WHEN p.taker_id = o.taker_id THEN p.effort_hours ELSE -p.effort_hours END), 0)
      FROM choices p WHERE o.taker_id IN (p.taker_id, p.holder_id) AND {q.TAKEN}) <= o.spare""",
        then="UPDATE action_items SET assignee_id = picks.taker_id FROM picks WHERE picks.id = action_items.id",
    ),
    doubts={
        "a tie in the queue": "SELECT due_on FROM {rows} GROUP BY due_on, created_at HAVING count(*) > 1"
    },
    do=_reassign,
    needs=[w.RULE_IN_DATA, w.OWN_WRITES, w.UNGUARDED, w.AGGREGATION],
)
