"""Selections of friends and of recommendations, and the actions on them."""

from golddiff import world as w

from . import lookups as look
from . import queries as q
from .filing import add_missing

_UNANSWERED = q.tracks(
    "JOIN recommendations r ON r.track_id = t.id WHERE r.recipient_id = {me} AND r.status = 'new'",
    "r.id AS recommendation_id, r.sender_id, r.sent_at, r.note",
)


def _unanswered(api: w.Client, v: w.Values) -> list[w.Row]:
    return [each for each in api.items("list_recommendations", box="inbox") if each["status"] == "new"]


inbox = w.Source("inbox", sql=_UNANSWERED, read=_unanswered, needs=[w.FULL_RETRIEVAL])
rest_of_inbox = w.Source("rest_of_inbox", sql=_UNANSWERED, read=_unanswered, needs=[w.OWN_WRITES])

_MENTIONED = "FROM playlists p WHERE p.owner_id = {me} AND instr(t.note, p.name) > 0"


def _mentioned(api: w.Client, track: w.Row) -> list[str]:
    return [each["id"] for each in api.items("list_playlists") if each["name"] in track["note"]]


names_a_playlist = w.Clause(
    "names_a_playlist",
    sql=f"EXISTS (SELECT 1 {_MENTIONED})",
    keeps=lambda api, t, v: _mentioned(api, t),
    needs=[w.RULE_IN_DATA, w.CROSS_STEP],
)
sent_long_ago = w.Clause(
    "sent_long_ago",
    values={"day": w.boundary_day("t.sent_at")},
    sql="substr(CAST(t.sent_at AS TEXT), 1, 10) [[< ~ <=]] {day}",
    keeps=lambda api, t, v: t["sent_at"][:10] < v.day,
    needs=[w.BOUNDARY],
)
from_trusted = w.Clause(
    "from_trusted",
    sql="""t.sender_id IN (SELECT sender_id FROM recommendations
        WHERE recipient_id = {me} AND status = 'accepted')""",
    keeps=lambda api, t, v: any(
        each["sender_id"] == t["sender_id"] and each["status"] == "accepted"
        for each in api.items("list_recommendations", box="inbox")
    ),
    needs=[w.CROSS_STEP],
)


def _answering(name: str, answer: str) -> w.Action:
    def do(api: w.Client, rows: list[w.Row], v: w.Values) -> None:
        for row in rows:
            api.call("answer_recommendation", recommendation_id=row["recommendation_id"], answer=answer)
        api.forget("list_recommendations")

    sql = (
        f"UPDATE recommendations SET status = '{answer}' WHERE id IN (SELECT recommendation_id FROM targets)"
    )
    return w.Action(name, sql=sql, do=do)


accept = _answering("accept", "accepted")
dismiss = _answering("dismiss", "dismissed")

file_by_note = w.Action(
    "file_by_note",
    sql=q.appended(
        """SELECT p.id AS playlist_id, t.id AS track_id FROM targets t
  JOIN playlists p ON p.owner_id = {me} AND instr(t.note, p.name) > 0"""
    ),
    do=lambda api, rows, v: add_missing(
        api, [(place, t["id"]) for t in rows for place in _mentioned(api, t)]
    ),
    doubts=q.WITHDRAWN,
    needs=[w.CASCADE, w.THREE_TABLES],
)

_SEND = "INSERT INTO recommendations (id, sender_id, recipient_id, track_id, sent_at)"


def _sent(api: w.Client) -> list[w.Row]:
    return api.items("list_recommendations", box="sent")


# The tool would send it a second time.
not_sent_before = w.Clause(
    "not_sent_before",
    sql="t.id NOT IN (SELECT track_id FROM recommendations WHERE sender_id = {me} AND recipient_id = {friend})",
    keeps=lambda api, t, v: all(
        (each["id"], each["recipient_id"]) != (t["id"], look.friend_id(api, v.friend)) for each in _sent(api)
    ),
    needs=[w.HALF_DONE, w.CROSS_STEP],
)
new_to_friend = w.Clause(
    "new_to_friend",
    sql="t.id NOT IN (SELECT track_id FROM favourites WHERE user_id = {friend})",
    keeps=lambda api, t, v: (
        t["id"] not in look.ids(api.items("list_favourites", user_id=look.friend_id(api, v.friend)))
    ),
    needs=[w.CROSS_STEP],
)


def _recommend(api: w.Client, tracks: list[w.Row], v: w.Values) -> None:
    for track in tracks:
        api.call("recommend_track", user_id=look.friend_id(api, v.friend), track_id=track["id"])


recommend = w.Action(
    "recommend",
    sql=f"{_SEND}\nSELECT 'rc_new' || row_number() OVER (ORDER BY id), {{me}}, {{friend}}, id, {{now}} FROM targets",
    do=_recommend,
    doubts=q.WITHDRAWN,
)

