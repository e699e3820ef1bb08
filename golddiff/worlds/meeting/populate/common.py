"""What several fillers share."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from typing import TypeVar

from golddiff.world import Fill, Row

T = TypeVar("T")


def weighted(fill: Fill, weights: Mapping[T, float]) -> T:
    return fill.rng.choices(list(weights), list(weights.values()))[0]


def ago(fill: Fill, days: int) -> datetime:
    return fill.now - timedelta(days=days)


def in_office_hours(fill: Fill, start: datetime, end: datetime | None = None) -> datetime:
    moment = fill.moment(start, end)
    shifted = moment.replace(hour=8 + moment.hour * 10 // 24)
    return shifted if start <= shifted <= (end or fill.now) else moment


def working_days(fill: Fill, back: int, ahead: int) -> list[date]:
    """Those from so many calendar days ago until so many ahead."""
    today = fill.now.date()
    days = (row["day"] for row in fill.rows("company_days") if row["working"])
    return [day for day in days if -back <= (day - today).days <= ahead]


def clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def numbered(names: list[str], place: int) -> str:
    """A name from the list, with a number once a large world has used them all."""
    lap, index = divmod(place, len(names))
    return f"{names[index]} {lap + 1}" if lap else names[index]


def grouped(rows: Iterable[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def heads(fill: Fill) -> list[Row]:
    """The heads of departments. Each has `_staff`, everyone under them, and `_leads`."""
    return [person for person in fill.rows("people") if "_staff" in person]


def current(people: Iterable[Row]) -> list[Row]:
    return [person for person in people if not person["left_on"]]
