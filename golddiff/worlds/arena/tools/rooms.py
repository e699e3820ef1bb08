"""Rooms: custom games that are booked ahead."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from golddiff.world import OPEN, Context, Json, Moment, Page, Row, ToolError, read_tool, write_tool

from .common import (
    PLAYER,
    FirstDay,
    LastDay,
    PlayerId,
    RoomId,
    Whose,
    given,
    reachable,
    someone_else,
    whose,
    within_days,
)

StartsAt = Annotated[Moment, "When it starts, as YYYY-MM-DD HH:MM."]

_ROOM = """r.id, r.name, r.host_id, (SELECT name FROM players WHERE id = r.host_id) AS host, r.mode, r.region,
    r.starts_at, r.ends_at, r.capacity, (SELECT count(*) FROM seats WHERE room_id = r.id) AS seats_taken"""


@read_tool
def browse_rooms(ctx: Context, first_day: FirstDay = None, last_day: LastDay = None, page: Page = 1) -> Json:
    """List the room browser: every upcoming room on every server, full or not, soonest first."""
    sql = f"SELECT {_ROOM} FROM rooms r WHERE {within_days('r.starts_at')} ORDER BY r.starts_at, r.id"
    return ctx.page(sql, page, first_day=first_day, last_day=last_day)


@read_tool
def list_schedule(ctx: Context, player_id: Whose = None, page: Page = 1) -> Json:
    """List the upcoming rooms in which the user or any other player has a seat, soonest first. That covers
    those that they host, have joined or are invited to."""
    sql = f"""SELECT {_ROOM}, s.status FROM seats s JOIN rooms r ON r.id = s.room_id
        WHERE s.player_id = :id ORDER BY r.starts_at, r.id"""
    return ctx.page(sql, page, id=whose(ctx, player_id))


@read_tool
def get_room(ctx: Context, room_id: RoomId) -> Json:
    """Get a room, with its entry requirements (rating, level, conduct score and voice chat; limits include
    their ends) and everyone who has a seat. No tool enforces the requirements, or stops a clash of times."""
    sql = f"""SELECT {PLAYER}, s.status, s.side, s.hero_id, s.added_at FROM seats s
        JOIN players p ON p.id = s.player_id WHERE s.room_id = :id ORDER BY s.added_at, p.id"""
    return ctx.get("rooms", room_id) | {"seats": ctx.rows(sql, id=room_id)}


@write_tool
def create_room(
    ctx: Context,
    name: Annotated[str, Field(min_length=1, max_length=60), "A name that none of the user's rooms has."],
    mode: Annotated[Literal["ranked", "casual", "brawl"], "The game mode."],
    starts_at: StartsAt,
    minutes: Annotated[int, Field(ge=15, le=360), "How long it lasts."],
    capacity: Annotated[int, Field(ge=2, le=20), "How many seats it has, the host's included."],
    min_rating: Annotated[int | None, Field(ge=1, le=99_999), "The lowest rating allowed, if any."] = None,
    description: Annotated[str, Field(max_length=300), OPEN, "A few words about it."] = "",
) -> Json:
    """Create a room on the user's server. The user is its host, and takes one seat."""
    if ctx.value("SELECT 1 FROM rooms WHERE host_id = :me AND lower(name) = lower(:name)", name=name):
        raise ToolError("The user already hosts a room with that name.")
    room = ctx.insert(
        "rooms",
        name=name,
        description=description,
        host_id=ctx.actor,
        mode=mode,
        region=ctx.get("players", ctx.actor)["region"],
        capacity=capacity,
        min_rating=min_rating,
        created_at=ctx.now,
        **_times(ctx, starts_at, timedelta(minutes=minutes)),
    )
    _seat(ctx, room, ctx.actor, "joined")
    return {"room_id": room["id"]}


@write_tool
def reschedule_room(ctx: Context, room_id: RoomId, starts_at: StartsAt) -> Json:
    """Move a room that the user hosts to another time. It keeps its length and its seats."""
    room = _hosted(ctx, room_id)
    length = datetime.fromisoformat(room["ends_at"]) - datetime.fromisoformat(room["starts_at"])
    times = _times(ctx, starts_at, length)
    ctx.update("rooms", times, id=room_id)
    return {"room_id": room_id, **times}


