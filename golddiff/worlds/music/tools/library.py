"""The user's own library: favourites, downloads, ratings, albums, artists and history."""

from typing import Annotated

from pydantic import Field

from golddiff.world import Context, Day, Json, Page, ToolError, read_tool, write_tool

from .common import ALBUM, TRACK, TRACK_JOINS, AlbumId, ArtistId, TrackId, Whose, me_or_friend, playable


@read_tool
def get_profile(ctx: Context) -> Json:
    """Get the user's profile, with their pinned playlist and how much download storage they have used."""
    return ctx.get("users", ctx.actor) | {"storage_used_mb": _storage_used(ctx)}


@read_tool
def list_favourites(ctx: Context, user_id: Whose = None, page: Page = 1) -> Json:
    """List the user's favourite tracks, or a friend's, newest first."""
    sql = f"""SELECT {TRACK}, f.added_at FROM favourites f JOIN tracks t ON t.id = f.track_id {TRACK_JOINS}
        WHERE f.user_id = :whose ORDER BY f.added_at DESC, t.id"""
    return ctx.page(sql, page, whose=me_or_friend(ctx, user_id))


@write_tool
def add_favourite(ctx: Context, track_id: TrackId) -> Json:
    """Add a track to the user's favourites."""
    playable(ctx, track_id)
    return _keep(ctx, "favourites", track_id=track_id)


@write_tool
def remove_favourite(ctx: Context, track_id: TrackId) -> Json:
    """Remove a track from the user's favourites."""
    return _drop(ctx, "favourites", track_id=track_id)


@read_tool
def list_downloads(ctx: Context, page: Page = 1) -> Json:
    """List the tracks downloaded for offline listening, newest first, with their sizes."""
    sql = f"""SELECT {TRACK}, t.size_mb, d.added_at FROM downloads d JOIN tracks t ON t.id = d.track_id
        {TRACK_JOINS} WHERE d.user_id = :me ORDER BY d.added_at DESC, t.id"""
    return ctx.page(sql, page)


@write_tool
def download_track(ctx: Context, track_id: TrackId) -> Json:
    """Download a track for offline listening. It must fit in the user's free storage."""
    size = playable(ctx, track_id)["size_mb"]
    result = _keep(ctx, "downloads", track_id=track_id)
    free = ctx.get("users", ctx.actor)["storage_limit_mb"] - _storage_used(ctx)
    if free < 0:
        raise ToolError(f"That track takes {size} MB, and only {free + size} MB is free.")
    return result


@write_tool
def remove_download(ctx: Context, track_id: TrackId) -> Json:
    """Delete a track's download. The track stays in favourites and playlists."""
    return _drop(ctx, "downloads", track_id=track_id)


@read_tool
def list_ratings(ctx: Context, page: Page = 1) -> Json:
    """List the tracks that the user has rated, with their stars."""
    sql = """SELECT r.track_id, t.title, r.stars FROM ratings r JOIN tracks t ON t.id = r.track_id
        WHERE r.user_id = :me ORDER BY t.title, t.id"""
    return ctx.page(sql, page, 50)


@write_tool
def rate_track(
    ctx: Context, track_id: TrackId, stars: Annotated[int, Field(ge=0, le=5), "1 to 5, or 0 to clear it."]
) -> Json:
    """Set the user's rating of a track, replacing any earlier one."""
    ctx.get("tracks", track_id)
    ctx.delete("ratings", user_id=ctx.actor, track_id=track_id)
    if stars:
        ctx.insert("ratings", user_id=ctx.actor, track_id=track_id, stars=stars)
    return {"track_id": track_id, "stars": stars}


@read_tool
def list_saved_albums(ctx: Context, page: Page = 1) -> Json:
    """List the releases that the user has saved, most recently saved first."""
    sql = f"""SELECT {ALBUM}, s.added_at FROM saved_albums s JOIN albums al ON al.id = s.album_id
        JOIN artists ar ON ar.id = al.artist_id WHERE s.user_id = :me ORDER BY s.added_at DESC, al.id"""
    return ctx.page(sql, page)


@write_tool
def save_album(ctx: Context, album_id: AlbumId) -> Json:
    """Add a release to the user's saved albums."""
    ctx.get("albums", album_id)
    return _keep(ctx, "saved_albums", album_id=album_id)


@write_tool
def unsave_album(ctx: Context, album_id: AlbumId) -> Json:
    """Remove a release from the user's saved albums."""
    return _drop(ctx, "saved_albums", album_id=album_id)


@read_tool
def list_followed_artists(ctx: Context, user_id: Whose = None, page: Page = 1) -> Json:
    """List the artists that the user follows, or that a friend does, newest first."""
    sql = """SELECT a.id, a.name, f.followed_at, f.release_alerts FROM artist_follows f
        JOIN artists a ON a.id = f.artist_id WHERE f.user_id = :whose ORDER BY f.followed_at DESC, a.id"""
    return ctx.page(sql, page, whose=me_or_friend(ctx, user_id))


