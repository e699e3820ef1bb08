"""The matches that have been played, what captains said of them, and the rooms booked for the week ahead."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import accumulate

from golddiff.world import Fill, Row, fills

from .common import DAYS_OF_HISTORY, MODES, ago, captains, grouped, weighted

# How often each part of a captain's circle turns up on their side, and against them.
ALLIES = {"_squad": 4.0, "_friends": 1.5, "_met": 1.5, "_asking": 1.5, "_asked": 1.0, "_blocked": 0.5}
ENEMIES = {"_squad": 1.5, "_friends": 0.5, "_met": 2.0, "_asking": 1.0, "_asked": 1.0, "_blocked": 1.0}
DAYS_AHEAD = 7


@fills("matches", after=["players"])
def matches(fill: Fill) -> Iterator[Row]:
    midnight = fill.now.replace(hour=0, minute=0)
    hours = [
        midnight - timedelta(day, hours=-hour)
        for day in range(1, DAYS_OF_HISTORY + 1)
        for hour in range(12, 24)
    ]
    playing: dict[datetime, set[str]] = defaultdict(set)
    for captain in captains(fill):
        allies, enemies = _pool(captain, ALLIES), _pool(captain, ENEMIES)
        for hour in fill.rng.sample(hours, fill.rng.randint(150, 190)):
            ours, theirs = fill.rng.sample(["blue", "red"], 2)
            sides = {
                ours: [captain, *_line_up(fill, allies, 4, hour, playing[hour])],
                theirs: _line_up(fill, enemies, 5, hour, playing[hour]),
            }
            if sum(map(len, sides.values())) == 10:
                yield {
                    "mode": weighted(fill, MODES),
                    "battleground": fill.rng.choice(fill.words["battlegrounds"]),
                    "region": captain["region"],
                    "started_at": hour + timedelta(seconds=fill.rng.randrange(900)),
                    "minutes": round(fill.rng.triangular(12, 44, 24)),
                    "winner": ours if fill.rng.random() < 0.53 else theirs,
                    "_sides": sides,
                    "_captain_id": captain["id"],
                }


def _pool(captain: Row, odds: dict[str, float]) -> tuple[list[Row], list[float]]:
    players = [player for relation in odds for player in captain[relation]]
    weights = (odds[relation] * player["_keenness"] for relation in odds for player in captain[relation])
    return players, list(accumulate(weights))


def _line_up(
    fill: Fill, pool: tuple[list[Row], list[float]], count: int, hour: datetime, busy: set[str]
) -> list[Row]:
    found: list[Row] = []
    for player in fill.rng.choices(pool[0], cum_weights=pool[1], k=count * 5):
        if (
            len(found) < count
            and player["id"] not in busy
            and player["last_online_at"] > hour + timedelta(hours=1)
        ):
            busy.add(player["id"])
            found.append(player)
    return found


@fills("match_players", after=["player_heroes"])
def match_players(fill: Fill) -> Iterator[Row]:
    rng = fill.rng
    owned = grouped(fill.rows("player_heroes"), "player_id")
    odds = {
        player: list(accumulate((each["mastery"] + 2000) * (each["mastery"] > 100) for each in heroes))
        for player, heroes in owned.items()
    }
    for match in fill.rows("matches"):
        board = []
        for side, players in match["_sides"].items():
            won = side == match["winner"]
            for player in players:
                heroes = owned[player["id"]]
                (hero,) = rng.choices(heroes, cum_weights=odds[player["id"]])
                hero = hero if hero["acquired_at"] < match["started_at"] else heroes[0]
                pace = match["minutes"] / 25 * (1.2 if won else 0.85)
                temper = 0 if "_squad" in player else player["_temper"]
                board.append(
                    {
                        "match_id": match["id"],
                        "player_id": player["id"],
                        "side": side,
                        "hero_id": hero["hero_id"],
                        "kills": int(rng.random() * 14 * pace),
                        "deaths": int(rng.random() * (7 if won else 12)),
                        "assists": int(rng.random() * 22 * pace),
                        "damage": int(rng.uniform(8000, 45_000) * pace),
                        "healing": int(
                            rng.random() * pace * (20_000 if hero["_role"] == "support" else 4000)
                        ),
                        "towers": int(rng.random() * 3 * pace),
                        "wards": int(rng.random() * 12 * pace),
                        "rating_change": (match["mode"] == "ranked") * (15 if won else -15),
                        "mvp": False,
                        "left_early": rng.random() < temper * (0.45 if won else 1),
                        "chat_flagged": rng.random() < temper * 0.7,
                    }
                )
        winners = [line for line in board if line["side"] == match["winner"]]
        max(winners, key=lambda line: (not line["left_early"], 2 * line["kills"] + line["assists"]))[
            "mvp"
        ] = True
        yield from board


def _met(fill: Fill) -> Iterator[tuple[Row, Row, datetime]]:
    """Each match, another player's line in it, and a moment soon after."""
    boards = grouped(fill.rows("match_players"), "match_id")
    for match in fill.rows("matches"):
        for line in boards[match["id"]]:
            if line["player_id"] != match["_captain_id"]:
                yield match, line, match["started_at"] + timedelta(minutes=match["minutes"] + 1)