@write_tool
def cancel_room(ctx: Context, room_id: RoomId) -> Json:
    """Delete a room that the user hosts, with all its seats."""
    ctx.delete("seats", room_id=_hosted(ctx, room_id)["id"])
    ctx.delete("rooms", id=room_id)
    return {"cancelled": room_id}


@write_tool
def invite_to_room(ctx: Context, room_id: RoomId, player_id: PlayerId) -> Json:
    """Invite a player to a room that the user hosts. An invitation takes a seat at once. Not allowed for a
    banned or blocked player, or one who has a seat there."""
    _seat(ctx, _hosted(ctx, room_id), reachable(ctx, player_id)["id"], "invited")
    return {"invited": player_id}


@write_tool
def remove_from_room(ctx: Context, room_id: RoomId, player_id: PlayerId) -> Json:
    """Free another player's seat in a room that the user hosts, whether they have joined or are invited."""
    key = {"room_id": _hosted(ctx, room_id)["id"], "player_id": someone_else(ctx, player_id)["id"]}
    if not ctx.delete("seats", **key):
        raise ToolError("That player has no seat in that room.")
    return {"removed": player_id}


@write_tool
def update_seat(
    ctx: Context,
    room_id: RoomId,
    player_id: PlayerId,
    side: Annotated[Literal["blue", "red"] | None, "The side that they play on."] = None,
    hero_id: Annotated[str | None, "The id of the hero that they play, which they must own."] = None,
) -> Json:
    """Set the side or the hero of anyone with a seat in a room that the user hosts. A side holds half of the
    room's capacity, rounded up. Two players may be given the same hero."""
    room, changes = _hosted(ctx, room_id), given(side=side, hero_id=hero_id)
    if hero_id is not None and not ctx.find("player_heroes", player_id=player_id, hero_id=hero_id):
        raise ToolError("That player does not own that hero.")
    if not ctx.update("seats", changes, room_id=room_id, player_id=player_id):
        raise ToolError("That player has no seat in that room.")
    on_side = ctx.value(
        "SELECT count(*) FROM seats WHERE room_id = :id AND side = :side", id=room_id, side=side
    )
    if on_side > (room["capacity"] + 1) // 2:
        raise ToolError(f"The {side} side is full.")
    return {"player_id": player_id, **changes}


@write_tool
def join_room(ctx: Context, room_id: RoomId) -> Json:
    """Take a free seat in a room on any server, or accept an invitation to it."""
    room = ctx.get("rooms", room_id)
    if not ctx.update("seats", {"status": "joined"}, room_id=room_id, player_id=ctx.actor, status="invited"):
        _seat(ctx, room, ctx.actor, "joined")
    return {"joined": room_id}


@write_tool
def leave_room(ctx: Context, room_id: RoomId) -> Json:
    """Give up the user's seat in someone else's room, or decline an invitation to it."""
    if ctx.get("rooms", room_id)["host_id"] == ctx.actor:
        raise ToolError("A host cannot leave their room. cancel_room deletes it.")
    if not ctx.delete("seats", room_id=room_id, player_id=ctx.actor):
        raise ToolError("The user has no seat in that room.")
    return {"left": room_id}


def _hosted(ctx: Context, room_id: str) -> Row:
    room = ctx.get("rooms", room_id)
    if room["host_id"] != ctx.actor:
        raise ToolError("Only the host of that room can do this.")
    return room


def _seat(ctx: Context, room: Row, player_id: str, status: str) -> None:
    if ctx.find("seats", room_id=room["id"], player_id=player_id):
        raise ToolError("That player already has a seat in that room.")
    if ctx.value("SELECT count(*) FROM seats WHERE room_id = :id", id=room["id"]) >= room["capacity"]:
        raise ToolError("That room is full.")
    ctx.insert("seats", room_id=room["id"], player_id=player_id, status=status, added_at=ctx.now)


def _times(ctx: Context, starts_at: str, length: timedelta) -> Json:
    start = datetime.fromisoformat(starts_at)
    if not timedelta() < start - datetime.fromisoformat(ctx.now) <= timedelta(days=365):
        raise ToolError("A room must start in the future, and within a year.")
    return {"starts_at": starts_at, "ends_at": (start + length).isoformat(" ")}
