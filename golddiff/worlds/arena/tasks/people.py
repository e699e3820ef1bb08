"""Where players come from, and what can be asked about them."""

from collections import Counter

from golddiff import world as w

from . import drawers as d
from . import lookups as look
from . import queries as q
from .lookups import fact, ids, me
from .thresholds import day_is, number_is

friends = w.Source(
    "friends",
    sql="""SELECT p.*, f.since, f.group_name, f.starred FROM friendships f JOIN players p ON p.id = f.friend_id
WHERE f.player_id = {me}""",
    read=lambda api, v: api.items("list_friends"),
    needs=[w.FULL_RETRIEVAL],
)
blocked = w.Source(
    "blocked",
    sql="""SELECT p.*, b.reason, b.blocked_at FROM blocks b JOIN players p ON p.id = b.blocked_id
WHERE b.player_id = {me}""",
    read=lambda api, v: api.items("list_blocks"),
    needs=[w.FULL_RETRIEVAL],
)
reported = w.Source(
    "reported",
    sql="SELECT * FROM players WHERE id IN (SELECT reported_id FROM reports WHERE reporter_id = {me})",
    read=lambda api, v: look.distinct(api.items("list_reports")),
)


def _requests(name: str, box: str, mine: str, theirs: str) -> w.Source:
    return w.Source(
        name,
        sql=f"""SELECT p.*, r.id AS request_id, r.sent_at FROM friend_requests r JOIN players p ON p.id = r.{theirs}
WHERE r.{mine} = {{me}} AND r.status = 'pending'""",
        read=lambda api, v: look.pending(api, "list_friend_requests", box=box),
    )


requesters = _requests("requesters", "received", "recipient_id", "sender_id")
asked = _requests("asked", "sent", "sender_id", "recipient_id")

# Their profile.
high_rating = number_is("high_rating", "rating", ">=", step=10)
low_rating = number_is("low_rating", "rating", "<", step=10)
low_level = number_is("low_level", "level", "<", listed=True)
good_conduct = number_is("good_conduct", "conduct", ">=")
bad_conduct = number_is("bad_conduct", "conduct", "<")
inactive = day_is("inactive", "last_online_at", "<")
active = day_is("active", "last_online_at", ">=")
voice = w.Clause("voice", sql="t.uses_voice", keeps=lambda api, t, v: fact(api, t, "uses_voice"), costly=True)
mains = w.Clause(
    "mains",
    sql="t.main_role = {role}",
    values={"role": d.role},
    keeps=lambda api, t, v: fact(api, t, "main_role") == v.role,
    costly=True,
)
my_language = w.Clause(
    "my_language",
    sql=f"t.language = {q.mine('language')}",
    keeps=lambda api, t, v: fact(api, t, "language") == me(api)["language"],
    costly=True,
)
my_server = w.Clause(
    "my_server",
    sql=f"t.region = {q.mine('region')}",
    keeps=lambda api, t, v: t["region"] == me(api)["region"],
    topic="region",
)
other_server = w.Clause(
    "other_server",
    sql=f"t.region <> {q.mine('region')}",
    keeps=lambda api, t, v: t["region"] != me(api)["region"],
    topic="region",
)
teamless = w.Clause(
    "teamless",
    sql="t.id NOT IN (SELECT player_id FROM team_members)",
    keeps=lambda api, t, v: fact(api, t, "team_id") is None,
    topic="team",
    costly=True,
)

# What they are to the user.
not_on_my_team = w.Clause(
    "not_on_my_team",
    sql=f"t.id NOT IN (SELECT player_id FROM team_members WHERE team_id = {q.MY_TEAM})",
    keeps=lambda api, t, v: t["id"] not in ids(api.items("list_team_members")),
    topic="team",
)
not_friend = w.Clause(
    "not_friend",
    sql=f"t.id NOT IN {q.MY_FRIENDS}",
    keeps=lambda api, t, v: t["id"] not in ids(api.items("list_friends")),
)
unstarred = w.Clause("unstarred", sql="NOT t.starred", keeps=lambda api, t, v: not t["starred"], topic="star")
starred = w.Clause("starred", sql="t.starred", keeps=lambda api, t, v: t["starred"], topic="star")
in_group = w.Clause(
    "in_group",
    sql="t.group_name = {group}",
    values={"group": d.group},
    keeps=lambda api, t, v: t["group_name"] == v.group,
    topic="group",
)
ungrouped = w.Clause(
    "ungrouped", sql="t.group_name = ''", keeps=lambda api, t, v: not t["group_name"], topic="group"
)
old_friend = day_is("old_friend", "since", "<", listed=True)
sent_long_ago = day_is("sent_long_ago", "sent_at", "<", listed=True)
applied_long_ago = day_is("applied_long_ago", "sent_at", "<", listed=True)
blocked_long_ago = day_is("blocked_long_ago", "blocked_at", "<", listed=True)
blocked_for = w.Clause(
    "blocked_for",
    sql="t.reason = {reason}",
    values={"reason": d.said("reason", "abuse", "leaving", "spam")},
    keeps=lambda api, t, v: t["reason"] == v.reason,
)

