"""The user's team: its members and applicants, and what a captain does with them."""

from dataclasses import replace

from golddiff import world as w

from . import drawers as d
from . import lookups as look
from . import queries as q
from .lookups import fact, ids
from .queries import MY_TEAM, TARGETS

members = w.Source(
    "members",
    sql=f"""SELECT p.*, m.rank, m.role, m.starter, m.strikes, m.leave_from, m.leave_until, m.member_since
FROM team_members m JOIN players p ON p.id = m.player_id WHERE m.team_id = {MY_TEAM} AND p.id <> {{me}}""",
    read=lambda api, v: [each for each in api.items("list_team_members") if each["rank"] != "captain"],
)
members_now = replace(members, name="members_now")
applicants = w.Source(
    "applicants",
    sql=f"""SELECT p.*, a.id AS application_id, a.role, a.referrer_id, a.sent_at
FROM applications a JOIN players p ON p.id = a.player_id WHERE a.team_id = {MY_TEAM} AND a.status = 'pending'""",
    read=lambda api, v: look.pending(api, "list_applications"),
)
applicants_left = replace(applicants, name="applicants_left")

on_trial = w.Clause(
    "on_trial", sql="t.rank = 'trial'", keeps=lambda api, t, v: t["rank"] == "trial", topic="rank"
)
past_trial = w.Clause(
    "past_trial", sql="t.rank <> 'trial'", keeps=lambda api, t, v: t["rank"] != "trial", topic="rank"
)
not_officer = w.Clause(
    "not_officer", sql="t.rank <> 'officer'", keeps=lambda api, t, v: t["rank"] != "officer", topic="rank"
)
benched = w.Clause("benched", sql="NOT t.starter", keeps=lambda api, t, v: not t["starter"], topic="line-up")
no_strikes = w.Clause(
    "no_strikes", sql="t.strikes = 0", keeps=lambda api, t, v: not t["strikes"], topic="strikes"
)
has_strikes = w.Clause(
    "has_strikes", sql="t.strikes > 0", keeps=lambda api, t, v: t["strikes"], topic="strikes"
)
not_on_leave = w.Clause(
    "not_on_leave",
    sql="NOT coalesce({day} BETWEEN t.leave_from AND t.leave_until, FALSE)",
    values={"day": d.coming_day},
    keeps=lambda api, t, v: not (t["leave_from"] and t["leave_from"] <= v.day <= t["leave_until"]),
)
settled_in = w.Clause(
    "settled_in",
    sql="t.member_since < {day}",
    values={"day": d.days_ago(48, 100)},
    keeps=lambda api, t, v: t["member_since"] < v.day,
)


def _best_in_role(api: w.Client, players: list[w.Row], v: w.Values) -> list[w.Row]:
    wins = {
        t["id"]: sum(match["result"] == "win" for match in look.ranked(api, v.period, t)) for t in players
    }
    best = []
    for role in sorted({player["role"] for player in players}):
        rivals = [player for player in players if player["role"] == role]
        most = max(wins[player["id"]] for player in rivals)
        level = [player for player in rivals if wins[player["id"]] == most]
        best.append(level[0] if len(level) == 1 else max(level, key=lambda t: fact(api, t, "rating")))
    return best


best_in_role = w.Cut(
    "best_in_role",
    sql=f"""SELECT t.* FROM {{rows}} t WHERE t.id IN (SELECT id FROM (
  SELECT t.id, row_number() OVER (PARTITION BY t.role ORDER BY t.wins DESC, t.rating DESC) AS place
  FROM (SELECT t.*, {q.played(f"[[{q.RANKED} ~ TRUE]] AND {q.WON}")} AS wins FROM {{rows}} t) t
) WHERE place = 1)""",
    values={"period": d.one_month},
    read=_best_in_role,
    needs=[w.AGGREGATION],
)
longest_serving_first = w.Cut(
    "longest_serving_first",
    sql=q.within("{budget}", "t.member_since", "t.owed"),
    values={"budget": d.gold(d.any_of(1500, 1800, 2000, 2500, 3000))},
    doubts=q.tie(q.day_of("t.member_since")),
    read=lambda api, debts, v: look.affordable(
        sorted(debts, key=lambda t: t["member_since"]), v.budget, lambda t: t["owed"]
    ),
    needs=[w.OWN_WRITES, w.UNGUARDED],
)


def _setting(name: str, field: str, value: str | int | bool) -> w.Action:
    def do(api: w.Client, players: list[w.Row], v: w.Values) -> None:
        for player in players:
            if player[field] != value:
                api.call("update_member", player_id=player["id"], **{field: value})
        api.forget("list_team_members")

    return w.Action(
        name, sql=f"UPDATE team_members SET {field} = {value!r} WHERE player_id IN {TARGETS};", do=do
    )


promote = _setting("promote", "rank", "regular")
bench = _setting("bench", "starter", False)
pardon = _setting("pardon", "strikes", 0)


def _strike(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    for player in players:
        api.call("update_member", player_id=player["id"], strikes=player["strikes"] + 1)
    api.forget("list_team_members")


def _field_only(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    for member in api.items("list_team_members"):
        if member["starter"] != (member["id"] in ids(players)):
            api.call("update_member", player_id=member["id"], starter=not member["starter"])


def _expel(api: w.Client, players: list[w.Row], v: w.Values) -> None:
    for player in players:
        api.call("remove_member", player_id=player["id"])
    api.forget("list_team_members", "get_team")


def _answer(api: w.Client, players: list[w.Row], answer: str) -> None:
    for player in players:
        api.call("answer_application", application_id=player["application_id"], answer=answer)
    api.forget("list_applications", "list_team_members", "get_team")


def _pay(api: w.Client, debts: list[w.Row], v: w.Values) -> None:
    for member in debts:
        api.call("pay_bonus", player_id=member["id"], amount=member["owed"])


def _decided(status: str) -> str:
    return f"""UPDATE applications SET status = '{status}', decided_at = {{now}}
WHERE id IN (SELECT application_id FROM targets);"""


strike = w.Action(
    "strike", sql=f"UPDATE team_members SET strikes = strikes + 1 WHERE player_id IN {TARGETS};", do=_strike
)
field_only = w.Action(
    "field_only",
    sql=f"UPDATE team_members SET starter = player_id IN {TARGETS} WHERE team_id = {MY_TEAM};",
    do=_field_only,
)
expel = w.Action("expel", sql=f"DELETE FROM team_members WHERE player_id IN {TARGETS};", do=_expel)
admit = w.Action(
    "admit",
    sql=f"""{_decided("accepted")}
INSERT INTO team_members (player_id, team_id, role, member_since) SELECT id, {MY_TEAM}, role, {{now}} FROM targets;""",
    do=lambda api, players, v: _answer(api, players, "accepted"),
    needs=[w.CASCADE],
)
reject = w.Action(
    "reject", sql=_decided("rejected"), do=lambda api, players, v: _answer(api, players, "rejected")
)
pay = w.Action(
    "pay",
    sql=f"""INSERT INTO ledger (id, player_id, kind, amount, team_id, made_at)
SELECT 'tx_' || id, id, 'bonus', owed, {MY_TEAM}, {{now}} FROM targets;
UPDATE players SET gold = gold + (SELECT owed FROM targets WHERE targets.id = players.id) WHERE id IN {TARGETS};
UPDATE teams SET treasury = treasury - (SELECT coalesce(sum(owed), 0) FROM targets) WHERE captain_id = {{me}};""",
    do=_pay,
    needs=[w.CASCADE, w.THREE_TABLES],
)
