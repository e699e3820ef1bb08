"""Clauses that narrow tracks by what the user, or a friend, has done with them."""

from golddiff import world as w

from . import lookups as look
from . import queries as q

played_often = w.Clause(
    "played_often",
    values={"period": q.one_month, "times": w.boundary(q.FULL_PLAYS, least=2)},
    sql=f"{q.FULL_PLAYS} [[>= ~ >]] {{times}}",
    keeps=lambda api, t, v: look.play_counts(api, v.period, completed=True)[t["id"]] >= v.times,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="plays",
)
_SKIPS = q.plays("p.track_id = t.id", "[[NOT p.completed ~ TRUE]]")
skipped_often = w.Clause(
    "skipped_often",
    values={"period": q.lately, "times": w.boundary(_SKIPS, least=2)},
    sql=f"{_SKIPS} [[>= ~ >]] {{times}}",
    keeps=lambda api, t, v: look.play_counts(api, v.period, completed=False)[t["id"]] >= v.times,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="plays",
)
unplayed = w.Clause(
    "unplayed",
    values={"period": q.lately},
    sql=q.plays("p.track_id = t.id", "[[TRUE ~ p.completed]]") + " = 0",
    keeps=lambda api, t, v: t["id"] not in look.play_counts(api, v.period),
    needs=[w.CROSS_STEP],
    topic="plays",
)
finished = w.Clause(
    "finished",
    values={"period": q.one_month},
    sql=f"{q.FULL_PLAYS} > 0",
    keeps=lambda api, t, v: t["id"] in look.play_counts(api, v.period, completed=True),
    needs=[w.CROSS_STEP],
    topic="plays",
)

rated_high = w.Clause(
    "rated_high",
    values={"stars": q.number(4, 4, 3)},
    sql=f"{q.MY_STARS} [[>= ~ >]] {{stars}}",
    keeps=lambda api, t, v: look.stars(api).get(t["id"], 0) >= v.stars,
    needs=[w.BOUNDARY, w.CROSS_STEP],
    topic="rating",
)
rated_low = w.Clause(
    "rated_low",
    values={"stars": q.number(2, 2, 3)},
    sql=f"coalesce({q.MY_STARS}, [[9 ~ 0]]) [[<= ~ <]] {{stars}}",
    keeps=lambda api, t, v: look.stars(api).get(t["id"], v.stars + 1) <= v.stars,
    needs=[w.BOUNDARY, w.CROSS_STEP],
    topic="rating",
)
not_five_stars = w.Clause(
    "not_five_stars",
    sql=f"coalesce({q.MY_STARS}, 0) < 5",
    keeps=lambda api, t, v: look.stars(api).get(t["id"]) != 5,
    needs=[w.CROSS_STEP],
    topic="rating",
)
# Rating a track again would overwrite what the user chose.
unrated = w.Clause(
    "unrated",
    sql=f"{q.MY_STARS} IS NULL",
    keeps=lambda api, t, v: t["id"] not in look.stars(api),
    needs=[w.HALF_DONE],
)


def _now_rated(name: str, comparison: str, *wanted: int) -> w.Clause:
    return w.Clause(
        name,
        sql=f"{q.MY_STARS} {comparison}",
        keeps=lambda api, t, v: look.stars(api).get(t["id"]) in wanted,
        needs=[w.OWN_WRITES, w.CROSS_STEP],
    )


now_rated_high = _now_rated("now_rated_high", "[[>= ~ >]] 4", 4, 5)
now_rated_one = _now_rated("now_rated_one", "= 1", 1)


def _listed(name: str, column: str, sql: str, tool: str, *, wanted: bool, topic: str) -> w.Clause:
    """Whether a track's `column` is, or is not, in one of the user's lists."""
    return w.Clause(
        name,
        sql=f"t.{column} {'IN' if wanted else 'NOT IN'} {sql}",
        keeps=lambda api, t, v: (t[column] in look.ids(api.items(tool))) == wanted,
        needs=[w.CROSS_STEP],
        topic=topic,
    )


