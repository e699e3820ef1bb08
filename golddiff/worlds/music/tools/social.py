"""Friends, and the tracks that they recommend to each other."""

from typing import Annotated, Literal

from pydantic import Field

from golddiff.world import OPEN, Context, Json, Page, ToolError, read_tool, write_tool

from .common import TRACK, TRACK_JOINS, FriendId, TrackId, friend, playable


@read_tool
def list_friends(ctx: Context, page: Page = 1) -> Json:
    """List the user's friends. Different friends can share a name."""
    sql = """SELECT u.id, u.name, u.city, f.since FROM friendships f JOIN users u ON u.id = f.friend_id
        WHERE f.user_id = :me ORDER BY u.name, u.id"""
    return ctx.page(sql, page)


@read_tool
def list_recommendations(
    ctx: Context,
    box: Annotated[
        Literal["inbox", "sent"], "Those that the user received, or those that they sent."
    ] = "inbox",
    page: Page = 1,
) -> Json:
    """List recommended tracks, newest first. A recommendation is new until it is accepted or dismissed."""
    mine, theirs = ("recipient", "sender") if box == "inbox" else ("sender", "recipient")
    sql = f"""SELECT r.id AS recommendation_id, r.{theirs}_id, u.name AS {theirs}, r.sent_at, r.status, r.note,
            {TRACK}
        FROM recommendations r JOIN users u ON u.id = r.{theirs}_id JOIN tracks t ON t.id = r.track_id
        {TRACK_JOINS} WHERE r.{mine}_id = :me ORDER BY r.sent_at DESC, r.id"""
    return ctx.page(sql, page)


@write_tool
def recommend_track(
    ctx: Context,
    user_id: FriendId,
    track_id: TrackId,
    note: Annotated[str, Field(max_length=300), OPEN, "A message to go with it."] = "",
) -> Json:
    """Recommend a track to a friend. Each call sends one, and it cannot be taken back."""
    playable(ctx, track_id)
    people = {"sender_id": ctx.actor, "recipient_id": friend(ctx, user_id)}
    sent = ctx.insert("recommendations", track_id=track_id, note=note, sent_at=ctx.now, **people)
    return {"recommendation_id": sent["id"]}


@write_tool
def answer_recommendation(
    ctx: Context,
    recommendation_id: Annotated[str, "A recommendation's id, which starts with rc_."],
    answer: Annotated[Literal["accepted", "dismissed"], "Its new status."],
) -> Json:
    """Accept or dismiss a new recommendation in the user's inbox. This only sets its status, and is final."""
    recommendation = ctx.find("recommendations", id=recommendation_id, recipient_id=ctx.actor)
    if recommendation is None:
        raise ToolError("No recommendation with that id is in the user's inbox.")
    if recommendation["status"] != "new":
        raise ToolError(f"That recommendation was already {recommendation['status']}.")
    ctx.update("recommendations", {"status": answer}, id=recommendation_id)
    return {"recommendation_id": recommendation_id, "status": answer}
