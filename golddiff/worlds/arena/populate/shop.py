"""Heroes, who owns and wants them, and the gold that has changed hands."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import product

from golddiff.world import Fill, Row, fills

from .common import DAYS_OF_HISTORY, ROLES, ago, captains, grouped

HEROES = 90


@fills("heroes")
def heroes(fill: Fill) -> Iterator[Row]:
    rng = fill.rng
    names = rng.sample(list(product(fill.words["hero_starts"], fill.words["hero_ends"])), HEROES)
    prices = rng.sample(range(1500, 7000, 50), HEROES)
    for place, (name, price) in enumerate(zip(names, prices, strict=True)):
        role, fame = ROLES[place % len(ROLES)], 1 / (place + 4)
        available = rng.random() > 0.1
        percent_off = rng.choice([10, 20, 30, 40]) if available and rng.random() < 0.35 else 0
        yield {
            "name": "".join(name),
            "epithet": fill.phrase("epithets"),
            "role": role,
            "faction": rng.choices(fill.words["factions"], [4, 3, 2, 2])[0],
            "difficulty": round(rng.triangular(1, 10)),
            "ranged": role == "archer" or (role in ("mage", "support") and rng.random() < 0.8),
            "win_percent": round(rng.gauss(50, 3)),
            "pick_percent": round(fame * 160),
            "ban_percent": round(120 * fame * rng.random()),
            "min_level": rng.choice([1, 1, 1, 15, 25, 35, 45]),
            "list_price": price,
            "price": price * (100 - percent_off) // 100,
            "available": available,
            "released_on": ago(fill, 400, 1600).date(),
            "_fame": fame,
        }


@fills("player_heroes")
def player_heroes(fill: Fill) -> Iterator[Row]:
    rng = fill.rng
    for player in fill.rows("players"):
        within_reach = [hero for hero in fill.rows("heroes") if hero["min_level"] <= player["level"]]
        old, new = (
            (rng.randint(24, 30), rng.randint(13, 17)) if "_squad" in player else (rng.randint(12, 18), 0)
        )
        for place, hero in enumerate(fill.sample(within_reach, old + new, lambda hero: hero["_fame"])):
            is_new = place >= old
            source = rng.choices(["purchase", "gift", "reward"], [8, 1, 1])[0]
            # Famous heroes are everybody's best, so a draft has clashes. The last digits keep points apart.
            points = rng.randint(0, 4) if is_new else int(hero["_fame"] * rng.uniform(800, 2400))
            yield {
                "player_id": player["id"],
                "hero_id": hero["id"],
                "source": source,
                "gold_paid": hero["list_price"] * rng.choice([10, 10, 8, 7]) // 10
                if source == "purchase"
                else 0,
                "mastery": points * 50 + place,
                "favourite": not is_new and rng.random() < 0.45,
                "acquired_at": ago(fill, 1, 38) if is_new else ago(fill, DAYS_OF_HISTORY + 2, 390),
                "_new": is_new,
                "_role": hero["role"],
            }


@fills("wishes", after=["player_heroes"])
def wishes(fill: Fill) -> Iterator[Row]:
    owned = grouped(fill.rows("player_heroes"), "player_id")
    for player in fill.rows("players"):
        theirs = {each["hero_id"] for each in owned[player["id"]]}
        others = [hero for hero in fill.rows("heroes") if hero["id"] not in theirs]
        count = fill.rng.randint(*((21, 27) if "_squad" in player else (2, 7)))
        for hero in fill.rng.sample(others, count):
            yield {
                "player_id": player["id"],
                "hero_id": hero["id"],
                "priority": fill.rng.randint(1, 3),
                "added_at": ago(fill, 100, 380),
            }


@fills("coupons")
def coupons(fill: Fill) -> Iterator[Row]:
    for captain in captains(fill):
        # No two are worth the same, so the best one for a hero is never in doubt.
        for gold_off in fill.rng.sample(range(200, 1500, 50), fill.rng.randint(9, 13)):
            expires_on = (fill.now + timedelta(fill.rng.choice([-9, -1, 0, 3, 8, 14, 21, 30]))).date()
            yield {
                "player_id": captain["id"],
                "title": fill.phrase("coupons"),
                "gold_off": gold_off,
                "min_price": fill.rng.choice([1500, 2000, 3000, 4000, 5000]),
                "role": fill.rng.choice(ROLES) if fill.rng.random() < 0.5 else None,
                "expires_on": expires_on,
                "used_at": ago(fill, 10, 40) if fill.rng.random() < 0.15 else None,
            }


@fills("ledger", after=["player_heroes", "team_members"])
def ledger(fill: Fill) -> Iterator[Row]:
    owned = grouped(fill.rows("player_heroes"), "player_id")
    prices = {hero["id"]: hero["list_price"] for hero in fill.rows("heroes")}
    gifts_left = {
        player: [each for each in rows if each["source"] == "gift"] for player, rows in owned.items()
    }
    for captain in captains(fill):
        for each in owned[captain["id"]]:
            if each["source"] == "purchase":
                yield _for_hero(captain, each, "purchase", each["gold_paid"])
        for friend in captain["_friends"]:
            if gifts_left[friend["id"]] and fill.rng.random() < 0.5:
                gift = gifts_left[friend["id"]].pop()
                yield _for_hero(captain, gift, "gift", prices[gift["hero_id"]]) | {
                    "recipient_id": friend["id"]
                }
    for member in fill.rows("team_members"):
        for _ in range(0 if member["rank"] == "captain" else fill.rng.choice([0, 1, 2, 2, 3, 4])):
            yield {
                "player_id": member["player_id"],
                "kind": "bonus",
                "amount": fill.rng.randrange(50, 320, 10),
                "team_id": member["team_id"],
                "made_at": max(ago(fill, 0, 45), fill.moment(member["member_since"])),
            }


def _for_hero(payer: Row, owned: Row, kind: str, cost: int) -> Row:
    entry = {"player_id": payer["id"], "kind": kind, "amount": -cost}
    return entry | {"hero_id": owned["hero_id"], "made_at": owned["acquired_at"]}
