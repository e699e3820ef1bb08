"""Friends, playlists and recommendations."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from golddiff.world import Fill, Row, fills

from .listeners import liked, since

# A keen listener's playlists: how many of each sort, and how long they are.
SORTS = {"long": (4, 34, 62), "ruled": (2, 32, 48), "genre": (4, 4, 12), "short": (9, 2, 14)}


@fills("friendships")
def friendships(fill: Fill) -> Iterator[Row]:
    people = fill.rows("users")
    for place, user in enumerate(people):
        for other in people[max(0, place - 59) : place]:
            if fill.rng.random() < 0.12 + 0.2 * (user["_keen"] + other["_keen"]):
                day = fill.moment(
                    max(user["joined_at"], other["joined_at"]), fill.now - timedelta(days=200)
                ).date()
                yield {"user_id": user["id"], "friend_id": other["id"], "since": day}
                yield {"user_id": other["id"], "friend_id": user["id"], "since": day}


@fills("playlists")
def playlists(fill: Fill) -> Iterator[Row]:
    parents = [genre for genre in fill.rows("genres") if not genre["parent_id"]]
    for user in fill.rows("users"):
        sorts = [sort for sort, (count, *_) in SORTS.items() for _ in range(count)]
        sorts = sorts if user["_keen"] else ["long", "short", "short"]
        genres = fill.rng.sample(parents, SORTS["genre"][0])
        for sort, name in zip(sorts, fill.rng.sample(fill.words["playlist"], len(sorts)), strict=True):
            genre = genres.pop() if sort == "genre" else None
            description = f"{sort}_description" if sort in ("genre", "ruled") else "description"
            yield {
                "owner_id": user["id"],
                "name": name,
                "description": fill.phrase(description, genre=genre and genre["name"]),
                "visibility": "public" if fill.rng.random() < 0.6 else "private",
                "created_at": fill.moment(user["joined_at"], fill.now - timedelta(days=60)),
                "allow_explicit": True,
                "_owner": user,
                "_sort": sort,
                "_genre": genre,
            } | (_house_rules(fill) if sort == "ruled" else {})


def _house_rules(fill: Fill) -> Row:
    rules = {
        "allow_explicit": False,
        "max_duration_seconds": fill.rng.choice([270, 300, 330]),
        "min_bpm": fill.rng.choice([90, 100, 110]),
        "min_release_year": fill.now.year - fill.rng.randrange(14, 26),
    }
    return dict(fill.rng.sample(list(rules.items()), fill.rng.randint(2, 3)))


@fills("users.pinned_playlist_id")
def pinned(fill: Fill) -> Iterator[Row]:
    shown = (
        each for each in fill.rows("playlists") if each["_sort"] == "long" and each["visibility"] == "public"
    )
    for owner_id, playlist in {each["owner_id"]: each for each in shown}.items():
        yield {"id": owner_id, "pinned_playlist_id": playlist["id"]}


@fills("playlist_collaborators", after=["friendships"])
def playlist_collaborators(fill: Fill) -> Iterator[Row]:
    friends = _grouped(fill.rows("friendships"), "user_id")
    for playlist in fill.rows("playlists"):
        if playlist["_sort"] == "ruled" or fill.rng.random() < 0.4:
            # The same few friends turn up on most of someone's playlists.
            close = friends[playlist["owner_id"]][:4]
            for friend in fill.rng.sample(close, min(len(close), fill.rng.randint(1, 3))):
                met = datetime.combine(friend["since"], datetime.min.time())
                added_at = fill.moment(max(playlist["created_at"], met), fill.now - timedelta(days=30))
                yield {"playlist_id": playlist["id"], "user_id": friend["friend_id"], "added_at": added_at}


@fills("playlist_tracks", after=["playlist_collaborators"])
def playlist_tracks(fill: Fill) -> Iterator[Row]:
    collaborators = _grouped(fill.rows("playlist_collaborators"), "playlist_id")
    for playlist in fill.rows("playlists"):
        owner, genre = playlist["_owner"], playlist["_genre"]
        _, shortest, longest = SORTS[playlist["_sort"]]
        if genre:
            fitting = [track for track in owner["_known"] if track["_parent_genre"] == genre["id"]]
            chosen = fill.rng.sample(fitting, min(len(fitting) // 2, fill.rng.randint(shortest, longest)))
        else:
            chosen = liked(fill, owner, (shortest, longest), (shortest, longest))
        helpers = collaborators[playlist["id"]]
        for track in chosen:
            adder = {"user_id": owner["id"], "added_at": playlist["created_at"]}
            adder = fill.rng.choice(helpers) if helpers and fill.rng.random() < 0.6 else adder
            yield {
                "playlist_id": playlist["id"],
                "track_id": track["id"],
                "position": 0,
                "added_by": adder["user_id"],
                "added_at": fill.moment(max(adder["added_at"], track["_out"])),
            }


@fills("recommendations", after=["friendships", "playlists"])
def recommendations(fill: Fill) -> Iterator[Row]:
    people = {user["id"]: user for user in fill.rows("users")}
    lists = _grouped([each for each in fill.rows("playlists") if each["_sort"] == "short"], "owner_id")
    received: set[tuple[str, str]] = set()
    for friendship in fill.rows("friendships"):
        sender, recipient = people[friendship["user_id"]], people[friendship["friend_id"]]
        # Most friends send little, and a few send a lot.
        count = (
            fill.rng.choices([0, 2, 5, 16], [7, 6, 5, 3])[0] if recipient["_keen"] else fill.rng.randrange(2)
        )
        for track in liked(fill, sender, (count, count), (count // 2, count)):
            if (recipient["id"], track["id"]) not in received:
                received.add((recipient["id"], track["id"]))
                playlist = fill.rng.choice(lists[recipient["id"]][:5])["name"]
                yield {
                    "sender_id": sender["id"],
                    "recipient_id": recipient["id"],
                    "track_id": track["id"],
                    "note": fill.phrase("note", playlist=playlist),
                    "sent_at": since(fill, fill.now - timedelta(days=190), track["_out"]),
                    "status": fill.rng.choices(["new", "accepted", "dismissed"], [14, 3, 2])[0],
                }


def _grouped(rows: list[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
