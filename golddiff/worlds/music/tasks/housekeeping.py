"""Selections of whole playlists and of plays, and the actions on them."""

from golddiff import world as w

from . import lookups as look
from . import queries as q

playlists = w.Source(
    "playlists",
    sql="SELECT * FROM playlists WHERE owner_id = {me}",
    read=lambda api, v: api.items("list_playlists"),
)


def _tracks(api: w.Client, playlist: w.Row) -> list[w.Row]:
    return api.items("list_playlist_tracks", playlist_id=playlist["id"])


def _collaborators(api: w.Client, playlist: w.Row) -> set[str]:
    return look.ids(api.call("get_playlist", playlist_id=playlist["id"])["collaborators"])


small = w.Clause(
    "small",
    values={"size": w.boundary("CASE WHEN t.track_count < 16 THEN t.track_count END", least=4)},
    sql="t.track_count [[< ~ <=]] {size}",
    keeps=lambda api, playlist, v: playlist["track_count"] < v.size,
    needs=[w.BOUNDARY],
)
_LAST_ADDED = "(SELECT max(added_at) FROM playlist_tracks WHERE playlist_id = t.id)"
stale = w.Clause(
    "stale",
    values={"day": w.boundary_day(_LAST_ADDED)},
    sql=f"substr(CAST({_LAST_ADDED} AS TEXT), 1, 10) [[< ~ <=]] {{day}}",
    keeps=lambda api, playlist, v: all(track["added_at"][:10] < v.day for track in _tracks(api, playlist)),
    doubts={"an empty playlist": "SELECT id FROM {rows} WHERE track_count = 0"},
    costly=True,
    needs=[w.AGGREGATION, w.BOUNDARY],
)
_SWEARING = """(SELECT count(*) FROM playlist_tracks e JOIN tracks s ON s.id = e.track_id
  WHERE e.playlist_id = t.id AND s.explicit)"""
sweary = w.Clause(
    "sweary",
    values={"several": q.number(2, 3)},
    sql=f"{_SWEARING} [[>= ~ >]] {{several}}",
    keeps=lambda api, playlist, v: sum(track["explicit"] for track in _tracks(api, playlist)) >= v.several,
    costly=True,
    needs=[w.AGGREGATION, w.BOUNDARY],
)
unshared = w.Clause(
    "unshared",
    sql="t.id NOT IN (SELECT playlist_id FROM playlist_collaborators)",
    keeps=lambda api, playlist, v: not _collaborators(api, playlist),
    costly=True,
    needs=[w.CROSS_STEP],
)
unpinned = w.Clause(
    "unpinned",
    sql="t.id <> (SELECT coalesce(pinned_playlist_id, '') FROM users WHERE id = {me})",
    keeps=lambda api, playlist, v: playlist["id"] != api.call("get_profile")["pinned_playlist_id"],
    needs=[w.UNGUARDED],
)

_UNPIN = f"UPDATE users SET pinned_playlist_id = NULL WHERE pinned_playlist_id IN {q.TARGETS};"
_DELETE = f"""{_UNPIN}
DELETE FROM playlist_tracks WHERE playlist_id IN {q.TARGETS};
DELETE FROM playlist_collaborators WHERE playlist_id IN {q.TARGETS};
DELETE FROM playlists WHERE id IN {q.TARGETS};"""


