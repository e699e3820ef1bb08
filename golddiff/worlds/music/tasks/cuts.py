"""Rankings and budgets over tracks."""

from collections import defaultdict

from golddiff import world as w

from . import lookups as look
from . import queries as q

ROUND_COUNTS = (6, 8, 10, 12, 15, 20, 25)
_STREAM_TIE = {
    "a tie in streams": "SELECT stream_count FROM {rows} GROUP BY stream_count HAVING count(*) > 1"
}


def _by_streams(api: w.Client, rows: list[w.Row]) -> list[w.Row]:
    return sorted(rows, key=lambda track: -look.fact(api, track, "stream_count"))


most_played = w.ranking(
    "most_played",
    values={"period": q.lately},
    sql=q.FULL_PLAYS,
    measure=lambda api, t, v: look.play_counts(api, v.period, completed=True)[t["id"]],
    counts=ROUND_COUNTS[:-2],
    needs=[w.AGGREGATION],
    topic="plays",
)
most_streamed = w.ranking(
    "most_streamed",
    sql="t.stream_count",
    measure=lambda api, t, v: look.fact(api, t, "stream_count"),
    counts=ROUND_COUNTS,
    needs=[w.AGGREGATION],
)
least_streamed = w.ranking(
    "least_streamed",
    sql="t.stream_count",
    measure=lambda api, t, v: look.fact(api, t, "stream_count"),
    counts=ROUND_COUNTS,
    lowest=True,
    needs=[w.AGGREGATION],
)


def _best_of_each(name: str, column: str, most: int) -> w.Cut:
    def read(api: w.Client, rows: list[w.Row], v: w.Values) -> list[w.Row]:
        groups = defaultdict(list)
        for track in rows:
            groups[track[column]].append(track)
        return [
            track
            for group in groups.values()
            for track in (_by_streams(api, group) if len(group) > most else group)[:most]
        ]

    sql = f"""SELECT t.* FROM {{rows}} t
        WHERE (SELECT count(*) FROM {{rows}} o
            WHERE o.{column} = t.{column} AND o.stream_count > t.stream_count) < {most}"""
    namesakes = """SELECT a.name FROM {rows} t JOIN artists a ON a.id = t.artist_id
        GROUP BY a.name HAVING count(DISTINCT a.id) > 1"""
    doubts = _STREAM_TIE | {"two artists of one name": namesakes}
    return w.Cut(name, sql=sql, read=read, doubts=doubts, needs=[w.AGGREGATION])


one_per_artist = _best_of_each("one_per_artist", "artist_id", 1)
two_per_album = _best_of_each("two_per_album", "album_id", 2)


def _within_time(api: w.Client, rows: list[w.Row], v: w.Values) -> list[w.Row]:
    chosen, left = [], v.minutes * 60
    for track in _by_streams(api, rows):
        left -= track["duration_seconds"]
        if left < 0:
            break
        chosen.append(track)
    return chosen


within_time = w.Cut(
    "within_time",
    values={"minutes": q.number(40, 45, 50, 60, 75, 90)},
    sql="""SELECT t.* FROM {rows} t
        WHERE (SELECT sum(o.duration_seconds) FROM {rows} o
            WHERE o.stream_count [[>= ~ >]] t.stream_count) <= {minutes} * 60""",
    read=_within_time,
    doubts=_STREAM_TIE | q.WITHDRAWN,
    needs=[w.AGGREGATION, w.OWN_WRITES],
)


def _reserve(draw: w.Draw) -> int:
    (free,) = draw.column(f"SELECT {q.FREE_STORAGE}")
    return draw.choice(range(max(10, (free - 160) // 10 * 10), free - 40, 10))


def _within_storage(api: w.Client, rows: list[w.Row], v: w.Values) -> list[w.Row]:
    chosen, left = [], look.free_storage(api) - v.reserve
    downloaded = look.ids(api.items("list_downloads"))
    for track in rows:
        if track["available"] and track["id"] not in downloaded and look.fact(api, track, "size_mb") <= left:
            left -= look.fact(api, track, "size_mb")
            chosen.append(track)
    return chosen


within_storage = w.Cut(
    "within_storage",
    values={"reserve": _reserve},
    sql=f"""
WITH RECURSIVE queue AS (
  SELECT id, size_mb, row_number() OVER (ORDER BY position) AS place FROM {{rows}}
  WHERE available AND id NOT IN {q.MY_DOWNLOADS}
), walk (place, room, taken) AS (
  SELECT CAST(0 AS BIGINT), {q.FREE_STORAGE} - {{reserve}}, CAST(NULL AS TEXT)
  UNION ALL
  SELECT n.place, CASE WHEN n.size_mb <= room THEN room - n.size_mb ELSE [[room ~ 0]] END,
    CASE WHEN n.size_mb <= room THEN n.id END
  FROM walk JOIN queue n ON n.place = walk.place + 1
)
SELECT * FROM {{rows}} WHERE id IN (SELECT taken FROM walk)""",
    read=_within_storage,
    needs=[w.AGGREGATION, w.OWN_WRITES, w.UNGUARDED],
)


def _wanted_room(draw: w.Draw) -> int:
    (free,) = draw.column(f"SELECT {q.FREE_STORAGE}")
    return draw.choice(range(free // 50 * 50 + 100, free + 220, 50))


def _until_free(api: w.Client, rows: list[w.Row], v: w.Values) -> list[w.Row]:
    chosen, free = [], look.free_storage(api)
    for track in sorted(rows, key=lambda track: track["added_at"]):
        if free < v.room:
            free += track["size_mb"]
            chosen.append(track)
    return chosen


until_free = w.Cut(
    "until_free",
    values={"room": _wanted_room},
    sql=f"""SELECT t.* FROM {{rows}} t WHERE {q.FREE_STORAGE}
  + coalesce((SELECT sum(o.size_mb) FROM {{rows}} o WHERE o.added_at [[< ~ <=]] t.added_at), 0) < {{room}}""",
    read=_until_free,
    doubts={
        "two downloads at one moment": "SELECT added_at FROM {rows} GROUP BY added_at HAVING count(*) > 1"
    },
    needs=[w.AGGREGATION, w.OWN_WRITES],
)

_LISTED = "(SELECT track_id FROM playlist_tracks WHERE playlist_id = {playlist})"


def _wanted_size(draw: w.Draw) -> int:
    (size,) = draw.column(f"SELECT count(*) FROM {_LISTED}")
    return draw.choice(range(size // 5 * 5 + 5, size + 14, 5))


def _top_up(api: w.Client, rows: list[w.Row], v: w.Values) -> list[w.Row]:
    listed = look.ids(look.entries(api, v.playlist))
    fresh = [track for track in rows if track["available"] and track["id"] not in listed]
    return _by_streams(api, fresh)[: max(0, v.size - len(listed))]


top_up = w.Cut(
    "top_up",
    values={"size": _wanted_size},
    sql=f"""SELECT * FROM {{rows}} WHERE id IN (
  SELECT id FROM (
    SELECT id, row_number() OVER (ORDER BY stream_count DESC) AS place FROM {{rows}}
    WHERE available AND id NOT IN {_LISTED}
  ) WHERE place <= {{size}} - (SELECT count(*) FROM {_LISTED}))""",
    read=_top_up,
    doubts=_STREAM_TIE,
    needs=[w.AGGREGATION, w.OWN_WRITES],
)
