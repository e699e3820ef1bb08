"""Buying, gifting and refunding heroes, within what the gold allows."""

from golddiff import world as w

from . import drawers as d
from . import lookups as look
from . import queries as q
from .lookups import fact
from .queries import TARGETS

_MOVES_GOLD = [w.CASCADE, w.THREE_TABLES]
_BY_PRIORITY = "t.priority, t.added_at"
_TO_SPEND = f"{q.mine('gold')} - {{reserve}}"


def _by_priority(heroes: list[w.Row]) -> list[w.Row]:
    """Those that are still sold, the most wanted first."""
    return sorted(
        (hero for hero in heroes if hero["available"]), key=lambda t: (t["priority"], t["added_at"])
    )


@d.gold
def _reserve(draw: w.Draw) -> int:
    (gold,) = draw.column(f"SELECT {q.mine('gold')}")
    return int(gold - draw.rng.randint(7000, 14_000)) // 500 * 500


def _sold(kind: str, owner: str, hero: str, cost: str, coupon: str = "NULL") -> str:
    """The user pays for a hero for each target `t`."""
    paid, recipient = (cost, "NULL") if kind == "purchase" else ("0", owner)
    return f"""CREATE TEMP TABLE sales AS
SELECT {owner} AS owner_id, {hero} AS hero_id, {cost} AS cost, {paid} AS paid, {coupon} AS coupon_id,
  {recipient} AS recipient_id
FROM targets t WHERE t.available;
INSERT INTO player_heroes (player_id, hero_id, source, gold_paid, acquired_at)
SELECT owner_id, hero_id, '{kind}', paid, {{now}} FROM sales;
INSERT INTO ledger (id, player_id, kind, amount, hero_id, recipient_id, coupon_id, made_at)
SELECT 'tx_' || owner_id || hero_id, {{me}}, '{kind}', -cost, hero_id, recipient_id, coupon_id, {{now}} FROM sales;
DELETE FROM wishes
WHERE EXISTS (SELECT 1 FROM sales s WHERE s.owner_id = wishes.player_id AND s.hero_id = wishes.hero_id);
UPDATE players SET gold = gold - (SELECT coalesce(sum(cost), 0) FROM sales) WHERE id = {{me}};
DROP TABLE sales;"""


def _buy(api: w.Client, heroes: list[w.Row], v: w.Values) -> None:
    for hero in heroes:
        if hero["available"]:
            coupon = {"coupon_id": hero["coupon_id"]} if "coupon_id" in hero else {}
            api.call("buy_hero", hero_id=hero["id"], **coupon)


buy = w.Action(
    "buy",
    sql=_sold("purchase", "{me}", "t.id", "t.price"),
    doubts={
        "more than the user can pay": f"""SELECT 1
WHERE (SELECT sum(price) FROM {{rows}} WHERE available) > {q.mine("gold")}"""
    },
    do=_buy,
    needs=_MOVES_GOLD,
)

_USABLE = f"""FROM coupons c WHERE c.player_id = {{me}} AND c.used_at IS NULL
    AND {q.day_of("c.expires_on")} >= {q.day_of("{now}")}
    AND t.price >= c.min_price AND coalesce(c.role, t.role) = t.role AND [[instr(w.taken, c.id) = 0 ~ TRUE]]"""
_NET_PRICE = f"t.price - coalesce((SELECT max(c.gold_off) {_USABLE}), 0)"


def _plan_with_coupons(api: w.Client, heroes: list[w.Row], v: w.Values) -> list[w.Row]:
    spare, today = look.me(api)["gold"] - v.reserve, look.today(api)
    coupons = [
        each for each in api.items("list_coupons") if not each["used_at"] and each["expires_on"] >= today
    ]
    basket = []
    for hero in _by_priority(heroes):
        usable = [
            each
            for each in coupons
            if hero["price"] >= each["min_price"] and each["role"] in (None, hero["role"])
        ]
        best = max(usable, key=lambda each: each["gold_off"], default=None)
        cost = hero["price"] - (best["gold_off"] if best else 0)
        if cost <= spare:
            spare -= cost
            coupons = [each for each in coupons if each is not best]
            basket.append(hero | {"coupon_id": best["id"]} if best else hero)
    return basket


