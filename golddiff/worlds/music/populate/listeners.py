"""Users and their own libraries. All of a user's lists draw on one taste, so they overlap as real ones do."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from golddiff.world import Fill, Row, fills

KEEN_SHARE = 0.4
MONTHS_OF_HISTORY = 5
DEVICES = {"phone": 9, "laptop": 4, "speaker": 3, "car": 3}


def liked(fill: Fill, user: Row, keen: tuple[int, int], casual: tuple[int, int]) -> list[Row]:
    """Some of the tracks that a user knows. How many depends on how keen they are."""
    count = fill.rng.randint(*(keen if user["_keen"] else casual))
    return fill.sample(user["_known"], count, lambda track: user["_fondness"][track["id"]])


def since(fill: Fill, *earliest: datetime) -> datetime:
    """A moment after all of these, more often a recent one."""
    return max(fill.moment(max(earliest)), fill.moment(max(earliest)))


@fills("users", after=["tracks"])
def users(fill: Fill) -> Iterator[Row]:
    by_artist = defaultdict(list)
    for track in fill.rows("tracks"):
        by_artist[track["artist_id"]].append(track)
    name = ""
    count = max(20, fill.scaled(60))
    for place in range(count):
        name = name if place % 9 == 1 else fill.person()
        taste = fill.sample(fill.rows("artists"), 48, lambda artist: artist["_fame"] ** 1.5)
        love = {artist["id"]: fill.rng.uniform(0.2, 1.8) ** 2 for artist in taste}
        heard = [track for artist in taste for track in by_artist[artist["id"]]]
        weight = {track["id"]: love[track["artist_id"]] * track["_appeal"] ** 2 for track in heard}
        known = fill.sample(heard, 230, lambda track, weight=weight: weight[track["id"]])  # type: ignore[misc]
        cities = fill.words["cities"]
        yield {
            "name": name,
            "city": cities[place % len(cities)],
            "joined_at": fill.moment(fill.now - timedelta(days=2200), fill.now - timedelta(days=900)),
            "storage_limit_mb": fill.rng.randrange(250, 450),
            "_keen": place < count * KEEN_SHARE,
            "_taste": taste,
            "_known": known,
            "_fondness": {track["id"]: fill.rng.uniform(0.4, 2) ** 2 for track in known},
        }


@fills("favourites")
def favourites(fill: Fill) -> Iterator[Row]:
    for user in fill.rows("users"):
        for track in liked(fill, user, (75, 120), (25, 60)):
            yield _kept(fill, user, track)


@fills("downloads")
def downloads(fill: Fill) -> Iterator[Row]:
    for user in fill.rows("users"):
        for track in liked(fill, user, (50, 85), (0, 10)):
            yield _kept(fill, user, track)


@fills("ratings")
def ratings(fill: Fill) -> Iterator[Row]:
    for user in fill.rows("users"):
        for track in fill.rng.sample(
            user["_known"], int(len(user["_known"]) * (0.5 if user["_keen"] else 0.03))
        ):
            stars = fill.rng.choices(range(1, 6), [2, 3, 4, 5, 4])[0]
            yield {"user_id": user["id"], "track_id": track["id"], "stars": stars}


@fills("saved_albums")
def saved_albums(fill: Fill) -> Iterator[Row]:
    for user in fill.rows("users"):
        known = list({track["album_id"]: track for track in user["_known"]}.values())
        count = fill.rng.randint(*((28, 46) if user["_keen"] else (2, 10)))
        for track in fill.rng.sample(known, min(count, len(known))):
            added_at = since(fill, user["joined_at"], track["_out"])
            yield {"user_id": user["id"], "album_id": track["album_id"], "added_at": added_at}


@fills("artist_follows")
def artist_follows(fill: Fill) -> Iterator[Row]:
    for user in fill.rows("users"):
        candidates = user["_taste"] + fill.rng.sample(
            fill.rows("artists"), min(14, len(fill.rows("artists")))
        )
        ids = list(dict.fromkeys(artist["id"] for artist in candidates))
        for artist_id in fill.rng.sample(ids, int(len(ids) * fill.rng.uniform(0.42, 0.6))):
            yield {
                "user_id": user["id"],
                "artist_id": artist_id,
                "followed_at": since(fill, user["joined_at"]),
                "release_alerts": fill.rng.random() < 0.5,
            }


@fills("muted_artists", after=["artist_follows"])
def muted_artists(fill: Fill) -> Iterator[Row]:
    followed = {(follow["user_id"], follow["artist_id"]) for follow in fill.rows("artist_follows")}
    for user in fill.rows("users"):
        others = [artist for artist in user["_taste"] if (user["id"], artist["id"]) not in followed]
        for artist in fill.rng.sample(others, int(len(others) * (0.45 if user["_keen"] else 0.1))):
            yield {
                "user_id": user["id"],
                "artist_id": artist["id"],
                "muted_at": since(fill, user["joined_at"]),
            }


@fills("plays")
def plays(fill: Fill) -> Iterator[Row]:
    for user in fill.rows("users"):
        tired_of = {track["id"] for track in user["_known"] if fill.rng.random() < 0.3}
        for month in range(MONTHS_OF_HISTORY):
            end = fill.now - timedelta(days=30 * month)
            for track in liked(fill, user, (50, 66), (5, 12)):
                start = max(end - timedelta(days=30), track["_out"])
                repeats = min(9, 1 + int(fill.rng.expovariate(0.45))) if start < end else 0
                for _ in range(repeats):
                    played_at = fill.moment(start, end)
                    # Few listen in the small hours.
                    if played_at.hour < 6 and played_at + timedelta(hours=17) < fill.now:
                        played_at += timedelta(hours=17)
                    yield {
                        "user_id": user["id"],
                        "track_id": track["id"],
                        "played_at": played_at,
                        "device": fill.rng.choices(list(DEVICES), list(DEVICES.values()))[0],
                        "completed": fill.rng.random() < (0.35 if track["id"] in tired_of else 0.85),
                    }


def _kept(fill: Fill, user: Row, track: Row) -> Row:
    added_at = since(fill, user["joined_at"], track["_out"])
    return {"user_id": user["id"], "track_id": track["id"], "added_at": added_at}