@fills("reports", after=["match_players"])
def reports(fill: Fill) -> Iterator[Row]:
    for match, line, moment in _met(fill):
        odds = 0.35 if fill.now - moment < timedelta(48) else 0.08
        if (line["left_early"] or line["chat_flagged"]) and fill.rng.random() < odds:
            decided = fill.now - moment > timedelta(7)
            yield {
                "reporter_id": match["_captain_id"],
                "reported_id": line["player_id"],
                "match_id": match["id"],
                "category": "leaving" if line["left_early"] else "abuse",
                "details": fill.phrase("complaints"),
                "status": weighted(fill, {"upheld": 5, "dismissed": 4, "open": 1}) if decided else "open",
                "filed_at": moment,
            }


@fills("commendations", after=["match_players"])
def commendations(fill: Fill) -> Iterator[Row]:
    for match, line, moment in _met(fill):
        if fill.rng.random() < (0.2 if line["mvp"] else 0.025):
            yield {
                "match_id": match["id"],
                "giver_id": match["_captain_id"],
                "receiver_id": line["player_id"],
                "kind": weighted(fill, {"teamwork": 3, "skill": 3, "sportsmanship": 1}),
                "given_at": moment,
            }


@fills("rooms")
def rooms(fill: Fill) -> Iterator[Row]:
    rng = fill.rng
    active = [each for each in fill.rows("players") if not each["banned"] and "_squad" not in each]
    ratings = sorted(player["rating"] for player in active)
    guests_of = defaultdict(list)
    for captain in captains(fill):
        circle = [each for relation in ALLIES for each in captain[relation] if not each["banned"]]
        for place, name in enumerate(rng.sample(fill.words["room_names"], 12)):
            # Four kinds in turn: crowded with requirements, nearly empty, ready to draft, and small.
            capacity, taken = [
                (16, rng.randint(11, 14)),
                (16, rng.randint(2, 4)),
                (10, 10),
                (6, rng.randint(1, 3)),
            ][place % 4]
            guests = [*rng.sample(captain["_squad"], taken // 2), *rng.sample(circle, taken)]
            yield _room(fill, captain, name, capacity, guests, taken) | _requirements(
                fill, ratings, place % 4 == 0
            )
        for host in rng.sample(circle, rng.randint(13, 17)):
            guests_of[host["id"]].append(captain)
    for host in active:
        wanted = guests_of[host["id"]]
        for name in rng.sample(fill.words["room_names"], len(wanted) + (rng.random() < 0.25)):
            capacity = rng.choice([6, 10, 10])
            guests = [*([wanted.pop()] if wanted else []), *rng.sample(active, capacity)]
            room = _room(fill, host, name, capacity, guests, rng.randint(2, capacity))
            yield room | _requirements(fill, ratings, rng.random() < 0.6)


def _room(fill: Fill, host: Row, name: str, capacity: int, guests: list[Row], taken: int) -> Row:
    day = fill.now.replace(hour=13, minute=0) + timedelta(fill.rng.randint(1, DAYS_AHEAD))
    starts_at = day + timedelta(minutes=30 * fill.rng.randrange(16))
    return {
        "name": name,
        "description": fill.phrase("room_blurbs"),
        "host_id": host["id"],
        "mode": weighted(fill, MODES),
        "region": host["region"],
        "capacity": capacity,
        "starts_at": starts_at,
        "ends_at": starts_at + timedelta(minutes=fill.rng.choice([30, 60, 60, 90])),
        "created_at": ago(fill, 1, 12),
        "_seated": list(dict.fromkeys(player["id"] for player in [host, *guests]))[:taken],
    }


def _requirements(fill: Fill, ratings: list[int], has_any: bool) -> Row:
    rng, fifth = fill.rng, len(ratings) // 5
    options = {
        "min_rating": rng.choice(ratings[fifth // 2 : 2 * fifth]) // 50 * 50,
        "max_rating": rng.choice(ratings[-2 * fifth :]) // 50 * 50,
        "min_level": rng.choice([20, 25, 30]),
        "min_conduct": rng.choice([60, 65, 70, 75]),
        "needs_voice": True,
    }
    chosen = rng.sample(list(options), rng.randint(2, 3) if has_any else 0)
    return {"needs_voice": False} | {name: options[name] for name in chosen}


@fills("seats", after=["player_heroes"])
def seats(fill: Fill) -> Iterator[Row]:
    rng = fill.rng
    owned = grouped(fill.rows("player_heroes"), "player_id")
    for room in fill.rows("rooms"):
        full = len(room["_seated"]) == room["capacity"]
        with_side, with_hero = rng.randint(1, 3), rng.randint(1, 3)
        picked: set[str] = set()
        for place, player_id in enumerate(room["_seated"]):
            joined = not place or rng.random() < (0.85 if full else 0.55)
            hero_id = None
            if joined and place < with_hero:
                best = sorted(owned[player_id], key=lambda each: -each["mastery"])
                hero_id = next(each["hero_id"] for each in best if each["hero_id"] not in picked)
                picked.add(hero_id)
            yield {
                "room_id": room["id"],
                "player_id": player_id,
                "status": "joined" if joined else "invited",
                "side": rng.choice(["blue", "red"]) if joined and place < with_side else None,
                "hero_id": hero_id,
                "added_at": fill.moment(room["created_at"]) if place else room["created_at"],
            }
