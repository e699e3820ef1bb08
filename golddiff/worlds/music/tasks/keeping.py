"""Actions on tracks in the user's library: favourites, downloads and ratings, and all lists at once."""

from collections.abc import Iterable

from golddiff import world as w

from . import lookups as look
from . import queries as q
from .filing import add_missing


def _keep(api: w.Client, track_ids: Iterable[str], listing: str, tool: str) -> None:
    have = look.ids(api.items(listing))
    for track_id in track_ids:
        if track_id not in have:
            api.call(tool, track_id=track_id)


def _drop(api: w.Client, tracks: list[w.Row], listing: str, tool: str) -> None:
    have = look.ids(api.items(listing))
    for track in tracks:
        if track["id"] in have:
            api.call(tool, track_id=track["id"])
    api.forget(listing, "get_profile")


favourite = w.Action(
    "favourite",
    sql=q.kept("favourites"),
    do=lambda api, tracks, v: _keep(api, [t["id"] for t in tracks], "list_favourites", "add_favourite"),
    doubts=q.WITHDRAWN,
)
unfavourite = w.Action(
    "unfavourite",
    sql=q.dropped("favourites"),
    do=lambda api, tracks, v: _drop(api, tracks, "list_favourites", "remove_favourite"),
)
download = w.Action(
    "download",
    sql=q.kept("downloads"),
    do=lambda api, tracks, v: _keep(api, [t["id"] for t in tracks], "list_downloads", "download_track"),
    doubts=q.WITHDRAWN
    | {
        "they do not all fit": f"""SELECT 1 WHERE {q.FREE_STORAGE}
            < (SELECT sum(size_mb) FROM {{rows}} WHERE id NOT IN {q.MY_DOWNLOADS})"""
    },
)
undownload = w.Action(
    "undownload",
    sql=q.dropped("downloads"),
    do=lambda api, tracks, v: _drop(api, tracks, "list_downloads", "remove_download"),
    topic="offline",
)


def _rate(api: w.Client, ratings: dict[str, int]) -> None:
    before = look.stars(api)
    for track_id, stars in ratings.items():
        if before.get(track_id) != stars:
            api.call("rate_track", track_id=track_id, stars=stars)
    api.forget("list_ratings")


def _rated(stars: str) -> str:
    return f"{q.dropped('ratings')}\nINSERT INTO ratings SELECT {{me}}, t.id, {stars} FROM targets t;"


def _rate_as(name: str, *options: int) -> w.Action:
    return w.Action(
        name,
        values={"score": q.number(*options)},
        sql=_rated("{score}"),
        do=lambda api, tracks, v: _rate(api, {track["id"]: v.score for track in tracks}),
    )


rate_up = _rate_as("rate_up", 4, 5)
rate_down = _rate_as("rate_down", 2)


def _rate_by_plays(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    counts = look.play_counts(api, v.period, completed=True)
    _rate(api, {track["id"]: min(5, counts[track["id"]]) for track in tracks})


rate_by_plays = w.Action(
    "rate_by_plays",
    sql=_rated(f"CASE WHEN {q.FULL_PLAYS} > 5 THEN 5 ELSE {q.FULL_PLAYS} END"),
    do=_rate_by_plays,
    needs=[w.COMPUTED_VALUE, w.AGGREGATION],
)

_EVERYWHERE = f"""{q.dropped("favourites")}
{q.dropped("downloads")}
DELETE FROM playlist_tracks WHERE playlist_id IN {q.MY_PLAYLISTS} AND track_id IN {q.TARGETS};
{q.RECOUNT}"""


def _purge(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    listed = look.contents(api)
    _drop(api, tracks, "list_favourites", "remove_favourite")
    _drop(api, tracks, "list_downloads", "remove_download")
    for playlist_id, track_ids in listed.items():
        for track in tracks:
            if track["id"] in track_ids:
                api.call("remove_playlist_track", playlist_id=playlist_id, track_id=track["id"])


purge = w.Action("purge", sql=_EVERYWHERE, do=_purge, needs=[w.CASCADE, w.THREE_TABLES])

replaceable = w.Clause(
    "replaceable",
    sql="t.replacement_id IS NOT NULL",
    keeps=lambda api, t, v: not t["available"] and look.fact(api, t, "replacement_id"),
    costly=True,
    needs=[w.CROSS_STEP],
    topic="availability",
)


def _replacements(api: w.Client, tracks: list[w.Row]) -> dict[str, str]:
    found = {track["id"]: look.fact(api, track, "replacement_id") for track in tracks}
    return {old: new for old, new in found.items() if new}


def _replace_everywhere(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    new = _replacements(api, tracks)
    listed, downloaded, stars = look.contents(api), look.ids(api.items("list_downloads")), look.stars(api)
    _keep(api, new.values(), "list_favourites", "add_favourite")
    _keep(api, [new[old] for old in new if old in downloaded], "list_downloads", "download_track")
    add_missing(api, [(place, new[old]) for place, held in listed.items() for old in new if old in held])
    _rate(api, {new[old]: stars[old] for old in new if old in stars and new[old] not in stars})
    _purge(api, tracks, v)


_NEW_VERSIONS = "SELECT replacement_id FROM targets"
_NEW_ENTRIES = f"""SELECT e.playlist_id, t.replacement_id AS track_id
  FROM targets t JOIN playlist_tracks e ON e.track_id = t.id
  WHERE t.replacement_id IS NOT NULL AND e.playlist_id IN {q.MY_PLAYLISTS}"""
replace_everywhere = w.Action(
    "replace_everywhere",
    sql=f"""{q.kept("favourites", f"({_NEW_VERSIONS})")}
{q.kept("downloads", f"({_NEW_VERSIONS} WHERE id IN {q.MY_DOWNLOADS})")}
{q.appended(_NEW_ENTRIES)}
INSERT INTO ratings SELECT {{me}}, t.replacement_id, r.stars FROM targets t JOIN ratings r ON r.track_id = t.id
WHERE r.user_id = {{me}} AND t.replacement_id NOT IN (SELECT track_id FROM ratings WHERE user_id = {{me}});
{_EVERYWHERE}""",
    do=_replace_everywhere,
    needs=[w.CASCADE, w.THREE_TABLES, w.COMPUTED_VALUE],
)


def _replace_in_playlist(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    playlist_id = look.playlist_id(api, v.playlist)
    add_missing(api, [(playlist_id, new) for new in _replacements(api, tracks).values()])
    for track in tracks:
        api.call("remove_playlist_track", playlist_id=playlist_id, track_id=track["id"])


_STAND_INS = """SELECT {playlist} AS playlist_id, replacement_id AS track_id FROM targets
  WHERE replacement_id IS NOT NULL"""
replace_in_playlist = w.Action(
    "replace_in_playlist",
    sql=f"""DELETE FROM playlist_tracks WHERE playlist_id = {{playlist}} AND track_id IN {q.TARGETS};
{q.appended(_STAND_INS)}""",
    do=_replace_in_playlist,
    needs=[w.CROSS_STEP, w.CASCADE],
)