def _hide(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for playlist in rows:
        if playlist["visibility"] == "public":
            api.call("update_playlist", playlist_id=playlist["id"], visibility="private")


def _date_stamp(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    years = [max(track["added_at"] for track in _tracks(api, playlist))[:4] for playlist in rows]
    for playlist, year in zip(rows, years, strict=True):
        api.call("update_playlist", playlist_id=playlist["id"], name=f"{playlist['name']} {year}")


def _delete(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    for playlist in rows:
        api.call("delete_playlist", playlist_id=playlist["id"])


def _merge(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    tracks = {
        track["id"]: None for playlist in rows for track in _tracks(api, playlist) if track["available"]
    }
    made = api.call("create_playlist", name=v.name, visibility="private")["id"]
    for track_id in tracks:
        api.call("add_playlist_track", playlist_id=made, track_id=track_id)
    _delete(api, rows, v)


def _hand_over(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
    leaver, joiner = look.friend_id(api, v.leaver), look.friend_id(api, v.joiner)
    for playlist, people in [(playlist, _collaborators(api, playlist)) for playlist in rows]:
        if leaver in people:
            api.call("remove_collaborator", playlist_id=playlist["id"], user_id=leaver)
        if joiner not in people:
            api.call("add_collaborator", playlist_id=playlist["id"], user_id=joiner)


hide = w.Action(
    "hide", sql=f"{_UNPIN}\nUPDATE playlists SET visibility = 'private' WHERE id IN {q.TARGETS}", do=_hide
)
date_stamp = w.Action(
    "date_stamp",
    sql=f"""UPDATE playlists SET name = name || ' ' || (
  SELECT substr(CAST(max(added_at) AS TEXT), 1, 4) FROM playlist_tracks WHERE playlist_id = playlists.id
) WHERE id IN {q.TARGETS}""",
    do=_date_stamp,
    needs=[w.COMPUTED_VALUE],
)
delete = w.Action("delete", sql=_DELETE, do=_delete, needs=[w.CASCADE])
_THEIR_TRACKS = f"""SELECT 'pl_new' AS playlist_id, e.track_id
  FROM playlist_tracks e JOIN tracks s ON s.id = e.track_id WHERE e.playlist_id IN {q.TARGETS} AND s.available"""
merge = w.Action(
    "merge",
    values={"name": w.phrased("leftovers")},
    sql=f"""INSERT INTO playlists (id, owner_id, name, created_at) VALUES ('pl_new', {{me}}, {{name}}, {{now}});
{q.appended(_THEIR_TRACKS)}
{_DELETE}""",
    do=_merge,
    needs=[w.CASCADE],
)

shared_with = w.Clause(
    "shared_with",
    values={
        "leaver": q.friend(
            f"n.id IN (SELECT user_id FROM playlist_collaborators WHERE playlist_id IN {q.MY_PLAYLISTS})"
        )
    },
    sql="t.id IN (SELECT playlist_id FROM playlist_collaborators WHERE user_id = {leaver})",
    keeps=lambda api, playlist, v: look.friend_id(api, v.leaver) in _collaborators(api, playlist),
    costly=True,
    needs=[w.CROSS_STEP],
)
hand_over = w.Action(
    "hand_over",
    values={"joiner": q.friend("n.id <> {leaver}")},
    sql=f"""DELETE FROM playlist_collaborators WHERE user_id = {{leaver}} AND playlist_id IN {q.TARGETS};
INSERT INTO playlist_collaborators SELECT id, {{joiner}}, {{now}} FROM targets
WHERE id NOT IN (SELECT playlist_id FROM playlist_collaborators WHERE user_id = {{joiner}})""",
    do=_hand_over,
)

history = w.Source(
    "history",
    values={"period": q.one_month},
    sql=f"SELECT p.*, s.artist_id, s.explicit FROM plays p JOIN tracks s ON s.id = p.track_id WHERE {q.IN_PERIOD}",
    read=lambda api, v: look.history(api, v.period),
    needs=[w.FULL_RETRIEVAL],
)
on_device = w.Clause(
    "on_device",
    values={"device": w.phrased("device", lambda draw: draw.choice(["speaker", "car", "laptop"]))},
    sql="t.device = {device}",
    keeps=lambda api, play, v: play["device"] == v.device,
)
skipped = w.Clause("skipped", sql="NOT t.completed", keeps=lambda api, play, v: not play["completed"])
explicit_play = w.Clause(
    "explicit_play",
    sql="t.explicit",
    keeps=lambda api, play, v: api.call("get_track", track_id=play["track_id"])["explicit"],
    costly=True,
    needs=[w.CROSS_STEP],
)
not_of_favourite = w.Clause(
    "not_of_favourite",
    sql=f"t.track_id NOT IN {q.MY_FAVOURITES}",
    keeps=lambda api, play, v: play["track_id"] not in look.ids(api.items("list_favourites")),
    needs=[w.CROSS_STEP],
)


def _erase(api: w.Client, plays: list[w.Row], v: w.Values) -> None:
    for play in plays:
        api.call("delete_play", play_id=play["id"])


erase = w.Action("erase", sql=f"DELETE FROM plays WHERE id IN {q.TARGETS}", do=_erase)
