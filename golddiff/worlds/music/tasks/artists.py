"""Selections of artists and of their releases, and the actions on them."""

from collections import Counter

from golddiff import world as w

from . import lookups as look
from . import queries as q

_FOLLOWS = """SELECT a.*, f.release_alerts FROM artists a JOIN artist_follows f ON f.artist_id = a.id
WHERE f.user_id = """
followed = w.Source(
    "followed",
    sql=_FOLLOWS + "{me}",
    read=lambda api, v: api.items("list_followed_artists"),
    needs=[w.FULL_RETRIEVAL],
)
friends_artists = w.Source(
    "friends_artists",
    values={"friend": q.friend()},
    sql=_FOLLOWS + "{friend}",
    read=lambda api, v: api.items("list_followed_artists", user_id=look.friend_id(api, v.friend)),
    needs=[w.FULL_RETRIEVAL, w.CROSS_STEP],
)
muted = w.Source(
    "muted",
    sql=f"SELECT * FROM artists WHERE id IN {q.MY_MUTES}",
    read=lambda api, v: api.items("list_muted_artists"),
)


def _with_several(name: str, table: str, column: str) -> w.Hop:
    def read(api: w.Client, tracks: list[w.Row], v: w.Values) -> list[w.Row]:
        counts = Counter(track[column] for track in tracks)
        return [{"id": key} for key, count in counts.items() if count >= v.several]

    return w.Hop(
        name,
        values={"several": q.number(2, 2, 3)},
        sql=f"""SELECT * FROM {table}
            WHERE id IN (SELECT {column} FROM {{rows}} GROUP BY {column} HAVING count(*) [[>= ~ >]] {{several}})""",
        read=read,
        needs=[w.AGGREGATION, w.BOUNDARY],
    )


their_artists = _with_several("their_artists", "artists", "artist_id")
their_albums = _with_several("their_albums", "albums", "album_id")


def _about(api: w.Client, artist: w.Row) -> w.Row:
    return api.call("get_artist", artist_id=artist["id"])


def _releases(api: w.Client, artist: w.Row) -> list[w.Row]:
    return api.items("list_artist_albums", artist_id=artist["id"])


active = w.Clause(
    "active",
    sql="t.active",
    keeps=lambda api, a, v: _about(api, a)["active"],
    costly=True,
    needs=[w.CROSS_STEP],
)
newcomer = w.Clause(
    "newcomer",
    values={"year": w.boundary("t.debut_year")},
    sql="t.debut_year [[>= ~ >]] {year}",
    keeps=lambda api, a, v: _about(api, a)["debut_year"] >= v.year,
    costly=True,
    needs=[w.BOUNDARY, w.CROSS_STEP],
)
_LAST_RELEASE = f"(SELECT max({q.YEAR}) FROM albums al WHERE al.artist_id = t.id)"
gone_quiet = w.Clause(
    "gone_quiet",
    values={"year": w.boundary(_LAST_RELEASE)},
    sql=f"{_LAST_RELEASE} [[< ~ <=]] {{year}}",
    keeps=lambda api, a, v: int(_releases(api, a)[0]["released_on"][:4]) < v.year,
    costly=True,
    needs=[w.BOUNDARY, w.CROSS_STEP],
)
alerts_on = w.Clause("alerts_on", sql="t.release_alerts", keeps=lambda api, a, v: a["release_alerts"])
_PLAYS = q.plays("s.artist_id = t.id", "[[p.completed ~ TRUE]]")
seldom_heard = w.Clause(
    "seldom_heard",
    values={"period": q.lately, "times": w.boundary(f"CASE WHEN {_PLAYS} < 12 THEN {_PLAYS} END", least=2)},
    sql=f"{_PLAYS} [[< ~ <=]] {{times}}",
    keeps=lambda api, a, v: look.play_counts(api, v.period, "artist_id", completed=True)[a["id"]] < v.times,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="plays",
)
often_heard = w.Clause(
    "often_heard",
    values={"period": q.one_month, "times": w.boundary(_PLAYS, least=2)},
    sql=f"{_PLAYS} [[>= ~ >]] {{times}}",
    keeps=lambda api, a, v: look.play_counts(api, v.period, "artist_id", completed=True)[a["id"]] >= v.times,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="plays",
)


