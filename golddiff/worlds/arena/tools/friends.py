"""Players, friends, friend requests and the block list."""

from typing import Annotated, Literal

from pydantic import Field

from golddiff.world import OPEN, Context, Json, Page, Row, ToolError, read_tool, write_tool

from .common import PLAYER, PlayerId, given, reachable, someone_else

RequestId = Annotated[str, "A friend request's id, which starts with fr_."]

_PROFILE = f"""SELECT {PLAYER}, p.rating, p.main_role, p.uses_voice, p.conduct, p.language, p.bio, p.joined_at,
        p.last_online_at, m.team_id, t.name AS team
    FROM players p LEFT JOIN team_members m ON m.player_id = p.id LEFT JOIN teams t ON t.id = m.team_id
    WHERE p.id = :id"""


@read_tool
def get_profile(ctx: Context) -> Json:
    """Get the user's own profile, with their gold, how many friends they have, and the most they may have."""
    me = ctx.get("players", ctx.actor)
    private = {"gold": me["gold"], "friends": _friends(ctx, ctx.actor), "friend_limit": me["friend_limit"]}
    return ctx.rows(_PROFILE, id=ctx.actor)[0] | private


@read_tool
def search_players(
    ctx: Context, query: Annotated[str, Field(min_length=1), "Text that the name contains."], page: Page = 1
) -> Json:
    """Search all players by name. Players on different servers (regions) can share a name."""
    sql = f"SELECT {PLAYER} FROM players p WHERE instr(lower(p.name), lower(:query)) ORDER BY p.name, p.id"
    return ctx.page(sql, page, query=query)


@read_tool
def get_player(ctx: Context, player_id: PlayerId) -> Json:
    """Get a player's profile, with what lists leave out: rating, main role, voice chat, conduct score,
    language, team, and when they were last online."""
    return ctx.rows(_PROFILE, id=ctx.get("players", player_id)["id"])[0]


@read_tool
def list_friends(ctx: Context, page: Page = 1) -> Json:
    """List the user's friends, with the group that each is in, any star, and when they became friends."""
    sql = f"""SELECT {PLAYER}, f.since, f.group_name, f.starred FROM friendships f
        JOIN players p ON p.id = f.friend_id WHERE f.player_id = :me ORDER BY p.name, p.id"""
    return ctx.page(sql, page)


@write_tool
def update_friend(
    ctx: Context,
    player_id: PlayerId,
    group_name: Annotated[str | None, Field(max_length=40), "Their group. Empty text means none."] = None,
    starred: Annotated[bool | None, "Whether they have a star."] = None,
) -> Json:
    """Set a friend's group or star. A friend is in one group at most, and a new name starts a new group."""
    changes = given(group_name=group_name, starred=starred)
    if not ctx.update("friendships", changes, player_id=ctx.actor, friend_id=player_id):
        raise ToolError("That player is not one of the user's friends.")
    return {"player_id": player_id, **changes}


@write_tool
def remove_friend(ctx: Context, player_id: PlayerId) -> Json:
    """End a friendship, for both players. Teams and rooms are not affected."""
    if not _unfriend(ctx, player_id):
        raise ToolError("That player is not one of the user's friends.")
    return {"removed": player_id}


@read_tool
def list_friend_requests(
    ctx: Context,
    box: Annotated[Literal["received", "sent"], "Those to the user, or those from the user."] = "received",
    page: Page = 1,
) -> Json:
    """List friend requests, answered ones included, newest first. `id` is the other player's."""
    mine, theirs = ("recipient", "sender") if box == "received" else ("sender", "recipient")
    sql = f"""SELECT r.id AS request_id, r.status, r.message, r.sent_at, r.answered_at, {PLAYER}
        FROM friend_requests r JOIN players p ON p.id = r.{theirs}_id
        WHERE r.{mine}_id = :me ORDER BY r.sent_at DESC, r.id"""
    return ctx.page(sql, page)


