"""The user's matches, the players in them, and reports and commendations."""

from collections import Counter

from golddiff import world as w

from . import drawers as d
from . import lookups as look
from . import queries as q

my_matches = w.Source(
    "my_matches",
    sql=f"""SELECT m.*, s.side FROM match_players s JOIN matches m ON m.id = s.match_id
WHERE s.player_id = {{me}} AND {q.IN_PERIOD}""",
    values={"period": d.spell},
    read=lambda api, v: look.matches(api, v.period),
    needs=[w.FULL_RETRIEVAL],
)

in_mode = w.Clause(
    "in_mode", sql="t.mode = {mode}", values={"mode": d.mode}, keeps=lambda api, t, v: t["mode"] == v.mode
)
not_brawl = w.Clause("not_brawl", sql="t.mode <> 'brawl'", keeps=lambda api, t, v: t["mode"] != "brawl")
won = w.Clause("won", sql="t.side = t.winner", keeps=lambda api, t, v: t["result"] == "win", topic="result")
lost = w.Clause(
    "lost", sql="t.side <> t.winner", keeps=lambda api, t, v: t["result"] == "loss", topic="result"
)
long_match = w.Clause(
    "long_match",
    sql="t.minutes [[>= ~ >]] {minutes}",
    values={"minutes": w.boundary("t.minutes")},
    keeps=lambda api, t, v: t["minutes"] >= v.minutes,
    needs=[w.BOUNDARY],
)
uncommended = w.Clause(
    "uncommended",
    sql="NOT EXISTS (SELECT 1 FROM commendations WHERE match_id = t.id AND giver_id = {me})",
    keeps=lambda api, t, v: not any(line["commended_for"] for line in look.others_in(api, t)),
    needs=[w.HALF_DONE],
    costly=True,
)

_LINES = "{rows} t JOIN match_players s ON s.match_id = t.id AND s.player_id <> {me}"


def _players(where: str) -> str:
    """A row for each player and match."""
    return f"SELECT p.*, s.match_id FROM {_LINES} JOIN players p ON p.id = s.player_id\nWHERE {where}"


def _repeat_allies(api: w.Client, matches: list[w.Row], v: w.Values) -> list[w.Row]:
    lines = [line for match in matches for line in look.allies_in(api, match)]
    counts = Counter(line["id"] for line in lines)
    return look.distinct(line for line in lines if counts[line["id"]] >= v.times)


repeat_allies = w.Hop(
    "repeat_allies",
    sql=f"""SELECT * FROM players WHERE id IN (SELECT s.player_id FROM {_LINES}
  WHERE [[s.side = t.side ~ TRUE]] GROUP BY s.player_id HAVING count(*) [[>= ~ >]] {{times}})""",
    values={"times": d.any_of(2, 2, 3)},
    read=_repeat_allies,
    needs=[w.AGGREGATION, w.BOUNDARY],
)
leavers = w.Hop(
    "leavers",
    sql=_players("s.left_early AND [[s.side = t.side ~ TRUE]]"),
    read=lambda api, matches, v: [
        line for t in matches for line in look.allies_in(api, t) if line["left_early"]
    ],
    needs=[w.CROSS_STEP],
)
abusers = w.Hop(
    "abusers",
    sql=_players("s.chat_flagged"),
    read=lambda api, matches, v: [
        line for t in matches for line in look.others_in(api, t) if line["chat_flagged"]
    ],
    needs=[w.CROSS_STEP],
)


def _best_allies(api: w.Client, matches: list[w.Row], v: w.Values) -> list[w.Row]:
    stayed = ([line for line in look.allies_in(api, match) if not line["left_early"]] for match in matches)
    return [max(lines, key=lambda line: line[v.feat]) for lines in stayed if lines]


_PLACED = f"""(SELECT s.match_id, s.player_id, rank() OVER (PARTITION BY s.match_id
    ORDER BY CASE {{feat}} WHEN 'damage' THEN s.damage ELSE s.healing END DESC) AS place
  FROM {_LINES} WHERE s.side = t.side AND NOT s.left_early)"""
best_allies = w.Hop(
    "best_allies",
    sql=f"SELECT p.*, b.match_id FROM {_PLACED} b JOIN players p ON p.id = b.player_id WHERE b.place = 1",
    values={"feat": d.said("feat", "damage", "healing")},
    doubts={"a tie": f"SELECT match_id FROM {_PLACED} WHERE place = 1 GROUP BY match_id HAVING count(*) > 1"},
    read=_best_allies,
    needs=[w.AGGREGATION],
)


def _enemy_heroes(api: w.Client, matches: list[w.Row], v: w.Values) -> list[w.Row]:
    counts: Counter[str] = Counter()
    for match in matches:
        board = api.call("get_match", match_id=match["id"])["players"]
        counts.update(sorted({line["hero_id"] for line in board if line["side"] != match["side"]}))
    return [{"id": hero_id} for hero_id, count in counts.items() if count >= v.times]


enemy_heroes = w.Hop(
    "enemy_heroes",
    sql=f"""SELECT * FROM heroes WHERE id IN (SELECT s.hero_id FROM {_LINES}
  WHERE [[s.side <> t.side ~ TRUE]] GROUP BY s.hero_id HAVING count(DISTINCT t.id) [[>= ~ >]] {{times}})""",
    values={"times": d.any_of(2, 2, 3)},
    read=_enemy_heroes,
    needs=[w.AGGREGATION, w.BOUNDARY],
)


def _report(name: str, category: str) -> w.Action:
    def do(api: w.Client, lines: list[w.Row], v: w.Values) -> None:
        filed = {(each["match_id"], each["id"]) for each in api.items("list_reports")}
        for line in lines:
            if (line["match_id"], line["id"]) not in filed:
                api.call("report_player", match_id=line["match_id"], player_id=line["id"], category=category)
        api.forget("list_reports")

    sql = f"""INSERT INTO reports (id, reporter_id, reported_id, match_id, category, filed_at)
SELECT 'rp_' || t.match_id || t.id, {{me}}, t.id, t.match_id, '{category}', {{now}} FROM targets t
WHERE NOT EXISTS (SELECT 1 FROM reports
  WHERE [[reporter_id = {{me}} ~ FALSE]] AND reported_id = t.id AND match_id = t.match_id);"""
    return w.Action(name, sql=sql, do=do, needs=[w.HALF_DONE])


report_leaving = _report("report_leaving", "leaving")
report_abuse = _report("report_abuse", "abuse")


def _commend(api: w.Client, lines: list[w.Row], v: w.Values) -> None:
    for line in lines:
        if not line["commended_for"]:
            api.call("commend_player", match_id=line["match_id"], player_id=line["id"], kind=v.kind)


commend = w.Action(
    "commend",
    sql="""INSERT INTO commendations (match_id, giver_id, receiver_id, kind, given_at)
SELECT t.match_id, {me}, t.id, {kind}, {now} FROM targets t WHERE NOT EXISTS (
  SELECT 1 FROM commendations WHERE match_id = t.match_id AND giver_id = {me} AND receiver_id = t.id);""",
    values={"kind": d.said("kind", "teamwork", "skill")},
    do=_commend,
)
