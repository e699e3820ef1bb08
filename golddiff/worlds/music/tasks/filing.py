"""Actions that put tracks into playlists, or take them out."""

from collections.abc import Iterable

from golddiff import world as w

from . import lookups as look
from . import queries as q

_NEW = "INSERT INTO playlists (id, owner_id, name, visibility, created_at)"
_INTO_NEW = q.appended("SELECT 'pl_new' AS playlist_id, id AS track_id FROM targets")
_TAKE_OUT = f"DELETE FROM playlist_tracks WHERE playlist_id = {{playlist}} AND track_id IN {q.TARGETS};"
_NEW_VALUES = {
    "name": w.phrased("new_playlist"),
    "visibility": w.phrased("visibility", lambda draw: draw.choice(["private", "public"])),
}


def add_missing(api: w.Client, pairs: Iterable[tuple[str, str]]) -> None:
    """Add each (playlist, track) that is not there yet."""
    missing = [
        (playlist_id, track_id)
        for playlist_id, track_id in pairs
        if track_id not in look.ids(api.items("list_playlist_tracks", playlist_id=playlist_id))
    ]
    for playlist_id, track_id in missing:
        api.call("add_playlist_track", playlist_id=playlist_id, track_id=track_id)


def _create(api: w.Client, name: str, visibility: str, tracks: list[w.Row]) -> str:
    made: str = api.call("create_playlist", name=name, visibility=visibility).get("id", "")
    for track in tracks:
        api.call("add_playlist_track", playlist_id=made, track_id=track["id"])
    return made


def _new_playlist(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    _create(api, v.name, v.visibility, tracks)


new_playlist = w.Action(
    "new_playlist",
    values=_NEW_VALUES,
    sql=f"{_NEW} VALUES ('pl_new', {{me}}, {{name}}, {{visibility}}, {{now}});\n{_INTO_NEW}",
    do=_new_playlist,
    doubts=q.WITHDRAWN,
)


def _timed_playlist(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    minutes = sum(track["duration_seconds"] for track in tracks) // 60
    _create(api, f"{v.name} {minutes}", v.visibility, tracks)


timed_playlist = w.Action(
    "timed_playlist",
    values=_NEW_VALUES,
    sql=f"""{_NEW}
SELECT 'pl_new', {{me}}, {{name}} || ' ' || (coalesce(sum(duration_seconds), 0) / 60), {{visibility}}, {{now}}
FROM targets;
{_INTO_NEW}""",
    do=_timed_playlist,
    doubts=q.WITHDRAWN,
    needs=[w.COMPUTED_VALUE, w.AGGREGATION],
)


def _showcase(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    guest = look.friend_id(api, v.guest)
    made = _create(api, v.name, "public", tracks)
    api.call("add_collaborator", playlist_id=made, user_id=guest)
    api.call("pin_playlist", playlist_id=made)


showcase = w.Action(
    "showcase",
    values={"name": w.phrased("new_playlist"), "guest": q.friend()},
    sql=f"""{_NEW} VALUES ('pl_new', {{me}}, {{name}}, 'public', {{now}});
{_INTO_NEW}
INSERT INTO playlist_collaborators VALUES ('pl_new', {{guest}}, {{now}});
UPDATE users SET pinned_playlist_id = 'pl_new' WHERE id = {{me}};""",
    do=_showcase,
    doubts=q.WITHDRAWN,
    needs=[w.CASCADE, w.THREE_TABLES],
)


def _by_decade(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    for decade in sorted({look.year(api, track) // 10 * 10 for track in tracks}):
        _create(
            api,
            f"{v.name} {decade}",
            "private",
            [t for t in tracks if look.year(api, t) // 10 * 10 == decade],
        )


by_decade = w.Action(
    "by_decade",
    values={"name": w.phrased("series")},
    sql=f"""{_NEW}
SELECT DISTINCT 'pl_new' || (year / 10), {{me}}, {{name}} || ' ' || (year / 10 * 10), 'private', {{now}} FROM targets;
{q.appended("SELECT 'pl_new' || (year / 10) AS playlist_id, id AS track_id FROM targets")}""",
    do=_by_decade,
    doubts=q.WITHDRAWN
    | {"nothing to split": "SELECT count(*) FROM {rows} HAVING count(DISTINCT year / 10) < 2"},
    needs=[w.COMPUTED_VALUE],
)


def _adding(name: str, slot: str, **values: q.Drawer) -> w.Action:
    def add(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
        playlist_id = look.playlist_id(api, getattr(v, slot))
        add_missing(api, [(playlist_id, track["id"]) for track in tracks])
        api.forget("list_playlist_tracks")

    sql = q.appended(f"SELECT {{{slot}}} AS playlist_id, id AS track_id FROM targets")
    return w.Action(name, values=values, sql=sql, do=add, doubts=q.WITHDRAWN)


add = _adding("add", "destination", destination=q.plain_playlist)
add_there = _adding("add_there", "playlist")


def _take_out(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    for track in tracks:
        api.call("remove_playlist_track", playlist_id=look.playlist_id(api, v.playlist), track_id=track["id"])
    api.forget("list_playlist_tracks")


take_out = w.Action("take_out", sql=f"{_TAKE_OUT}\n{q.RECOUNT}", do=_take_out)


def _move_each(api: w.Client, origin: str, pairs: list[tuple[str, str]]) -> None:
    there = {to: look.ids(api.items("list_playlist_tracks", playlist_id=to)) for to, _ in pairs}
    for to, track_id in pairs:
        if track_id in there[to]:
            api.call("remove_playlist_track", playlist_id=origin, track_id=track_id)
        else:
            api.call("move_playlist_track", track_id=track_id, from_playlist_id=origin, to_playlist_id=to)
    api.forget("list_playlist_tracks")


def _move(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    to = look.playlist_id(api, v.destination)
    _move_each(api, look.playlist_id(api, v.playlist), [(to, track["id"]) for track in tracks])


move = w.Action(
    "move",
    values={"destination": q.plain_playlist},
    sql=f"{_TAKE_OUT}\n" + q.appended("SELECT {destination} AS playlist_id, id AS track_id FROM targets"),
    do=_move,
    doubts=q.WITHDRAWN,
)

_HOMES = """SELECT p.id AS playlist_id, t.id AS track_id FROM targets t
  JOIN genres g ON g.id = t.genre_id JOIN genres m ON m.id = g.parent_id
  JOIN playlists p ON p.owner_id = {me} AND instr(p.description, m.name) > 0"""


def _homes(api: w.Client, tracks: list[w.Row]) -> list[tuple[str, str]]:
    described = [api.call("get_playlist", playlist_id=each["id"]) for each in api.items("list_playlists")]
    return [
        (home["id"], track["id"])
        for track in tracks
        for home in described
        if look.main_genre(api, track) in home["description"]
    ]


shelve = w.Action(
    "shelve",
    sql=q.appended(_HOMES),
    do=lambda api, tracks, v: add_missing(api, _homes(api, tracks)),
    doubts=q.WITHDRAWN,
    needs=[w.RULE_IN_DATA, w.CROSS_STEP],
)
move_to_shelves = w.Action(
    "move_to_shelves",
    sql=f"""DELETE FROM playlist_tracks WHERE playlist_id = {{playlist}}
AND track_id IN (SELECT track_id FROM ({_HOMES}));
{q.appended(_HOMES)}""",
    do=lambda api, tracks, v: _move_each(api, look.playlist_id(api, v.playlist), _homes(api, tracks)),
    doubts=q.WITHDRAWN,
    needs=[w.RULE_IN_DATA, w.CROSS_STEP],
)
