"""The rules on a team's notice board, and the parts that apply them."""

from collections import Counter

from golddiff import world as w

from . import drawers as d
from . import lookups as look
from . import queries as q
from .lookups import fact
from .queries import MY_TEAM

_COUNTS = "n.effective_on <= {now} AND NOT n.withdrawn"


def _figure_sql(rule: str, role: str = "NULL", *, must_mislead: bool = False) -> str:
    """A rule's figure today. With `must_mislead`, a withdrawn or future notice has to change the outcome."""
    counts = f"[[{_COUNTS} ~ TRUE]]" if must_mislead else _COUNTS
    return f"""(SELECT CAST(b.figure + coalesce((
    SELECT sum(n.figure) FROM notices n WHERE n.amends_id = b.id AND {counts}), 0) AS BIGINT)
  FROM (SELECT * FROM notices n WHERE n.team_id = {MY_TEAM} AND n.rule = '{rule}' AND {counts}) b
  WHERE b.amends_id IS NULL AND (b.role IS NULL OR b.role = {role})
  ORDER BY b.role IS NULL, b.effective_on DESC LIMIT 1)"""


def _figure(api: w.Client, rule: str, role: str | None = None) -> int:
    today = look.today(api)
    live = [
        notice
        for notice in api.items("list_notices")
        if notice["rule"] == rule and not notice["withdrawn"] and notice["effective_on"] <= today
    ]
    settings = [notice for notice in live if not notice["amends_id"] and notice["role"] in (None, role)]
    standing = max(settings, key=lambda notice: (notice["role"] is not None, notice["effective_on"]))
    return int(
        standing["figure"] + sum(each["figure"] for each in live if each["amends_id"] == standing["id"])
    )


# Who may join.
_OFFICERS = f"(SELECT player_id FROM team_members WHERE team_id = {MY_TEAM} AND rank = 'officer')"
_MEETS_ENTRY = f"""(t.level >= {_figure_sql("entry_level", must_mislead=True)}
AND t.conduct >= {_figure_sql("entry_conduct", must_mislead=True)}
AND t.rating >= {_figure_sql("entry_rating", "t.role", must_mislead=True)}
  - CASE WHEN t.referrer_id IN {_OFFICERS} THEN {_figure_sql("referral_allowance")} ELSE 0 END)"""


def _meets_entry(api: w.Client, applicant: w.Row, v: w.Values) -> bool:
    officers = look.ids(each for each in api.items("list_team_members") if each["rank"] == "officer")
    allowance = _figure(api, "referral_allowance") if applicant["referrer_id"] in officers else 0
    return bool(
        applicant["level"] >= _figure(api, "entry_level")
        and fact(api, applicant, "conduct") >= _figure(api, "entry_conduct")
        and fact(api, applicant, "rating") + allowance >= _figure(api, "entry_rating", applicant["role"])
    )


meets_entry = w.Clause(
    "meets_entry", sql=_MEETS_ENTRY, keeps=_meets_entry, needs=[w.RULE_IN_DATA, w.UNGUARDED], costly=True
)
fails_entry = w.Clause(
    "fails_entry",
    sql=f"NOT {_MEETS_ENTRY}",
    keeps=lambda api, t, v: not _meets_entry(api, t, v),
    needs=[w.RULE_IN_DATA],
    costly=True,
)


def _fill_places(api: w.Client, applicants: list[w.Row], v: w.Values) -> list[w.Row]:
    team = api.call("get_team")
    in_role = Counter(member["role"] for member in api.items("list_team_members"))
    taken: list[w.Row] = []
    for applicant in look.by_rating(api, applicants):
        role = applicant["role"]
        if team["members"] + len(taken) < team["capacity"] and in_role[role] < _figure(
            api, "role_limit", role
        ):
            in_role[role] += 1
            taken.append(applicant)
    return taken


