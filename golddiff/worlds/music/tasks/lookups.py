"""How the reference finds things out, through public tools alone."""

from collections import Counter
from typing import Any

from golddiff.world import Client, Period, Row

Named = tuple[str, str | None]  # a name, and what tells it from a namesake


def ids(rows: list[Row]) -> set[str]:
    return {row["id"] for row in rows}


def fact(api: Client, track: Row, name: str) -> Any:
    """A field of a track, looked up only if the list that showed it left that out."""
    return track[name] if name in track else api.call("get_track", track_id=track["id"])[name]


def year(api: Client, track: Row) -> int:
    return int(fact(api, track, "released_on")[:4])


def main_genre(api: Client, track: Row) -> str:
    parents: dict[str, str] = {genre["name"]: genre["parent"] for genre in api.call("list_genres")["items"]}
    return parents[fact(api, track, "genre")]


def playlist_id(api: Client, name: str, **whose: str) -> str:
    return str(next(each["id"] for each in api.items("list_playlists", **whose) if each["name"] == name))


def entries(api: Client, name: str) -> list[Row]:
    return api.items("list_playlist_tracks", playlist_id=playlist_id(api, name))


def contents(api: Client) -> dict[str, set[str]]:
    """The tracks of each of the user's playlists."""
    return {
        each["id"]: ids(api.items("list_playlist_tracks", playlist_id=each["id"]))
        for each in api.items("list_playlists")
    }


def friend_id(api: Client, friend: Named) -> str:
    name, city = friend
    friends = api.items("list_friends")
    return str(next(each["id"] for each in friends if each["name"] == name and city in (None, each["city"])))


def artist_id(api: Client, artist: Named) -> str:
    name, country = artist
    found = api.items("search_artists", query=name)
    return str(
        next(each["id"] for each in found if each["name"] == name and country in (None, each["country"]))
    )


def history(api: Client, period: Period) -> list[Row]:
    return api.items("list_history", first_day=period.first_day, last_day=period.last_day)


def play_counts(
    api: Client, period: Period, by: str = "track_id", completed: bool | None = None
) -> Counter[str]:
    return Counter(play[by] for play in history(api, period) if completed in (None, play["completed"]))


def stars(api: Client) -> dict[str, int]:
    return {rating["track_id"]: rating["stars"] for rating in api.items("list_ratings")}


def free_storage(api: Client) -> int:
    profile = api.call("get_profile")
    return int(profile["storage_limit_mb"] - profile["storage_used_mb"])


def obeys_rules(api: Client, track: Row, playlist_id: str) -> bool:
    rules = api.call("get_playlist", playlist_id=playlist_id)
    return (
        (rules["allow_explicit"] or not fact(api, track, "explicit"))
        and not 0 < (rules["max_duration_seconds"] or 0) < fact(api, track, "duration_seconds")
        and year(api, track) >= (rules["min_release_year"] or 0)
        and (not rules["min_bpm"] or fact(api, track, "bpm") >= rules["min_bpm"])
    )