with_coupons = w.Hop(
    "with_coupons",
    sql=q.walk(
        "SELECT * FROM {rows} WHERE available",
        _BY_PRIORITY,
        choice=f"""CASE WHEN {_NET_PRICE} <= w.spare
    THEN coalesce((SELECT c.id {_USABLE} ORDER BY c.gold_off DESC LIMIT 1), '') END""",
        spare=_TO_SPEND,
        cost=_NET_PRICE,
    ),
    values={"reserve": _reserve},
    read=_plan_with_coupons,
    needs=[w.OWN_WRITES, w.CROSS_STEP, w.COMPUTED_VALUE],
)
buy_with_coupons = w.Action(
    "buy_with_coupons",
    sql=_sold(
        "purchase",
        "{me}",
        "t.id",
        "t.price - coalesce((SELECT gold_off FROM coupons WHERE id = t.choice), 0)",
        "nullif(t.choice, '')",
    )
    + "\nUPDATE coupons SET used_at = {now} WHERE id IN (SELECT choice FROM targets);",
    do=_buy,
    needs=_MOVES_GOLD,
)


def _refund(api: w.Client, heroes: list[w.Row], v: w.Values) -> None:
    for hero in heroes:
        api.call("refund_hero", hero_id=hero["id"])
    api.forget("get_profile", "list_owned_heroes")


refund = w.Action(
    "refund",
    sql=f"""DELETE FROM player_heroes WHERE player_id = {{me}} AND hero_id IN {TARGETS};
INSERT INTO ledger (id, player_id, kind, amount, hero_id, made_at)
SELECT 'tx_back_' || id, {{me}}, 'refund', gold_paid, id, {{now}} FROM targets;
UPDATE players SET gold = gold + (SELECT coalesce(sum(gold_paid), 0) FROM targets) WHERE id = {{me}};""",
    do=_refund,
    needs=_MOVES_GOLD,
)

not_gifted = w.Clause(
    "not_gifted",
    sql="""t.id NOT IN (SELECT recipient_id FROM ledger
  WHERE player_id = {me} AND kind = 'gift' AND made_at >= {period.start})""",
    values={"period": w.month(back=(6, 7, 8), until_now=True)},
    keeps=lambda api, t, v: (
        not any(
            entry["recipient_id"] == t["id"] and entry["made_at"] >= v.period.first_day
            for entry in api.items("list_ledger")
        )
    ),
    needs=[w.HALF_DONE],
)


def _top_wishes(api: w.Client, friends: list[w.Row], v: w.Values) -> list[w.Row]:
    presents = []
    for friend in look.reachable(api, friends):
        for hero in _by_priority(api.items("list_wishlist", player_id=friend["id"])):
            if hero["price"] <= v.cap and fact(api, hero, "min_level") <= friend["level"]:
                presents.append(friend | {"hero_id": hero["id"], "price": hero["price"]})
                break
    return presents


top_wishes = w.Hop(
    "top_wishes",
    sql="""SELECT t.*, h.id AS hero_id, h.price, h.available FROM {rows} t JOIN heroes h ON h.id = (
  SELECT x.hero_id FROM wishes x JOIN heroes g ON g.id = x.hero_id
  WHERE x.player_id = t.id AND g.available AND g.min_level <= t.level AND [[g.price <= {cap} ~ TRUE]]
  ORDER BY x.priority, x.added_at LIMIT 1)
WHERE NOT t.banned""",
    values={"cap": d.gold(d.any_of(3000, 3500, 4000, 4500, 5000))},
    read=_top_wishes,
    needs=[w.CROSS_STEP],
)
gift_budget = w.Cut(
    "gift_budget",
    sql=q.within("{budget}", "t.since", "t.price"),
    values={"budget": d.gold(d.any_of(8000, 9000, 10_000, 12_000, 13_000, 15_000))},
    doubts=q.tie(q.day_of("t.since")),
    read=lambda api, friends, v: look.affordable(
        sorted(friends, key=lambda t: t["since"]), v.budget, lambda t: t["price"]
    ),
    needs=[w.OWN_WRITES, w.UNGUARDED],
)


def _gift(api: w.Client, friends: list[w.Row], v: w.Values) -> None:
    for friend in friends:
        api.call("gift_hero", player_id=friend["id"], hero_id=friend["hero_id"])


gift = w.Action(
    "gift",
    sql=_sold("gift", "t.id", "t.hero_id", "t.price"),
    doubts={
        "more than the user can pay": f"SELECT 1 WHERE (SELECT sum(price) FROM {{rows}}) > {q.mine('gold')}"
    },
    do=_gift,
    needs=_MOVES_GOLD,
)