def _in_favourites(name: str, *, wanted: bool, needs: list[str]) -> w.Clause:
    return w.Clause(
        name,
        sql=f"t.id {'IN' if wanted else 'NOT IN'} (SELECT artist_id FROM tracks WHERE id IN {q.MY_FAVOURITES})",
        keeps=lambda api, a, v: (
            any(t["artist_id"] == a["id"] for t in api.items("list_favourites")) == wanted
        ),
        needs=needs,
    )


has_favourite = _in_favourites("has_favourite", wanted=True, needs=[w.CROSS_STEP])
no_favourite = _in_favourites("no_favourite", wanted=False, needs=[w.CROSS_STEP])
no_favourite_left = _in_favourites("no_favourite_left", wanted=False, needs=[w.CROSS_STEP, w.OWN_WRITES])

_RECOUNT = f"""UPDATE artists SET follower_count = (SELECT count(*) FROM artist_follows WHERE artist_id = artists.id)
WHERE id IN {q.TARGETS};"""
_UNFOLLOW = f"DELETE FROM artist_follows WHERE user_id = {{me}} AND artist_id IN {q.TARGETS};\n{_RECOUNT}"


def _followed_sql(alerts: str) -> str:
    return f"""INSERT INTO artist_follows SELECT {{me}}, id, {{now}}, {alerts} FROM targets
WHERE id NOT IN {q.MY_FOLLOWS} AND id NOT IN {q.MY_MUTES};
{_RECOUNT}"""


def _each(api: w.Client, tool: str, artists: list[w.Row], **more: bool) -> None:
    api.then()
    for artist in artists:
        api.call(tool, artist_id=artist["id"], **more)


def _follow(api: w.Client, artists: list[w.Row], *, alerts: bool) -> None:
    known = look.ids(api.items("list_followed_artists") + api.items("list_muted_artists"))
    new = [artist for artist in artists if artist["id"] not in known]
    _each(api, "follow_artist", new)
    if alerts:
        _each(api, "set_release_alerts", new, enabled=True)
    api.forget("list_followed_artists")


def _unfollow_and_mute(api: w.Client, artists: list[w.Row], v: w.Values) -> None:
    _each(api, "unfollow_artist", artists)
    _each(api, "mute_artist", artists)


def _unmute_and_follow(api: w.Client, artists: list[w.Row], v: w.Values) -> None:
    _each(api, "unmute_artist", artists)
    _each(api, "follow_artist", artists)


follow = w.Action(
    "follow",
    sql=_followed_sql("FALSE"),
    do=lambda api, rows, v: _follow(api, rows, alerts=False),
    needs=[w.CASCADE],
)
# Turning alerts on for those who were followed already is the mistake that the tool would accept.
follow_with_alerts = w.Action(
    "follow_with_alerts",
    sql=_followed_sql("TRUE"),
    do=lambda api, rows, v: _follow(api, rows, alerts=True),
    needs=[w.CASCADE, w.HALF_DONE],
)
unfollow = w.Action(
    "unfollow", sql=_UNFOLLOW, do=lambda api, rows, v: _each(api, "unfollow_artist", rows), needs=[w.CASCADE]
)
unfollow_and_mute = w.Action(
    "unfollow_and_mute",
    sql=f"{_UNFOLLOW}\nINSERT INTO muted_artists SELECT {{me}}, id, {{now}} FROM targets;",
    do=_unfollow_and_mute,
    needs=[w.CASCADE, w.THREE_TABLES],
)
unmute_and_follow = w.Action(
    "unmute_and_follow",
    sql=f"DELETE FROM muted_artists WHERE user_id = {{me}} AND artist_id IN {q.TARGETS};\n{_followed_sql('FALSE')}",
    do=_unmute_and_follow,
    needs=[w.CASCADE, w.THREE_TABLES],
)


def _alerts(name: str, *, enabled: bool) -> w.Action:
    return w.Action(
        name,
        sql=f"""UPDATE artist_follows SET release_alerts = {str(enabled).upper()}
            WHERE user_id = {{me}} AND artist_id IN {q.TARGETS}""",
        do=lambda api, rows, v: _each(
            api,
            "set_release_alerts",
            [row for row in rows if row["release_alerts"] != enabled],
            enabled=enabled,
        ),
    )


