"""Playlists, their tracks and their collaborators."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from golddiff.world import OPEN, Context, Json, Page, Row, ToolError, read_tool, write_tool

from .common import TRACK, TRACK_JOINS, FriendId, PlaylistId, TrackId, Whose, friend, me_or_friend, playable

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80), "Its name."]
Description = Annotated[str, Field(max_length=300), OPEN, "A line about it."]
Visibility = Annotated[Literal["private", "public"], "Who can see it."]


@read_tool
def list_playlists(ctx: Context, user_id: Whose = None, page: Page = 1) -> Json:
    """List the playlists that the user owns, or those of a friend that the user can see."""
    sql = """SELECT id, name, visibility, track_count, created_at FROM playlists p
        WHERE owner_id = :whose AND (owner_id = :me OR visibility = 'public'
            OR EXISTS (SELECT 1 FROM playlist_collaborators WHERE playlist_id = p.id AND user_id = :me))
        ORDER BY name, id"""
    return ctx.page(sql, page, whose=me_or_friend(ctx, user_id))


@read_tool
def get_playlist(ctx: Context, playlist_id: PlaylistId) -> Json:
    """Get a playlist's description, collaborators and house rules. The rules are allow_explicit,
    max_duration_seconds, min_bpm and min_release_year; null means no limit. Nothing enforces them."""
    sql = """SELECT u.id, u.name, c.added_at FROM playlist_collaborators c JOIN users u ON u.id = c.user_id
        WHERE c.playlist_id = :id ORDER BY u.name, u.id"""
    return _visible(ctx, playlist_id) | {"collaborators": ctx.rows(sql, id=playlist_id)}


@read_tool
def list_playlist_tracks(ctx: Context, playlist_id: PlaylistId, page: Page = 1) -> Json:
    """List a playlist's tracks in order, with who added each and when."""
    _visible(ctx, playlist_id)
    sql = f"""SELECT {TRACK}, e.added_by, e.added_at FROM playlist_tracks e JOIN tracks t ON t.id = e.track_id
        {TRACK_JOINS} WHERE e.playlist_id = :id ORDER BY e.position"""
    return ctx.page(sql, page, id=playlist_id)


@write_tool
def create_playlist(
    ctx: Context, name: Name, visibility: Visibility = "private", description: Description = ""
) -> Json:
    """Create an empty playlist. The user's playlists must have different names."""
    _check_name_is_free(ctx, name)
    details = {"name": name, "visibility": visibility, "description": description}
    return ctx.insert("playlists", owner_id=ctx.actor, created_at=ctx.now, **details)


@write_tool
def update_playlist(
    ctx: Context,
    playlist_id: PlaylistId,
    name: Name | None = None,
    visibility: Visibility | None = None,
    description: Annotated[str | None, Field(max_length=300), "A line about it."] = None,
) -> Json:
    """Rename one of the user's playlists, or change its visibility or description. Making the pinned playlist
    private also unpins it."""
    playlist = _owned(ctx, playlist_id)
    given = {"name": name, "visibility": visibility, "description": description}
    changes = {column: value for column, value in given.items() if value is not None}
    if not changes:
        raise ToolError("Give a new name, visibility or description.")
    if name is not None:
        _check_name_is_free(ctx, name, but_for=playlist_id)
    if visibility == "private":
        _unpin(ctx, playlist_id)
    ctx.update("playlists", changes, id=playlist_id)
    return playlist | changes


@write_tool
def delete_playlist(ctx: Context, playlist_id: PlaylistId) -> Json:
    """Delete one of the user's playlists for good, with its entries and its list of collaborators."""
    _owned(ctx, playlist_id)
    _unpin(ctx, playlist_id)
    ctx.delete("playlist_tracks", playlist_id=playlist_id)
    ctx.delete("playlist_collaborators", playlist_id=playlist_id)
    ctx.delete("playlists", id=playlist_id)
    return {"deleted": playlist_id}


@write_tool
def pin_playlist(ctx: Context, playlist_id: PlaylistId) -> Json:
    """Pin one of the user's public playlists to their profile, in place of any that is pinned now."""
    if _owned(ctx, playlist_id)["visibility"] != "public":
        raise ToolError("Only a public playlist can be pinned.")
    ctx.update("users", {"pinned_playlist_id": playlist_id}, id=ctx.actor)
    return {"pinned": playlist_id}