@write_tool
def send_friend_request(
    ctx: Context,
    player_id: PlayerId,
    message: Annotated[str, Field(max_length=200), OPEN, "A message to go with it."] = "",
) -> Json:
    """Ask a player to be friends. Not allowed for a friend, a banned or blocked player, or one with whom
    a request is pending in either direction."""
    reachable(ctx, player_id)
    if ctx.find("friendships", player_id=ctx.actor, friend_id=player_id):
        raise ToolError("They are friends already.")
    for sender, recipient in ((ctx.actor, player_id), (player_id, ctx.actor)):
        if ctx.find("friend_requests", sender_id=sender, recipient_id=recipient, status="pending"):
            raise ToolError("A request between the two is pending already.")
    people = {"sender_id": ctx.actor, "recipient_id": player_id}
    return {"request_id": ctx.insert("friend_requests", message=message, sent_at=ctx.now, **people)["id"]}


@write_tool
def answer_friend_request(
    ctx: Context, request_id: RequestId, answer: Annotated[Literal["accepted", "declined"], "Its new status."]
) -> Json:
    """Accept or decline a pending request to the user, for good. Accepting needs a free place on the
    friends list, and the new friend has no group or star."""
    sender = _pending(ctx, id=request_id, recipient_id=ctx.actor)["sender_id"]
    if answer == "accepted":
        for one, other in ((ctx.actor, sender), (sender, ctx.actor)):
            player = ctx.get("players", one)
            if _friends(ctx, one) >= player["friend_limit"]:
                raise ToolError(f"The friends list of {player['name']} is full.")
            ctx.insert("friendships", player_id=one, friend_id=other, since=ctx.now)
    ctx.update("friend_requests", {"status": answer, "answered_at": ctx.now}, id=request_id)
    return {"request_id": request_id, "status": answer}


@write_tool
def cancel_friend_request(ctx: Context, request_id: RequestId) -> Json:
    """Take back a pending request that the user sent."""
    ctx.delete("friend_requests", id=_pending(ctx, id=request_id, sender_id=ctx.actor)["id"])
    return {"cancelled": request_id}


@read_tool
def list_blocks(ctx: Context, page: Page = 1) -> Json:
    """List the players whom the user has blocked, with the reason, newest first."""
    sql = f"""SELECT {PLAYER}, b.reason, b.blocked_at FROM blocks b JOIN players p ON p.id = b.blocked_id
        WHERE b.player_id = :me ORDER BY b.blocked_at DESC, p.id"""
    return ctx.page(sql, page)


@write_tool
def block_player(
    ctx: Context,
    player_id: PlayerId,
    reason: Annotated[Literal["abuse", "leaving", "spam", "other"], "Why they are blocked."],
) -> Json:
    """Block a player who is not blocked yet. This also ends any friendship, declines their pending friend
    request and cancels the user's. Teams and rooms are not affected."""
    someone_else(ctx, player_id)
    if ctx.find("blocks", player_id=ctx.actor, blocked_id=player_id):
        raise ToolError("That player is blocked already.")
    _unfriend(ctx, player_id)
    declined = {"status": "declined", "answered_at": ctx.now}
    ctx.update("friend_requests", declined, sender_id=player_id, recipient_id=ctx.actor, status="pending")
    ctx.delete("friend_requests", sender_id=ctx.actor, recipient_id=player_id, status="pending")
    ctx.insert("blocks", player_id=ctx.actor, blocked_id=player_id, reason=reason, blocked_at=ctx.now)
    return {"blocked": player_id}


@write_tool
def unblock_player(ctx: Context, player_id: PlayerId) -> Json:
    """Take a player off the block list. This does not bring back a friendship."""
    if not ctx.delete("blocks", player_id=ctx.actor, blocked_id=player_id):
        raise ToolError("That player is not on the user's block list.")
    return {"unblocked": player_id}


def _friends(ctx: Context, player_id: str) -> int:
    return int(ctx.value("SELECT count(*) FROM friendships WHERE player_id = :id", id=player_id))


def _unfriend(ctx: Context, player_id: str) -> int:
    ctx.delete("friendships", player_id=player_id, friend_id=ctx.actor)
    return ctx.delete("friendships", player_id=ctx.actor, friend_id=player_id)


def _pending(ctx: Context, **where: str) -> Row:
    request = ctx.find("friend_requests", **where)
    if request is None:
        raise ToolError("No request with that id is in that box. list_friend_requests has them.")
    if request["status"] != "pending":
        raise ToolError(f"That request was already {request['status']}.")
    return request