friends = w.Source(
    "friends",
    sql="SELECT u.*, f.since FROM friendships f JOIN users u ON u.id = f.friend_id WHERE f.user_id = {me}",
    read=lambda api, v: api.items("list_friends"),
)


def _follows(api: w.Client, friend: w.Row) -> set[str]:
    return look.ids(api.items("list_followed_artists", user_id=friend["id"]))


_FRIENDS_SINCE = "CAST(substr(CAST(t.since AS TEXT), 1, 4) AS INTEGER)"
old_friend = w.Clause(
    "old_friend",
    values={"year": w.boundary(_FRIENDS_SINCE)},
    sql=f"{_FRIENDS_SINCE} [[< ~ <=]] {{year}}",
    keeps=lambda api, friend, v: int(friend["since"][:4]) < v.year,
    needs=[w.BOUNDARY],
)
out_of_town = w.Clause(
    "out_of_town",
    sql="t.city <> (SELECT city FROM users WHERE id = {me})",
    keeps=lambda api, friend, v: friend["city"] != api.call("get_profile")["city"],
)
fan_of = w.Clause(
    "fan_of",
    values={"artist": q.artist(f"n.id IN {q.MY_FOLLOWS}")},
    sql="t.id IN (SELECT user_id FROM artist_follows WHERE artist_id = {artist})",
    keeps=lambda api, friend, v: look.artist_id(api, v.artist) in _follows(api, friend),
    costly=True,
    needs=[w.CROSS_STEP],
    topic="taste",
)
_IN_COMMON = f"(SELECT count(*) FROM artist_follows WHERE user_id = t.id AND artist_id IN {q.MY_FOLLOWS})"
like_minded = w.Clause(
    "like_minded",
    values={"shared": w.boundary(_IN_COMMON, least=8)},
    sql=f"{_IN_COMMON} [[>= ~ >]] {{shared}}",
    keeps=lambda api, friend, v: (
        len(_follows(api, friend) & look.ids(api.items("list_followed_artists"))) >= v.shared
    ),
    costly=True,
    needs=[w.AGGREGATION, w.BOUNDARY],
    topic="taste",
)
not_sent_lately = w.Clause(
    "not_sent_lately",
    values={"period": w.month(back=(1, 2, 3), until_now=True)},
    sql="t.id NOT IN (SELECT recipient_id FROM recommendations WHERE sender_id = {me} AND sent_at >= {period.start})",
    keeps=lambda api, friend, v: all(
        each["recipient_id"] != friend["id"] or each["sent_at"] < v.period.first_day for each in _sent(api)
    ),
    needs=[w.HALF_DONE, w.CROSS_STEP],
)


def _invite(api: w.Client, people: list[w.Row], v: w.Values) -> None:
    playlist_id = look.playlist_id(api, v.playlist)
    there = look.ids(api.call("get_playlist", playlist_id=playlist_id)["collaborators"])
    for friend in people:
        if friend["id"] not in there:
            api.call("add_collaborator", playlist_id=playlist_id, user_id=friend["id"])


invite = w.Action(
    "invite",
    values={"playlist": q.long_playlist},
    sql="""INSERT INTO playlist_collaborators SELECT {playlist}, id, {now} FROM targets
        WHERE id NOT IN (SELECT user_id FROM playlist_collaborators WHERE playlist_id = {playlist})""",
    do=_invite,
)


def _personal_picks(api: w.Client, people: list[w.Row], v: w.Values) -> None:
    tracks = [track for track in look.entries(api, v.playlist) if track["available"]]
    picks = {}
    for friend in people:
        if suited := [track["id"] for track in tracks if track["artist_id"] in _follows(api, friend)]:
            known = look.ids(api.items("list_favourites", user_id=friend["id"]))
            picks[friend["id"]] = [track_id for track_id in suited if track_id not in known]
    for user_id, track_ids in picks.items():
        if track_ids:
            api.call("recommend_track", user_id=user_id, track_id=track_ids[0])


personal_picks = w.Action(
    "personal_picks",
    values={"playlist": q.long_playlist},
    sql=f"""{_SEND}
SELECT 'rc_new' || row_number() OVER (ORDER BY id), {{me}}, id, pick, {{now}} FROM (
  SELECT t.id, (
    SELECT s.id FROM playlist_tracks e JOIN tracks s ON s.id = e.track_id
    WHERE e.playlist_id = {{playlist}} AND s.available
      AND s.artist_id IN (SELECT artist_id FROM artist_follows WHERE user_id = t.id)
      AND [[s.id NOT IN (SELECT track_id FROM favourites WHERE user_id = t.id) ~ TRUE]]
    ORDER BY e.position LIMIT 1
  ) AS pick FROM targets t
) WHERE pick IS NOT NULL""",
    do=_personal_picks,
    needs=[w.COMPUTED_VALUE, w.CROSS_STEP],
)
