"""Parameters, queries and rules that several tools share."""

from typing import Annotated

from golddiff.world import Context, Row, ToolError

TrackId = Annotated[str, "A track's id, which starts with tr_."]
ArtistId = Annotated[str, "An artist's id, which starts with ar_."]
AlbumId = Annotated[str, "An album's id, which starts with al_."]
PlaylistId = Annotated[str, "A playlist's id, which starts with pl_."]
FriendId = Annotated[str, "A friend's user id, from list_friends."]
Whose = Annotated[str | None, "A friend's user id, to see theirs. Leave it out for the user's own."]

# How every list shows a track `t`.
TRACK = """t.id, t.title, t.artist_id, ar.name AS artist, t.album_id, al.title AS album, al.released_on,
    g.name AS genre, t.duration_seconds, t.explicit, t.available"""
TRACK_JOINS = """JOIN artists ar ON ar.id = t.artist_id JOIN albums al ON al.id = t.album_id
    JOIN genres g ON g.id = t.genre_id"""

ALBUM = "al.id, al.title, al.artist_id, ar.name AS artist, al.kind, al.released_on, al.track_count"


def playable(ctx: Context, track_id: str) -> Row:
    track = ctx.get("tracks", track_id)
    if not track["available"]:
        raise ToolError(f"{track['title']!r} has been taken down. get_track shows any replacement.")
    return track


def friend(ctx: Context, user_id: str) -> str:
    if not ctx.find("friendships", user_id=ctx.actor, friend_id=user_id):
        raise ToolError("That is not the id of one of the user's friends. list_friends has them.")
    return user_id


def me_or_friend(ctx: Context, user_id: str | None) -> str:
    return ctx.actor if user_id in (None, ctx.actor) else friend(ctx, str(user_id))