@write_tool
def add_playlist_track(ctx: Context, playlist_id: PlaylistId, track_id: TrackId) -> Json:
    """Add a track to the end of a playlist that the user owns or collaborates on."""
    playlist = _editable(ctx, playlist_id)
    playable(ctx, track_id)
    if ctx.find("playlist_tracks", playlist_id=playlist_id, track_id=track_id):
        raise ToolError(f"That track is already in {playlist['name']!r}.")
    last = ctx.value("SELECT max(position) FROM playlist_tracks WHERE playlist_id = :id", id=playlist_id) or 0
    entry = {"playlist_id": playlist_id, "track_id": track_id, "position": last + 1}
    ctx.insert("playlist_tracks", added_by=ctx.actor, added_at=ctx.now, **entry)
    return _count_tracks(ctx, playlist, +1)


@write_tool
def remove_playlist_track(ctx: Context, playlist_id: PlaylistId, track_id: TrackId) -> Json:
    """Remove a track from a playlist that the user owns or collaborates on."""
    playlist = _editable(ctx, playlist_id)
    if not ctx.delete("playlist_tracks", playlist_id=playlist_id, track_id=track_id):
        raise ToolError(f"No track with that id is in {playlist['name']!r}.")
    return _count_tracks(ctx, playlist, -1)


@write_tool
def move_playlist_track(
    ctx: Context,
    track_id: TrackId,
    from_playlist_id: Annotated[str, "The id of the playlist that has the track."],
    to_playlist_id: Annotated[str, "The id of the playlist that is to have it."],
) -> Json:
    """Move a track from one playlist to the end of another, which must not have it yet."""
    added = add_playlist_track.function(ctx, to_playlist_id, track_id)
    remove_playlist_track.function(ctx, from_playlist_id, track_id)
    return added


@write_tool
def add_collaborator(ctx: Context, playlist_id: PlaylistId, user_id: FriendId) -> Json:
    """Let a friend add and remove tracks in one of the user's playlists."""
    _owned(ctx, playlist_id)
    if ctx.find("playlist_collaborators", playlist_id=playlist_id, user_id=friend(ctx, user_id)):
        raise ToolError("That friend is already a collaborator.")
    return ctx.insert("playlist_collaborators", playlist_id=playlist_id, user_id=user_id, added_at=ctx.now)


@write_tool
def remove_collaborator(ctx: Context, playlist_id: PlaylistId, user_id: FriendId) -> Json:
    """Remove a collaborator from one of the user's playlists. The tracks that they added stay."""
    _owned(ctx, playlist_id)
    if not ctx.delete("playlist_collaborators", playlist_id=playlist_id, user_id=user_id):
        raise ToolError("That user is not a collaborator. get_playlist lists them.")
    return {"removed": user_id}


def _may_edit(ctx: Context, playlist: Row) -> bool:
    return playlist["owner_id"] == ctx.actor or bool(
        ctx.find("playlist_collaborators", playlist_id=playlist["id"], user_id=ctx.actor)
    )


def _visible(ctx: Context, playlist_id: str) -> Row:
    playlist = ctx.get("playlists", playlist_id)
    if playlist["visibility"] != "public" and not _may_edit(ctx, playlist):
        raise ToolError("That playlist is someone else's, and private.")
    return playlist


def _editable(ctx: Context, playlist_id: str) -> Row:
    playlist = ctx.get("playlists", playlist_id)
    if not _may_edit(ctx, playlist):
        raise ToolError("The user neither owns that playlist nor collaborates on it.")
    return playlist


def _owned(ctx: Context, playlist_id: str) -> Row:
    playlist = ctx.get("playlists", playlist_id)
    if playlist["owner_id"] != ctx.actor:
        raise ToolError("Only a playlist's owner can do that.")
    return playlist


def _check_name_is_free(ctx: Context, name: str, but_for: str = "") -> None:
    sql = "SELECT id FROM playlists WHERE owner_id = :me AND lower(name) = lower(:name) AND id <> :id"
    if taken := ctx.value(sql, name=name, id=but_for):
        raise ToolError(f"The user already has a playlist with that name: {taken}.")


def _unpin(ctx: Context, playlist_id: str) -> None:
    ctx.update("users", {"pinned_playlist_id": None}, id=ctx.actor, pinned_playlist_id=playlist_id)


def _count_tracks(ctx: Context, playlist: Row, change: int) -> Json:
    count = playlist["track_count"] + change
    ctx.update("playlists", {"track_count": count}, id=playlist["id"])
    return {"playlist_id": playlist["id"], "track_count": count}
