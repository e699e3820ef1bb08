"""Where heroes come from, what can be asked about them, and the changes to them that cost nothing."""

from golddiff import world as w

from . import drawers as d
from . import lookups as look
from . import queries as q
from .lookups import fact, ids
from .queries import TARGETS
from .thresholds import number_is

owned = w.Source(
    "owned",
    sql="""SELECT h.*, o.source, o.gold_paid, o.mastery, o.favourite, o.acquired_at
FROM player_heroes o JOIN heroes h ON h.id = o.hero_id WHERE o.player_id = {me}""",
    read=lambda api, v: api.items("list_owned_heroes"),
)
wishlist = w.Source(
    "wishlist",
    sql="SELECT h.*, x.priority, x.added_at FROM wishes x JOIN heroes h ON h.id = x.hero_id WHERE x.player_id = {me}",
    read=lambda api, v: api.items("list_wishlist"),
)
shop = w.Source(
    "shop",
    sql="SELECT * FROM heroes WHERE [[available ~ TRUE]]",
    read=lambda api, v: [hero for hero in api.items("list_heroes") if hero["available"]],
    needs=[w.FULL_RETRIEVAL],
)
friends_heroes = w.Source(
    "friends_heroes",
    sql="SELECT * FROM heroes WHERE id IN (SELECT hero_id FROM player_heroes WHERE player_id = {friend})",
    values={"friend": d.friend},
    read=lambda api, v: api.items("list_owned_heroes", player_id=look.friend_id(api, v.friend)),
    needs=[w.CROSS_STEP],
)

cheap = number_is("cheap", "price", "<=", step=50, listed=True)
simple = number_is("simple", "difficulty", "<=")
tricky = number_is("tricky", "difficulty", ">=")
strong = number_is("strong", "win_percent", ">=")
weak = number_is("weak", "win_percent", "<")
discounted = w.Clause(
    "discounted",
    sql="t.price < t.list_price",
    keeps=lambda api, t, v: t["price"] < t["list_price"],
    topic="price",
)
full_price = w.Clause(
    "full_price",
    sql="t.price = t.list_price",
    keeps=lambda api, t, v: t["price"] == t["list_price"],
    topic="price",
)
ranged = w.Clause(
    "ranged", sql="t.ranged", keeps=lambda api, t, v: fact(api, t, "ranged"), topic="role", costly=True
)
of_role = w.Clause(
    "of_role",
    sql="t.role = {role}",
    values={"role": d.role},
    keeps=lambda api, t, v: fact(api, t, "role") == v.role,
    topic="role",
)
of_faction = w.Clause(
    "of_faction",
    sql="t.faction = {faction}",
    values={"faction": w.pick("SELECT faction FROM {rows}")},
    keeps=lambda api, t, v: fact(api, t, "faction") == v.faction,
    costly=True,
)
not_top_wish = w.Clause("not_top_wish", sql="t.priority > 1", keeps=lambda api, t, v: t["priority"] > 1)
bought_lately = w.Clause(
    "bought_lately",
    sql="t.source = 'purchase' AND t.acquired_at >= {day}",
    # Inside the window for refunds.
    values={"day": d.days_ago(14, 29)},
    keeps=lambda api, t, v: t["source"] == "purchase" and t["acquired_at"] >= v.day,
)

_WITH_IT = "s.player_id = {me} AND s.hero_id = t.id"


def _results(api: w.Client, hero: w.Row, period: w.Period) -> list[str]:
    return [match["result"] for match in look.matches(api, period) if match["hero_id"] == hero["id"]]


unplayed = w.Clause(
    "unplayed",
    sql=f"{q.played('TRUE', _WITH_IT)} = 0",
    values={"period": w.month(back=(1,), until_now=True)},
    keeps=lambda api, t, v: not _results(api, t, v.period),
    needs=[w.FULL_RETRIEVAL],
)
won_with = w.Clause(
    "won_with",
    sql=f"{q.played(f'[[{q.WON} ~ TRUE]]', _WITH_IT)} [[>= ~ >]] {{times}}",
    values={"period": w.month(back=(2, 3), until_now=True), "times": d.any_of(2, 3, 4)},
    keeps=lambda api, t, v: _results(api, t, v.period).count("win") >= v.times,
    needs=[w.AGGREGATION, w.BOUNDARY, w.FULL_RETRIEVAL],
)


def _favour_only(api: w.Client, heroes: list[w.Row], v: w.Values) -> None:
    for hero in api.items("list_owned_heroes"):
        if hero["favourite"] != (hero["id"] in ids(heroes)):
            api.call("set_favourite_hero", hero_id=hero["id"], favourite=not hero["favourite"])


def _wish(api: w.Client, heroes: list[w.Row], v: w.Values) -> None:
    settled = ids(api.items("list_owned_heroes")) | ids(api.items("list_wishlist"))
    for hero in heroes:
        if hero["id"] not in settled:
            api.call("set_wish", hero_id=hero["id"], priority=v.priority)


def _reprioritise(api: w.Client, heroes: list[w.Row], v: w.Values) -> None:
    for hero in heroes:
        if hero["priority"] != v.priority:
            api.call("set_wish", hero_id=hero["id"], priority=v.priority)


def _unwish(api: w.Client, heroes: list[w.Row], v: w.Values) -> None:
    for hero in heroes:
        api.call("remove_wish", hero_id=hero["id"])


favour_only = w.Action(
    "favour_only",
    sql=f"UPDATE player_heroes SET favourite = hero_id IN {TARGETS} WHERE player_id = {{me}};",
    do=_favour_only,
)
wish = w.Action(
    "wish",
    sql=f"""INSERT INTO wishes (player_id, hero_id, priority, added_at)
SELECT {{me}}, id, {{priority}}, {{now}} FROM targets WHERE id NOT IN {q.MY_HEROES}
  AND [[id NOT IN (SELECT hero_id FROM wishes WHERE player_id = {{me}}) ~ TRUE]];""",
    values={"priority": d.said("priority", 1, 2, 3)},
    do=_wish,
    needs=[w.HALF_DONE],
)
raise_wishes = w.Action(
    "raise_wishes",
    sql=f"UPDATE wishes SET priority = {{priority}} WHERE player_id = {{me}} AND hero_id IN {TARGETS};",
    values={"priority": d.said("priority", 1)},
    do=_reprioritise,
)
unwish = w.Action(
    "unwish", sql=f"DELETE FROM wishes WHERE player_id = {{me}} AND hero_id IN {TARGETS};", do=_unwish
)
