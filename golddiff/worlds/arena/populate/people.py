"""Players, and the circle around each captain. Every list draws on that circle, so lists overlap."""

from collections.abc import Iterator
from itertools import islice

from golddiff.world import Fill, Row, fills

from .common import ROLES, ago, captains, weighted

PLAYERS_PER_TEAM = 34
# How many of a captain's circle stand in each relation to them, at the least and at the most.
CIRCLE = {
    "_friends": (34, 42),
    "_blocked": (24, 32),
    "_asking": (18, 24),
    "_asked": (16, 22),
    "_met": (30, 36),
}


@fills("players")
def players(fill: Fill) -> Iterator[Row]:
    team_count = max(6, fill.scaled(12))
    count = team_count * PLAYERS_PER_TEAM
    # No two ratings are the same, so an order by rating has no ties.
    ladder = [
        {"rating": 1000 + 5 * rung, "odds": min(rung + 1, count * 1.5 - rung)}
        for rung in range(count * 3 // 2)
    ]
    rungs = fill.sample(ladder, count, lambda rung: float(rung["odds"]))
    everyone = [_player(fill, rung["rating"]) for rung in rungs]
    leaders, others = everyone[:team_count], everyone[team_count:]
    free = iter(fill.rng.sample(others, len(others)))
    for captain in leaders:
        captain |= {
            "level": fill.rng.randint(45, 80),
            "conduct": fill.rng.randint(78, 98),
            "gold": fill.rng.randrange(16_000, 30_000, 10),
            "friend_limit": fill.rng.randint(3, 7),
            "last_online_at": fill.now,
            "_squad": list(islice(free, fill.rng.randint(17, 23))),
        }
        for member in captain["_squad"]:
            member["region"] = captain["region"] if fill.rng.random() < 0.6 else member["region"]
            member["last_online_at"] = max(member["last_online_at"], ago(fill, 0, 45))
    for player in free:
        player["_teamless"] = True
        player["banned"] = fill.rng.random() < (0.3 if player["conduct"] < 60 else 0.06)
        if player["banned"]:
            player["last_online_at"] = ago(fill, 3, 60)
    for captain in leaders:
        _draw_circle(fill, captain, others)
    _name(fill, everyone)
    yield from everyone


def _player(fill: Fill, rating: int) -> Row:
    rng = fill.rng
    conduct = max(20, 100 - int(rng.gammavariate(2, 11)))
    return {
        "id": fill.new_id(),
        "region": rng.choices(fill.words["regions"], [5, 3, 2, 1])[0],
        "language": rng.choices(fill.words["languages"], [6, 2, 1])[0],
        "bio": fill.phrase("bios"),
        "level": int(rng.triangular(5, 80, 30)),
        "rating": rating,
        "main_role": rng.choice(ROLES),
        "uses_voice": rng.random() < 0.7,
        "conduct": conduct,
        "banned": False,
        "gold": rng.randrange(0, 9000, 10),
        "friend_limit": rng.randint(20, 60),
        "joined_at": ago(fill, 720, 1500),
        "last_online_at": ago(fill, 0, 4) if rng.random() < 0.55 else ago(fill, 4, 100),
        "_keenness": rng.uniform(0.4, 1.6) ** 2,
        "_temper": (100 - conduct) ** 2 / 11_000,
    }


def _draw_circle(fill: Fill, captain: Row, others: list[Row]) -> None:
    taken = {member["id"] for member in captain["_squad"]}
    for relation, sizes in CIRCLE.items():
        pending = relation in ("_asking", "_asked")
        pool = [each for each in others if each["id"] not in taken and not (pending and each["banned"])]
        captain[relation] = fill.rng.sample(pool, min(len(pool), fill.rng.randint(*sizes)))
        taken |= {each["id"] for each in captain[relation]}
    captain["_friends"] += fill.rng.sample(captain["_squad"], len(captain["_squad"]) // 2)


def _name(fill: Fill, everyone: list[Row]) -> None:
    """A name is unique on its server. Each captain has two friends who share one."""
    used: set[tuple[str, str]] = set()
    for player in everyone:
        name = fill.phrase("handles")
        while (name, player["region"]) in used:
            name += str(fill.rng.randrange(10))
        player["name"] = name
        used.add((name, player["region"]))
    for captain in (player for player in everyone if "_squad" in player):
        one, *rest = captain["_friends"]
        for other in islice((each for each in rest if (one["name"], each["region"]) not in used), 1):
            other["name"] = one["name"]
            used.add((other["name"], other["region"]))


@fills("friendships")
def friendships(fill: Fill) -> Iterator[Row]:
    for captain in captains(fill):
        groups = ["", *fill.rng.sample(fill.words["groups"], 3)]
        for friend in captain["_friends"]:
            since = ago(fill, 110, 700)
            yield {
                "player_id": captain["id"],
                "friend_id": friend["id"],
                "since": since,
                "group_name": fill.rng.choices(groups, [3, 3, 3, 2])[0],
                "starred": fill.rng.random() < 0.3,
            }
            back = {"player_id": friend["id"], "friend_id": captain["id"], "since": since}
            yield back | {"group_name": "", "starred": fill.rng.random() < 0.3}


@fills("friend_requests")
def friend_requests(fill: Fill) -> Iterator[Row]:
    for captain in captains(fill):
        pending = [(each, captain) for each in captain["_asking"]] + [
            (captain, each) for each in captain["_asked"]
        ]
        declined = [(each, captain) for each in captain["_met"][:5] + captain["_blocked"][:3]]
        declined += [(captain, each) for each in captain["_met"][5:10]]
        for status, pairs in (("pending", pending), ("declined", declined)):
            for sender, recipient in pairs:
                sent_at = min(ago(fill, 1, 70), sender["last_online_at"])
                yield {
                    "sender_id": sender["id"],
                    "recipient_id": recipient["id"],
                    "message": fill.phrase("greetings"),
                    "status": status,
                    "sent_at": sent_at,
                    "answered_at": None if status == "pending" else fill.moment(sent_at),
                }


@fills("blocks")
def blocks(fill: Fill) -> Iterator[Row]:
    for captain in captains(fill):
        for player in captain["_blocked"]:
            yield {
                "player_id": captain["id"],
                "blocked_id": player["id"],
                "reason": weighted(fill, {"abuse": 4, "leaving": 4, "spam": 3, "other": 1}),
                "blocked_at": ago(fill, 1, 240),
            }