is_favourite = _listed(
    "is_favourite", "id", q.MY_FAVOURITES, "list_favourites", wanted=True, topic="favourite"
)
not_favourite = _listed(
    "not_favourite", "id", q.MY_FAVOURITES, "list_favourites", wanted=False, topic="favourite"
)
not_downloaded = _listed(
    "not_downloaded", "id", q.MY_DOWNLOADS, "list_downloads", wanted=False, topic="offline"
)
by_followed = _listed(
    "by_followed", "artist_id", q.MY_FOLLOWS, "list_followed_artists", wanted=True, topic="artist"
)
by_stranger = _listed(
    "by_stranger", "artist_id", q.MY_FOLLOWS, "list_followed_artists", wanted=False, topic="artist"
)
by_muted = _listed("by_muted", "artist_id", q.MY_MUTES, "list_muted_artists", wanted=True, topic="artist")
not_muted = _listed("not_muted", "artist_id", q.MY_MUTES, "list_muted_artists", wanted=False, topic="artist")

not_in_other = w.Clause(
    "not_in_other",
    values={"other": q.long_playlist},
    sql="t.id NOT IN (SELECT track_id FROM playlist_tracks WHERE playlist_id = {other})",
    keeps=lambda api, t, v: t["id"] not in look.ids(look.entries(api, v.other)),
    needs=[w.CROSS_STEP],
    topic="listed",
)
not_for_trip = w.Clause(
    "not_for_trip",
    values={"playlist": q.long_playlist},
    sql="t.id NOT IN (SELECT track_id FROM playlist_tracks WHERE playlist_id = {playlist})",
    keeps=lambda api, t, v: t["id"] not in look.ids(look.entries(api, v.playlist)),
    needs=[w.CROSS_STEP],
    topic="listed",
)


def _not_pinned(api: w.Client, track: w.Row, v: w.Values) -> bool:
    pinned = api.call("get_profile")["pinned_playlist_id"]
    return not pinned or track["id"] not in look.ids(api.items("list_playlist_tracks", playlist_id=pinned))


not_pinned = w.Clause(
    "not_pinned",
    sql="""t.id NOT IN (SELECT e.track_id FROM playlist_tracks e
        JOIN users u ON u.pinned_playlist_id = e.playlist_id WHERE u.id = {me})""",
    keeps=_not_pinned,
    needs=[w.CROSS_STEP, w.UNGUARDED],
    topic="listed",
)
in_no_playlist = w.Clause(
    "in_no_playlist",
    sql=f"t.id NOT IN (SELECT track_id FROM playlist_tracks WHERE playlist_id IN {q.MY_PLAYLISTS})",
    keeps=lambda api, t, v: all(t["id"] not in listed for listed in look.contents(api).values()),
    needs=[w.CROSS_STEP],
    topic="listed",
)
_LISTINGS = (
    f"(SELECT count(*) FROM playlist_tracks WHERE track_id = t.id AND playlist_id IN {q.MY_PLAYLISTS})"
)
in_many_playlists = w.Clause(
    "in_many_playlists",
    values={"lists": w.boundary(_LISTINGS, least=3)},
    sql=f"{_LISTINGS} [[>= ~ >]] {{lists}}",
    keeps=lambda api, t, v: sum(t["id"] in listed for listed in look.contents(api).values()) >= v.lists,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="listed",
)

friend_likes = w.Clause(
    "friend_likes",
    values={"friend": q.friend("(SELECT count(*) FROM favourites WHERE user_id = n.id) > 70")},
    sql="t.id IN (SELECT track_id FROM favourites WHERE user_id = {friend})",
    keeps=lambda api, t, v: (
        t["id"] in look.ids(api.items("list_favourites", user_id=look.friend_id(api, v.friend)))
    ),
    needs=[w.CROSS_STEP],
)
friend_follows_artist = w.Clause(
    "friend_follows_artist",
    values={"friend": q.friend("n.id IN (SELECT recipient_id FROM recommendations WHERE sender_id = {me})")},
    sql="t.artist_id IN (SELECT artist_id FROM artist_follows WHERE user_id = {friend})",
    keeps=lambda api, t, v: (
        t["artist_id"] in look.ids(api.items("list_followed_artists", user_id=look.friend_id(api, v.friend)))
    ),
    needs=[w.CROSS_STEP],
)
