"""Search and look up the catalogue."""

from typing import Annotated

from pydantic import Field

from golddiff.world import Context, Json, Page, read_tool

from .common import ALBUM, TRACK, TRACK_JOINS, AlbumId, ArtistId, TrackId

Query = Annotated[str, Field(min_length=1, max_length=200), "Text to look for. Case is ignored."]


@read_tool
def search_tracks(ctx: Context, query: Query, page: Page = 1) -> Json:
    """Find tracks whose title contains the text, most streamed first."""
    sql = f"""SELECT {TRACK} FROM tracks t {TRACK_JOINS}
        WHERE instr(lower(t.title), lower(:query)) ORDER BY t.stream_count DESC, t.id"""
    return ctx.page(sql, page, query=query.strip())


@read_tool
def search_artists(ctx: Context, query: Query, page: Page = 1) -> Json:
    """Find artists whose name contains the text. Different artists can share a name."""
    sql = "SELECT id, name, country FROM artists WHERE instr(lower(name), lower(:query)) ORDER BY name, id"
    return ctx.page(sql, page, query=query.strip())


@read_tool
def search_albums(ctx: Context, query: Query, page: Page = 1) -> Json:
    """Find releases whose title contains the text."""
    sql = f"""SELECT {ALBUM} FROM albums al JOIN artists ar ON ar.id = al.artist_id
        WHERE instr(lower(al.title), lower(:query)) ORDER BY al.title, al.id"""
    return ctx.page(sql, page, query=query.strip())


@read_tool
def list_genres(ctx: Context) -> Json:
    """List every genre. A sub-genre names its parent, and every track has one sub-genre."""
    sql = """SELECT g.name, parent.name AS parent FROM genres g
        LEFT JOIN genres parent ON parent.id = g.parent_id ORDER BY coalesce(parent.name, g.name), 2, 1"""
    return {"items": ctx.rows(sql)}


@read_tool
def get_track(ctx: Context, track_id: TrackId) -> Json:
    """Get a track, with what lists leave out: its tempo, download size and stream count, and the track that
    replaces it if it has been taken down (available is false) and re-released."""
    ctx.get("tracks", track_id)
    sql = f"""SELECT {TRACK}, t.bpm, t.size_mb, t.stream_count, t.replacement_id
        FROM tracks t {TRACK_JOINS} WHERE t.id = :id"""
    return ctx.rows(sql, id=track_id)[0]


@read_tool
def get_album(ctx: Context, album_id: AlbumId) -> Json:
    """Get a release, with its record label and all its tracks, their tempos and their stream counts."""
    ctx.get("albums", album_id)
    album = (
        f"SELECT {ALBUM}, al.label FROM albums al JOIN artists ar ON ar.id = al.artist_id WHERE al.id = :id"
    )
    tracks = f"""SELECT t.track_number, {TRACK}, t.bpm, t.stream_count FROM tracks t {TRACK_JOINS}
        WHERE t.album_id = :id ORDER BY t.track_number"""
    return ctx.rows(album, id=album_id)[0] | {"tracks": ctx.rows(tracks, id=album_id)}


@read_tool
def get_artist(ctx: Context, artist_id: ArtistId) -> Json:
    """Get an artist's country, main genre, debut year and followers, and whether they are still active."""
    ctx.get("artists", artist_id)
    sql = """SELECT a.id, a.name, a.country, g.name AS genre, a.debut_year, a.active, a.follower_count
        FROM artists a JOIN genres g ON g.id = a.genre_id WHERE a.id = :id"""
    return ctx.rows(sql, id=artist_id)[0]


@read_tool
def list_artist_albums(ctx: Context, artist_id: ArtistId, page: Page = 1) -> Json:
    """List an artist's releases, newest first. Each is of one kind: studio, live, ep or reissue."""
    ctx.get("artists", artist_id)
    sql = f"""SELECT {ALBUM} FROM albums al JOIN artists ar ON ar.id = al.artist_id
        WHERE al.artist_id = :id ORDER BY al.released_on DESC, al.id"""
    return ctx.page(sql, page, id=artist_id)
