"""Pieces of privileged SQL, and the ways of drawing values, that several parts share."""

from collections.abc import Callable
from typing import Any

from golddiff import world as w

YEAR = "CAST(substr(CAST(al.released_on AS TEXT), 1, 4) AS INTEGER)"
IN_PERIOD = "p.user_id = {me} AND p.played_at >= {period.start} AND p.played_at < {period.end}"
MY_FAVOURITES = "(SELECT track_id FROM favourites WHERE user_id = {me})"
MY_DOWNLOADS = "(SELECT track_id FROM downloads WHERE user_id = {me})"
MY_FOLLOWS = "(SELECT artist_id FROM artist_follows WHERE user_id = {me})"
MY_MUTES = "(SELECT artist_id FROM muted_artists WHERE user_id = {me})"
MY_PLAYLISTS = "(SELECT id FROM playlists WHERE owner_id = {me})"
MY_STARS = "(SELECT stars FROM ratings WHERE user_id = {me} AND track_id = t.id)"
TARGETS = "(SELECT id FROM targets)"
FREE_STORAGE = """CAST((SELECT storage_limit_mb FROM users WHERE id = {me}) - coalesce((
    SELECT sum(s.size_mb) FROM downloads d JOIN tracks s ON s.id = d.track_id WHERE d.user_id = {me}), 0) AS BIGINT)"""
RECOUNT = """UPDATE playlists SET track_count = (SELECT count(*) FROM playlist_tracks WHERE playlist_id = playlists.id)
WHERE owner_id = {me};"""

# A request that would add one of these does not say whether to skip it or to use its replacement.
WITHDRAWN = {"a track that has been taken down": "SELECT id FROM {rows} WHERE NOT available"}

HAS_RULES = "(NOT n.allow_explicit OR coalesce(n.max_duration_seconds, n.min_bpm, n.min_release_year) > 0)"
NO_RULES = "n.allow_explicit AND coalesce(n.max_duration_seconds, n.min_bpm, n.min_release_year) IS NULL"
NO_GENRE = "NOT EXISTS (SELECT 1 FROM genres WHERE instr(n.description, name) > 0)"

Drawer = Callable[[w.Draw], Any]


def tracks(rest: str, extra: str = "") -> str:
    """Tracks `t` with their release year, narrowed by `rest`."""
    columns = ", ".join(filter(None, ["t.*", f"{YEAR} AS year", extra]))
    return f"SELECT {columns}\nFROM tracks t JOIN albums al ON al.id = t.album_id\n{rest}"


def plays(of: str, only: str = "TRUE") -> str:
    """How many of the user's plays in the period match."""
    return f"(SELECT count(*) FROM plays p JOIN tracks s ON s.id = p.track_id\n  WHERE {of} AND {IN_PERIOD} AND {only})"


FULL_PLAYS = plays("p.track_id = t.id", "[[p.completed ~ TRUE]]")


def appended(pairs: str) -> str:
    """Add each (playlist_id, track_id) of a query to the end of that playlist, unless it is there."""
    return f"""INSERT INTO playlist_tracks (playlist_id, track_id, position, added_by, added_at)
SELECT n.playlist_id, n.track_id,
  (SELECT coalesce(max(position), 0) FROM playlist_tracks WHERE playlist_id = n.playlist_id)
    + row_number() OVER (PARTITION BY n.playlist_id ORDER BY n.track_id), {{me}}, {{now}}
FROM (
  {pairs}
  EXCEPT SELECT playlist_id, track_id FROM playlist_tracks
) n;
{RECOUNT}"""


def kept(table: str, track_ids: str = TARGETS) -> str:
    """Add tracks to the user's favourites or downloads, unless they are there."""
    return f"""INSERT INTO {table} (user_id, track_id, added_at)
SELECT {{me}}, id, {{now}} FROM tracks
WHERE id IN {track_ids} AND id NOT IN (SELECT track_id FROM {table} WHERE user_id = {{me}});"""


def dropped(table: str) -> str:
    return f"DELETE FROM {table} WHERE user_id = {{me}} AND track_id IN {TARGETS};"


def my_playlist(where: str) -> Drawer:
    """One of the user's playlists `n` that the request has not named yet."""
    drawer = w.named("SELECT * FROM playlists WHERE owner_id = {me}", where=where)

    def draw_value(draw: w.Draw) -> w.Stated:
        taken = {value.key for value in draw.values.values() if isinstance(value, w.Stated)}
        drawn: list[w.Stated] = [drawer(draw), drawer(draw)]
        return draw.choice([value for value in drawn if value.key not in taken])

    return draw_value


def friend(where: str = "TRUE") -> Drawer:
    friends = """SELECT u.id, u.name, u.city AS detail FROM friendships f JOIN users u ON u.id = f.friend_id
        WHERE f.user_id = {me}"""
    return w.named(friends, where=where, detail="friend_in")


def artist(where: str) -> Drawer:
    return w.named("SELECT id, name, country AS detail FROM artists", where=where, detail="artist_from")


def length(draw: w.Draw) -> w.Stated:
    seconds = w.boundary("t.duration_seconds", step=30)(draw)
    return w.Stated(seconds, draw.phrase("and_a_half" if seconds % 60 else "minutes", minutes=seconds // 60))


def number(*options: int) -> Drawer:
    return lambda draw: draw.choice(options)


long_playlist = my_playlist("n.track_count >= 30")
# A solver could fairly think that a destination's rules or description bind it.
plain_playlist = my_playlist(f"{NO_RULES} AND {NO_GENRE}")
one_month = w.month(back=(1, 1, 2, 3))
lately = w.month(back=(1, 1, 2), until_now=True)
