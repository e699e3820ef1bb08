"""Dates and times of day, as the reference reckons with them."""

import tomllib
from datetime import date
from pathlib import Path

from golddiff.world import Row

# A solver is told this in its system prompt.
TODAY: date = tomllib.loads((Path(__file__).parents[1] / "world.toml").read_text("utf-8"))["now"].date()
OPENS, CLOSES = "09:00", "18:00"


def minute(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:])


def shifted(time: str, minutes: int) -> str:
    return "{:02}:{:02}".format(*divmod(minute(time) + minutes, 60))


def length(meeting: Row) -> int:
    return minute(meeting["ends"]) - minute(meeting["starts"])


def overlap(one: Row, other: Row) -> bool:
    return bool(
        one["day"] == other["day"] and one["starts"] < other["ends"] and other["starts"] < one["ends"]
    )
