"""Leave requests that wait for the user's decision."""

from golddiff import world as w

from . import draws as d
from . import lookups as look
from . import queries as q


def _pending(name: str, needs: list[str]) -> w.Source:
    return w.Source(
        name,
        sql="""SELECT l.*, p.department_id FROM leave_requests l JOIN people p ON p.id = l.person_id
WHERE l.approver_id = {me} AND l.status = 'pending'""",
        read=lambda api, v: api.items("list_leave", status="pending"),
        needs=needs,
    )


requests = _pending("requests", [w.FULL_RETRIEVAL])
remaining_requests = _pending("remaining_requests", [])


def _days(api: w.Client, request: w.Row) -> list[str]:
    return [day for day in look.working_days(api) if request["first_day"] <= day <= request["last_day"]]


starts_by = w.Clause(
    "starts_by",
    values={"cutoff": d.working_day},
    sql="t.first_day [[<= ~ <]] {cutoff}",
    keeps=lambda api, t, v: t["first_day"] <= v.cutoff,
    needs=[w.BOUNDARY],
)
brief = w.Clause(
    "brief",
    values={"days": d.number(2, 3)},
    sql="""(SELECT count(*) FROM company_days
  WHERE [[working ~ TRUE]] AND day BETWEEN t.first_day AND t.last_day) <= {days}""",
    keeps=lambda api, t, v: len(_days(api, t)) <= v.days,
    needs=[w.AGGREGATION, w.BOUNDARY],
)
paid = w.Clause("paid", sql="t.kind <> 'unpaid'", keeps=lambda api, t, v: t["kind"] != "unpaid")
covered = w.Clause(
    "covered",
    sql="""t.cover_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM leave_requests l
  WHERE l.person_id = t.cover_id AND l.status <> 'rejected'
    AND l.first_day <= t.last_day AND t.first_day <= l.last_day)""",
    keeps=lambda api, t, v: (
        t["cover_id"]
        and not any(
            each["person_id"] == t["cover_id"]
            and each["first_day"] <= t["last_day"]
            and t["first_day"] <= each["last_day"]
            for status in ("pending", "approved")
            for each in api.items("list_leave", status=status)
        )
    ),
    needs=[w.CROSS_STEP],
)
short_notice = w.Clause(
    "short_notice",
    sql=f"""t.kind <> 'medical' AND (SELECT count(*) FROM company_days
  WHERE working AND CAST(day AS TEXT) > {q.day_of("t.requested_at")} AND day < t.first_day)
  < {q.policy("leave_notice", "t.person_id")}""",
    keeps=lambda api, t, v: (
        t["kind"] != "medical"
        and sum(t["requested_at"][:10] < day < t["first_day"] for day in look.working_days(api))
        < look.policy(api, "leave_notice", t["department_id"])
    ),
    needs=[w.RULE_IN_DATA, w.BOUNDARY],
)


def _deciding(name: str, decision: str) -> w.Action:
    def do(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
        for request in rows:
            api.call("decide_leave", request_id=request["id"], decision=decision)
        api.forget("list_leave")

    return w.Action(
        name, sql=f"UPDATE leave_requests SET status = '{decision}' WHERE id IN {q.TARGETS}", do=do
    )


approve = _deciding("approve", "approved")
reject = _deciding("reject", "rejected")


def _decide_by_cap(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    granted = api.items("list_leave", status="approved")
    decisions = {}
    for request in sorted(rows, key=lambda each: each["requested_at"]):
        team = [each for each in granted if each["department_id"] == request["department_id"]]
        busiest = max(
            sum(each["first_day"] <= day <= each["last_day"] for each in team) for day in _days(api, request)
        )
        fits = request["kind"] == "medical" or busiest < look.policy(
            api, "leave_cap", request["department_id"]
        )
        decisions[request["id"]] = "approved" if fits else "rejected"
        if fits:
            granted.append(request)
    for request_id, decision in decisions.items():
        api.call("decide_leave", request_id=request_id, decision=decision)
    api.forget("list_leave")


decide_by_cap = w.Action(
    "decide_by_cap",
    sql=f"""CREATE TEMP TABLE headroom AS
SELECT t.id, d.day, {q.policy("leave_cap", "t.person_id")} - (
    SELECT count(*) FROM people p JOIN leave_requests l ON l.person_id = p.id
    WHERE p.department_id = t.department_id AND l.status = 'approved'
      AND d.day BETWEEN l.first_day AND l.last_day) AS places
FROM targets t JOIN company_days d ON d.working AND d.day BETWEEN t.first_day AND t.last_day WHERE t.kind <> 'medical';
"""
    + q.greedy(
        "SELECT * FROM targets",
        queue="requested_at",
        best="id",
        fits=f"""NOT EXISTS (SELECT 1 FROM headroom h WHERE h.id = o.id AND h.places <= (SELECT count(*) FROM choices p
      WHERE p.department_id = o.department_id AND h.day BETWEEN p.first_day AND p.last_day AND {q.TAKEN}))""",
        then=f"""UPDATE leave_requests
SET status = CASE WHEN id IN (SELECT id FROM picks) THEN 'approved' ELSE 'rejected' END
WHERE id IN {q.TARGETS};
DROP TABLE headroom""",
    ),
    doubts={
        "two made at one moment": "SELECT requested_at FROM {rows} GROUP BY requested_at HAVING count(*) > 1"
    },
    do=_decide_by_cap,
    needs=[w.RULE_IN_DATA, w.OWN_WRITES, w.UNGUARDED, w.AGGREGATION],
)
