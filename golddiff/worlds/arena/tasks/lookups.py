"""How the reference finds things out, through public tools alone."""

from collections.abc import Callable, Iterable
from typing import Any

from golddiff.world import Client, Period, Row

Named = tuple[str, str | None]  # a name, and what tells it from a namesake


def ids(rows: Iterable[Row]) -> set[str]:
    return {row["id"] for row in rows}


def distinct(rows: Iterable[Row]) -> list[Row]:
    return list({row["id"]: row for row in rows}.values())


def me(api: Client) -> Row:
    return api.call("get_profile")


def today(api: Client) -> str:
    """The user is online now."""
    return str(me(api)["last_online_at"][:10])


def fact(api: Client, row: Row, name: str) -> Any:
    """A field of a player or a hero, looked up only if the list that showed them left it out."""
    if name in row:
        return row[name]
    if row["id"].startswith("he_"):
        return api.call("get_hero", hero_id=row["id"])[name]
    return api.call("get_player", player_id=row["id"])[name]


def friend_id(api: Client, friend: Named) -> str:
    name, region = friend
    friends = api.items("list_friends")
    return str(
        next(each["id"] for each in friends if each["name"] == name and region in (None, each["region"]))
    )


def pending(api: Client, tool: str, **arguments: str) -> list[Row]:
    return [each for each in api.items(tool, **arguments) if each["status"] == "pending"]


def reachable(api: Client, players: Iterable[Row]) -> list[Row]:
    """Those who are neither banned nor blocked. A row from the friends list cannot be blocked."""
    return [
        player
        for player in players
        if not player["banned"] and ("starred" in player or player["id"] not in ids(api.items("list_blocks")))
    ]


def matches(api: Client, period: Period, **whose: str) -> list[Row]:
    return api.items("list_matches", first_day=period.first_day, last_day=period.last_day, **whose)


def ranked(api: Client, period: Period, player: Row) -> list[Row]:
    return [match for match in matches(api, period, player_id=player["id"]) if match["mode"] == "ranked"]


def others_in(api: Client, match: Row) -> list[Row]:
    """The scoreboard of one of the user's matches, without their own line."""
    board = api.call("get_match", match_id=match["id"])["players"]
    return [line | {"match_id": match["id"]} for line in board if line["id"] != me(api)["id"]]


def allies_in(api: Client, match: Row) -> list[Row]:
    return [line for line in others_in(api, match) if line["side"] == match["side"]]


def hosted(api: Client) -> list[Row]:
    return [room for room in api.items("list_schedule") if room["host_id"] == me(api)["id"]]


def room_id(api: Client, name: str) -> str:
    return str(next(room["id"] for room in hosted(api) if room["name"] == name))


def my_room(api: Client, name: str) -> Row:
    return api.call("get_room", room_id=room_id(api, name))


def meets_requirements(api: Client, player: Row, room: Row) -> bool:
    floors = {"level": room["min_level"], "rating": room["min_rating"], "conduct": room["min_conduct"]}
    return (
        all(fact(api, player, name) >= floor for name, floor in floors.items() if floor)
        and (not room["max_rating"] or fact(api, player, "rating") <= room["max_rating"])
        and (not room["needs_voice"] or fact(api, player, "uses_voice"))
    )


def overlap(one: Row, other: Row) -> bool:
    return bool(one["starts_at"] < other["ends_at"] and other["starts_at"] < one["ends_at"])


def by_rating(api: Client, players: Iterable[Row]) -> list[Row]:
    """The highest first."""
    return sorted(players, key=lambda player: -fact(api, player, "rating"))


def affordable(rows: Iterable[Row], budget: int, cost: Callable[[Row], int]) -> list[Row]:
    kept = []
    for row in rows:
        if cost(row) <= budget:
            budget -= cost(row)
            kept.append(row)
    return kept
