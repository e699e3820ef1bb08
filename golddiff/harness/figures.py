"""Numbers as the terminal and the report show them."""

from golddiff.schemas.scores import Interval

NONE = "–"


def percent(rate: float | None) -> str:
    return NONE if rate is None else f"{rate * 100:.1f}"


def points(gap: float) -> str:
    return f"{gap * 100:+z.1f}"


def span(interval: Interval | None) -> str:
    return "" if interval is None else f"{interval[0] * 100:z.0f} to {interval[1] * 100:z.0f}"