_MY_REPORTS = "FROM reports WHERE reporter_id = {me} AND reported_id = t.id"


def _reports_on(api: w.Client, player: w.Row) -> Counter[str]:
    return Counter(each["status"] for each in api.items("list_reports") if each["id"] == player["id"])


none_upheld = w.Clause(
    "none_upheld",
    sql=f"NOT EXISTS (SELECT 1 {_MY_REPORTS} AND status = 'upheld')",
    keeps=lambda api, t, v: not _reports_on(api, t)["upheld"],
)
reported_often = w.Clause(
    "reported_often",
    sql=f"(SELECT count(*) {_MY_REPORTS} AND [[status <> 'dismissed' ~ TRUE]]) [[>= ~ >]] {{times}}",
    values={"times": d.any_of(2, 2, 3)},
    keeps=lambda api, t, v: sum(_reports_on(api, t)[status] for status in ("open", "upheld")) >= v.times,
    needs=[w.AGGREGATION, w.BOUNDARY, w.CROSS_STEP, w.OWN_WRITES],
)

# How they have played.
_MY_LINES = f"""(SELECT s.match_id, s.side FROM match_players s JOIN matches m ON m.id = s.match_id
  WHERE s.player_id = {{me}} AND {q.IN_PERIOD}) mine JOIN match_players s ON s.match_id = mine.match_id"""


def _shared(api: w.Client, player: w.Row, period: w.Period) -> list[bool]:
    """For each match that they and the user both played, whether they were on one side."""
    my_side = {match["id"]: match["side"] for match in look.matches(api, period)}
    theirs = look.matches(api, period, player_id=player["id"])
    return [match["side"] == my_side[match["id"]] for match in theirs if match["id"] in my_side]


allied_often = w.Clause(
    "allied_often",
    sql=f"""t.id IN (SELECT s.player_id FROM {_MY_LINES}
  WHERE [[s.side = mine.side ~ TRUE]] GROUP BY s.player_id HAVING count(*) [[>= ~ >]] {{times}})""",
    values={"period": d.spell, "times": d.any_of(2, 2, 3, 4)},
    keeps=lambda api, t, v: sum(_shared(api, t, v.period)) >= v.times,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="play",
    costly=True,
)
never_met = w.Clause(
    "never_met",
    sql=f"t.id NOT IN (SELECT s.player_id FROM {_MY_LINES})",
    values={"period": d.spell},
    keeps=lambda api, t, v: not _shared(api, t, v.period),
    topic="play",
    costly=True,
)
plays_ranked = w.Clause(
    "plays_ranked",
    sql=f"{q.played(q.RANKED)} [[>= ~ >]] {{times}}",
    values={"period": d.spell, "times": w.boundary(q.played(q.RANKED), least=2)},
    keeps=lambda api, t, v: len(look.ranked(api, v.period, t)) >= v.times,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="play",
    costly=True,
)


def _walked_out(api: w.Client, player: w.Row, period: w.Period) -> bool:
    return any(match["left_early"] for match in look.matches(api, period, player_id=player["id"]))


deserter = w.Clause(
    "deserter",
    sql=f"{q.played('s.left_early')} > 0",
    values={"period": d.spell},
    keeps=lambda api, t, v: _walked_out(api, t, v.period),
    topic="play",
    costly=True,
)
stayer = w.Clause(
    "stayer",
    sql=f"{q.played('s.left_early')} = 0",
    values={"period": d.spell},
    keeps=lambda api, t, v: not _walked_out(api, t, v.period),
    topic="play",
    costly=True,
)
owns_hero = w.Clause(
    "owns_hero",
    sql="EXISTS (SELECT 1 FROM player_heroes WHERE player_id = t.id AND hero_id = {hero})",
    values={"hero": w.named("SELECT * FROM heroes", where="n.pick_percent BETWEEN 5 AND 14")},
    keeps=lambda api, t, v: any(
        hero["name"] == v.hero for hero in api.items("list_owned_heroes", player_id=t["id"])
    ),
    costly=True,
)

top_rated = w.ranking(
    "top_rated", sql="t.rating", measure=lambda api, t, v: fact(api, t, "rating"), counts=range(4, 9)
)