turn_alerts_on = _alerts("turn_alerts_on", enabled=True)
turn_alerts_off = _alerts("turn_alerts_off", enabled=False)

new_releases = w.Hop(
    "new_releases",
    values={"start": lambda draw: draw.choice([draw.now.year - 1, draw.now.year - 2])},
    sql=f"SELECT * FROM albums al WHERE artist_id IN (SELECT id FROM {{rows}}) AND {q.YEAR} [[>= ~ >]] {{start}}",
    read=lambda api, artists, v: [
        album
        for artist in artists
        for album in _releases(api, artist)
        if int(album["released_on"][:4]) >= v.start
    ],
    needs=[w.CROSS_STEP, w.BOUNDARY],
)


def _latest_studio(api: w.Client, artists: list[w.Row], v: w.Values) -> list[w.Row]:
    return [
        next(album for album in _releases(api, artist) if album["kind"] == "studio") for artist in artists
    ]


latest_studio = w.Hop(
    "latest_studio",
    sql="""SELECT * FROM albums al WHERE artist_id IN (SELECT id FROM {rows}) AND [[al.kind = 'studio' ~ TRUE]]
  AND released_on = (SELECT max(released_on) FROM albums WHERE artist_id = al.artist_id AND kind = al.kind)""",
    read=_latest_studio,
    doubts={
        "two albums on one day": """SELECT artist_id FROM albums WHERE artist_id IN (SELECT id FROM {rows})
            GROUP BY artist_id, released_on HAVING count(*) > 1"""
    },
    needs=[w.CROSS_STEP, w.AGGREGATION],
)

_SAVED = "(SELECT album_id FROM saved_albums WHERE user_id = {me})"
saved_albums = w.Source(
    "saved_albums",
    sql=f"SELECT * FROM albums WHERE id IN {_SAVED}",
    read=lambda api, v: api.items("list_saved_albums"),
    needs=[w.FULL_RETRIEVAL],
)
new_material = w.Clause(
    "new_material",
    sql="t.kind IN ('studio', 'ep')",
    keeps=lambda api, album, v: album["kind"] in ("studio", "ep"),
)
album_unplayed = w.Clause(
    "album_unplayed",
    values={"period": q.lately},
    sql=q.plays("s.album_id = t.id") + " = 0",
    keeps=lambda api, album, v: album["id"] not in look.play_counts(api, v.period, "album_id"),
    needs=[w.CROSS_STEP],
    topic="plays",
)
album_unloved = w.Clause(
    "album_unloved",
    sql=f"t.id NOT IN (SELECT album_id FROM tracks WHERE id IN {q.MY_FAVOURITES})",
    keeps=lambda api, album, v: all(
        track["album_id"] != album["id"] for track in api.items("list_favourites")
    ),
    needs=[w.CROSS_STEP],
)
album_whole = w.Clause(
    "album_whole",
    sql="t.id NOT IN (SELECT album_id FROM tracks WHERE NOT available)",
    keeps=lambda api, album, v: all(
        t["available"] for t in api.call("get_album", album_id=album["id"])["tracks"]
    ),
    costly=True,
    needs=[w.CROSS_STEP],
)
on_label = w.Clause(
    "on_label",
    values={"label": w.pick("SELECT label FROM {rows}")},
    sql="t.label = {label}",
    keeps=lambda api, album, v: api.call("get_album", album_id=album["id"])["label"] == v.label,
    costly=True,
    needs=[w.CROSS_STEP],
)


def _save(api: w.Client, albums: list[w.Row], v: w.Values) -> None:
    saved = look.ids(api.items("list_saved_albums"))
    for album in albums:
        if album["id"] not in saved:
            api.call("save_album", album_id=album["id"])


def _unsave(api: w.Client, albums: list[w.Row], v: w.Values) -> None:
    for album in albums:
        api.call("unsave_album", album_id=album["id"])


save = w.Action(
    "save",
    sql=f"INSERT INTO saved_albums SELECT {{me}}, id, {{now}} FROM targets WHERE id NOT IN {_SAVED}",
    do=_save,
)
unsave = w.Action(
    "unsave", sql=f"DELETE FROM saved_albums WHERE user_id = {{me}} AND album_id IN {q.TARGETS}", do=_unsave
)
