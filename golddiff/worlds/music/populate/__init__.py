"""The catalogue, its listeners, and a pass that makes counters and times agree with the rows."""

from .catalogue import *  # noqa: F403
from .listeners import *  # noqa: F403
from .sharing import *  # noqa: F403

REPAIR = """
    UPDATE albums SET track_count = (SELECT count(*) FROM tracks WHERE album_id = albums.id);
    UPDATE playlists SET track_count = (SELECT count(*) FROM playlist_tracks WHERE playlist_id = playlists.id);
    UPDATE artists SET follower_count = (SELECT count(*) FROM artist_follows WHERE artist_id = artists.id);

    -- The limit was filled as the room left over.
    UPDATE users SET storage_limit_mb = (storage_limit_mb + coalesce((
        SELECT sum(t.size_mb) FROM downloads d JOIN tracks t ON t.id = d.track_id WHERE d.user_id = users.id
    ), 0)) / 50 * 50;

    UPDATE playlist_tracks SET position = ordered.place FROM (
        SELECT playlist_id, track_id, row_number() OVER (PARTITION BY playlist_id ORDER BY added_at, track_id) AS place
        FROM playlist_tracks
    ) ordered WHERE ordered.playlist_id = playlist_tracks.playlist_id AND ordered.track_id = playlist_tracks.track_id;
"""
