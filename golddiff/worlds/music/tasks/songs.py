"""Where a selection of tracks starts, and the clauses that narrow one."""

from golddiff import world as w

from . import lookups as look
from . import queries as q

favourites = w.Source(
    "favourites",
    sql=q.tracks("JOIN favourites e ON e.track_id = t.id WHERE e.user_id = {me}", "e.added_at"),
    read=lambda api, v: api.items("list_favourites"),
    needs=[w.FULL_RETRIEVAL],
)
downloads = w.Source(
    "downloads",
    sql=q.tracks("JOIN downloads e ON e.track_id = t.id WHERE e.user_id = {me}", "e.added_at"),
    read=lambda api, v: api.items("list_downloads"),
    needs=[w.FULL_RETRIEVAL],
)


def _in_playlist(name: str, **values: q.Drawer) -> w.Source:
    joined = "JOIN playlist_tracks e ON e.track_id = t.id WHERE e.playlist_id = {playlist}"
    return w.Source(
        name,
        values=values,
        sql=q.tracks(joined, "e.added_at, e.added_by, e.position"),
        read=lambda api, v: look.entries(api, v.playlist),
        needs=[w.FULL_RETRIEVAL],
    )


playlist = _in_playlist("playlist", playlist=q.long_playlist)
ruled_playlist = _in_playlist("ruled_playlist", playlist=q.my_playlist(q.HAS_RULES))
# For a later stage, once an earlier part has named the playlist.
that_playlist = _in_playlist("that_playlist")

friends_favourites = w.Source(
    "friends_favourites",
    values={"friend": q.friend("(SELECT count(*) FROM favourites WHERE user_id = n.id) > 45")},
    sql=q.tracks("JOIN favourites e ON e.track_id = t.id WHERE e.user_id = {friend}"),
    read=lambda api, v: api.items("list_favourites", user_id=look.friend_id(api, v.friend)),
    needs=[w.FULL_RETRIEVAL, w.CROSS_STEP],
)


def _friends_playlist(api: w.Client, v: w.Values) -> list[w.Row]:
    theirs = look.playlist_id(api, v.theirs, user_id=look.friend_id(api, v.friend))
    return api.items("list_playlist_tracks", playlist_id=theirs)


friends_playlist = w.Source(
    "friends_playlist",
    values={
        "friend": q.friend(),
        "theirs": w.named(
            "SELECT * FROM playlists WHERE owner_id = {friend}",
            where="n.visibility = 'public' AND n.track_count > 30",
        ),
    },
    sql=q.tracks("JOIN playlist_tracks e ON e.track_id = t.id WHERE e.playlist_id = {theirs}"),
    read=_friends_playlist,
    needs=[w.FULL_RETRIEVAL, w.CROSS_STEP],
)


def _catalogue(api: w.Client, v: w.Values) -> list[w.Row]:
    albums = api.items("list_artist_albums", artist_id=look.artist_id(api, v.artist))
    return [
        track | {"kind": album["kind"]}
        for album in albums
        for track in api.call("get_album", album_id=album["id"])["tracks"]
    ]


catalogue = w.Source(
    "catalogue",
    values={
        "artist": q.artist(
            f"(SELECT count(*) FROM albums WHERE artist_id = n.id) >= 5 AND n.id NOT IN {q.MY_MUTES}"
        )
    },
    sql=q.tracks("WHERE t.artist_id = {artist}"),
    read=_catalogue,
    needs=[w.CROSS_STEP],
)

