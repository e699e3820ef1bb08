"""What several fillers share."""

from collections import defaultdict
from datetime import datetime, timedelta

from golddiff.world import Fill, Row

ROLES = ["tank", "fighter", "mage", "archer", "support"]
MODES = {"ranked": 11, "casual": 6, "brawl": 3}
DAYS_OF_HISTORY = 108


def ago(fill: Fill, least_days: float, most_days: float) -> datetime:
    return fill.moment(fill.now - timedelta(most_days), fill.now - timedelta(least_days))


def weighted(fill: Fill, odds: dict[str, int]) -> str:
    return fill.rng.choices(list(odds), list(odds.values()))[0]


def captains(fill: Fill) -> list[Row]:
    return [player for player in fill.rows("players") if "_squad" in player]


def grouped(rows: list[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