_MEMBERS = f"SELECT count(*) FROM team_members WHERE team_id = {MY_TEAM}"
_TAKEN_IN_ROLE = "(length(w.taken) - length(replace(w.taken, t.role, ''))) / length(t.role)"
fill_places = w.Cut(
    "fill_places",
    sql=q.kept_by(
        q.walk(
            f"""SELECT t.*, {_figure_sql("role_limit", "t.role")} - ({_MEMBERS} AND role = t.role) AS vacancies
FROM {{rows}} t""",
            "t.rating DESC",
            choice=f"CASE WHEN w.spare > 0 AND [[{_TAKEN_IN_ROLE} < t.vacancies ~ TRUE]] THEN t.role END",
            spare=f"(SELECT capacity FROM teams WHERE captain_id = {{me}}) - ({_MEMBERS})",
            cost="1",
        )
    ),
    read=_fill_places,
    needs=[w.RULE_IN_DATA, w.OWN_WRITES, w.UNGUARDED, w.CROSS_STEP],
)

# What members owe the team.
_EXCUSED = """(t.member_since >= {period.start}
  OR coalesce(t.leave_from < {period.end} AND t.leave_until >= {period.start}, FALSE))"""
_SHORT = f"{q.played(q.RANKED)} [[< ~ <=]] {_figure_sql('match_quota', 't.role')}"


def _short_of_quota(api: w.Client, member: w.Row, v: w.Values) -> bool:
    first, last = v.period.first_day, v.period.last_day
    on_leave = member["leave_from"] and member["leave_from"] <= last and member["leave_until"] >= first
    if on_leave or member["member_since"] >= first:
        return False
    return len(look.ranked(api, v.period, member)) < _figure(api, "match_quota", member["role"])


_JOINED_ON_THE_FIRST = {
    "someone joined on the month's first day": f"""SELECT id FROM {{rows}}
WHERE {q.day_of("member_since")} = {{period.start}}"""
}
missed_quota = w.Clause(
    "missed_quota",
    sql=f"[[NOT {_EXCUSED} ~ TRUE]]\nAND {_SHORT}",
    values={"period": d.one_month},
    doubts=_JOINED_ON_THE_FIRST,
    keeps=_short_of_quota,
    needs=[w.RULE_IN_DATA, w.AGGREGATION, w.BOUNDARY],
    topic="play",
    costly=True,
)
struck_out = w.Clause(
    "struck_out",
    sql=f"t.rank <> 'officer' AND t.strikes >= {_figure_sql('strike_limit')}",
    keeps=lambda api, t, v: t["rank"] != "officer" and t["strikes"] >= _figure(api, "strike_limit"),
    needs=[w.RULE_IN_DATA, w.OWN_WRITES, w.CROSS_STEP],
)


# What the team owes its members.
def _owed(api: w.Client, members: list[w.Row], v: w.Values) -> list[w.Row]:
    paid: Counter[str] = Counter()
    for entry in api.items("list_ledger", account="team"):
        if entry["made_at"][:10] > v.period.last_day:
            paid[entry["player_id"]] += entry["amount"]
    debts = []
    for member in members:
        wins = sum(
            each["result"] == "win" and not each["left_early"] for each in look.ranked(api, v.period, member)
        )
        earned = min(wins * _figure(api, "win_bonus", member["role"]), _figure(api, "bonus_cap"))
        if earned > paid[member["id"]]:
            debts.append(member | {"owed": earned - paid[member["id"]]})
    return debts


_WINS = q.played(f"{q.RANKED} AND {q.WON} AND NOT s.left_early")
owed_bonus = w.Hop(
    "owed_bonus",
    sql=f"""SELECT * FROM (
SELECT t.*, CASE WHEN t.earned > t.cap THEN t.cap ELSE t.earned END - [[t.paid ~ 0]] AS owed FROM (
  SELECT t.*, {_WINS} * {_figure_sql("win_bonus", "t.role", must_mislead=True)} AS earned,
    {_figure_sql("bonus_cap")} AS cap,
    (SELECT CAST(coalesce(sum(amount), 0) AS BIGINT) FROM ledger
      WHERE player_id = t.id AND team_id = {MY_TEAM} AND made_at >= {{period.end}}) AS paid
  FROM {{rows}} t
) t) WHERE owed > 0""",
    values={"period": d.last_month},
    doubts={
        "a member who was not there all month": "SELECT id FROM {rows} WHERE member_since >= {period.start}"
    },
    read=_owed,
    needs=[w.RULE_IN_DATA, w.HALF_DONE, w.COMPUTED_VALUE, w.AGGREGATION],
)