playable = w.Clause(
    "playable",
    sql="t.available",
    keeps=lambda api, t, v: look.fact(api, t, "available"),
    topic="availability",
)
withdrawn = w.Clause(
    "withdrawn", sql="NOT t.available", keeps=lambda api, t, v: not t["available"], topic="availability"
)
explicit = w.Clause("explicit", sql="t.explicit", keeps=lambda api, t, v: t["explicit"], topic="lyrics")
clean = w.Clause("clean", sql="NOT t.explicit", keeps=lambda api, t, v: not t["explicit"], topic="lyrics")
long = w.Clause(
    "long",
    values={"length": q.length},
    sql="t.duration_seconds [[> ~ >=]] {length}",
    keeps=lambda api, t, v: t["duration_seconds"] > v.length,
    needs=[w.BOUNDARY],
    topic="length",
)
short = w.Clause(
    "short",
    values={"length": q.length},
    sql="t.duration_seconds [[<= ~ <]] {length}",
    keeps=lambda api, t, v: t["duration_seconds"] <= v.length,
    needs=[w.BOUNDARY],
    topic="length",
)
fast = w.Clause(
    "fast",
    values={"bpm": w.boundary("t.bpm", step=5, least=110)},
    sql="t.bpm [[>= ~ >]] {bpm}",
    keeps=lambda api, t, v: look.fact(api, t, "bpm") >= v.bpm,
    needs=[w.BOUNDARY, w.CROSS_STEP],
    costly=True,
    topic="tempo",
)
slow = w.Clause(
    "slow",
    values={"bpm": w.boundary("CASE WHEN t.bpm < 135 THEN t.bpm END", step=5)},
    sql="t.bpm [[< ~ <=]] {bpm}",
    keeps=lambda api, t, v: look.fact(api, t, "bpm") < v.bpm,
    needs=[w.BOUNDARY, w.CROSS_STEP],
    costly=True,
    topic="tempo",
)
old = w.Clause(
    "old",
    values={"year": w.boundary("t.year")},
    sql="t.year [[< ~ <=]] {year}",
    keeps=lambda api, t, v: look.year(api, t) < v.year,
    needs=[w.BOUNDARY],
    topic="age",
)
recent = w.Clause(
    "recent",
    values={"year": w.boundary("t.year")},
    sql="t.year [[>= ~ >]] {year}",
    keeps=lambda api, t, v: look.year(api, t) >= v.year,
    needs=[w.BOUNDARY],
    topic="age",
)
_MAIN_GENRE = "(SELECT m.name FROM genres g JOIN genres m ON m.id = g.parent_id WHERE g.id = t.genre_id)"
in_genre = w.Clause(
    "in_genre",
    values={"genre": w.pick(f"SELECT {_MAIN_GENRE} FROM {{rows}} t")},
    sql=f"{_MAIN_GENRE} = {{genre}}",
    keeps=lambda api, t, v: look.main_genre(api, t) == v.genre,
    needs=[w.CROSS_STEP],
    topic="genre",
)
not_live = w.Clause(
    "not_live",
    sql="(SELECT kind FROM albums WHERE id = t.album_id) <> 'live'",
    keeps=lambda api, t, v: (
        (t if "kind" in t else api.call("get_album", album_id=t["album_id"]))["kind"] != "live"
    ),
    costly=True,
    needs=[w.CROSS_STEP],
)
_COUNTRY = "(SELECT country FROM artists WHERE id = t.artist_id)"
from_country = w.Clause(
    "from_country",
    values={"country": w.pick(f"SELECT {_COUNTRY} FROM {{rows}} t")},
    sql=f"{_COUNTRY} = {{country}}",
    keeps=lambda api, t, v: api.call("get_artist", artist_id=t["artist_id"])["country"] == v.country,
    costly=True,
    needs=[w.CROSS_STEP],
)
added_long_ago = w.Clause(
    "added_long_ago",
    values={"day": w.boundary_day("t.added_at")},
    sql="substr(CAST(t.added_at AS TEXT), 1, 10) [[< ~ <=]] {day}",
    keeps=lambda api, t, v: t["added_at"][:10] < v.day,
    needs=[w.BOUNDARY],
    topic="age",
)
added_by_others = w.Clause(
    "added_by_others",
    sql="t.added_by <> {me}",
    keeps=lambda api, t, v: (
        t["added_by"] != api.call("get_playlist", playlist_id=look.playlist_id(api, v.playlist))["owner_id"]
    ),
)

_OBEYS = """EXISTS (SELECT 1 FROM playlists r WHERE r.id = {playlist}
  AND (r.allow_explicit OR NOT t.explicit)
  AND t.duration_seconds <= coalesce(r.max_duration_seconds, t.duration_seconds)
  AND t.bpm >= coalesce(r.min_bpm, 0) AND t.year >= coalesce(r.min_release_year, 0))"""
breaks_rules = w.Clause(
    "breaks_rules",
    sql=f"NOT {_OBEYS}",
    keeps=lambda api, t, v: not look.obeys_rules(api, t, look.playlist_id(api, v.playlist)),
    costly=True,
    needs=[w.RULE_IN_DATA, w.CROSS_STEP],
)


def _fits(name: str, **values: q.Drawer) -> w.Clause:
    return w.Clause(
        name,
        values=values,
        sql=_OBEYS,
        keeps=lambda api, t, v: look.obeys_rules(api, t, look.playlist_id(api, v.playlist)),
        costly=True,
        needs=[w.RULE_IN_DATA, w.UNGUARDED, w.CROSS_STEP],
    )


fits_rules = _fits("fits_rules", playlist=q.my_playlist(q.HAS_RULES))
fits_those_rules = _fits("fits_those_rules")