@write_tool
def follow_artist(ctx: Context, artist_id: ArtistId) -> Json:
    """Follow an artist. Release alerts start off. A muted artist cannot be followed."""
    ctx.get("artists", artist_id)
    if ctx.find("muted_artists", user_id=ctx.actor, artist_id=artist_id):
        raise ToolError("The user has muted that artist, so cannot follow them.")
    if ctx.find("artist_follows", user_id=ctx.actor, artist_id=artist_id):
        raise ToolError("The user already follows that artist.")
    ctx.insert(
        "artist_follows", user_id=ctx.actor, artist_id=artist_id, followed_at=ctx.now, release_alerts=False
    )
    return _count_followers(ctx, artist_id, +1)


@write_tool
def unfollow_artist(ctx: Context, artist_id: ArtistId) -> Json:
    """Stop following an artist."""
    if not ctx.delete("artist_follows", user_id=ctx.actor, artist_id=artist_id):
        raise ToolError("The user does not follow an artist with that id.")
    return _count_followers(ctx, artist_id, -1)


@write_tool
def set_release_alerts(
    ctx: Context, artist_id: ArtistId, enabled: Annotated[bool, "True for on, false for off."]
) -> Json:
    """Turn new-release alerts on or off for an artist that the user follows."""
    if not ctx.update("artist_follows", {"release_alerts": enabled}, user_id=ctx.actor, artist_id=artist_id):
        raise ToolError("The user does not follow an artist with that id. Alerts need a follow.")
    return {"artist_id": artist_id, "release_alerts": enabled}


@read_tool
def list_muted_artists(ctx: Context, page: Page = 1) -> Json:
    """List the artists that the user has muted."""
    sql = """SELECT a.id, a.name, m.muted_at FROM muted_artists m JOIN artists a ON a.id = m.artist_id
        WHERE m.user_id = :me ORDER BY m.muted_at DESC, a.id"""
    return ctx.page(sql, page)


@write_tool
def mute_artist(ctx: Context, artist_id: ArtistId) -> Json:
    """Keep an artist out of radio and suggestions. An artist that the user follows cannot be muted."""
    ctx.get("artists", artist_id)
    if ctx.find("artist_follows", user_id=ctx.actor, artist_id=artist_id):
        raise ToolError("The user follows that artist, so cannot mute them.")
    if ctx.find("muted_artists", user_id=ctx.actor, artist_id=artist_id):
        raise ToolError("That artist is muted already.")
    ctx.insert("muted_artists", user_id=ctx.actor, artist_id=artist_id, muted_at=ctx.now)
    return {"muted": artist_id}


@write_tool
def unmute_artist(ctx: Context, artist_id: ArtistId) -> Json:
    """Unmute an artist."""
    return _drop(ctx, "muted_artists", artist_id=artist_id)


@read_tool
def list_history(
    ctx: Context,
    first_day: Annotated[Day | None, "The earliest day to include, as YYYY-MM-DD."] = None,
    last_day: Annotated[Day | None, "The latest day to include, as YYYY-MM-DD."] = None,
    page: Page = 1,
) -> Json:
    """List the user's plays, newest first. A play is completed if the track ran to its end, and otherwise
    was skipped."""
    if first_day and last_day and first_day > last_day:
        raise ToolError("first_day is after last_day.")
    sql = """SELECT p.id, p.played_at, p.track_id, t.title, t.artist_id, a.name AS artist, t.album_id, p.device,
            p.completed
        FROM plays p JOIN tracks t ON t.id = p.track_id JOIN artists a ON a.id = t.artist_id
        WHERE p.user_id = :me AND p.played_at BETWEEN :first AND :last ORDER BY p.played_at DESC, p.id"""
    return ctx.page(
        sql, page, 50, first=first_day or "0001-01-01", last=f"{last_day or '9999-12-31'} 23:59:59"
    )


@write_tool
def delete_play(ctx: Context, play_id: Annotated[str, "A play's id, from list_history."]) -> Json:
    """Erase one play from the user's listening history."""
    return _drop(ctx, "plays", id=play_id)


def _keep(ctx: Context, table: str, **item: str) -> Json:
    if ctx.find(table, user_id=ctx.actor, **item):
        raise ToolError(f"That is already among the user's {table.replace('_', ' ')}.")
    ctx.insert(table, user_id=ctx.actor, added_at=ctx.now, **item)
    return {"added": next(iter(item.values()))}


def _drop(ctx: Context, table: str, **item: str) -> Json:
    if not ctx.delete(table, user_id=ctx.actor, **item):
        raise ToolError(f"That id is not among the user's {table.replace('_', ' ')}.")
    return {"removed": next(iter(item.values()))}


def _storage_used(ctx: Context) -> int:
    sql = "SELECT sum(t.size_mb) FROM downloads d JOIN tracks t ON t.id = d.track_id WHERE d.user_id = :me"
    return ctx.value(sql) or 0


def _count_followers(ctx: Context, artist_id: str, change: int) -> Json:
    count = ctx.get("artists", artist_id)["follower_count"] + change
    ctx.update("artists", {"follower_count": count}, id=artist_id)
    return {"artist_id": artist_id, "following": change > 0}
