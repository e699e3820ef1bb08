"""The ways of drawing the values that requests state."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from golddiff import world as w

Drawer = Callable[[w.Draw], Any]

HAS_REQUIREMENTS = (
    "(n.needs_voice OR coalesce(n.min_rating, n.max_rating, n.min_level, n.min_conduct, 0) > 0)"
)
_SEATS_TAKEN = "(SELECT count(*) FROM seats WHERE room_id = n.id)"


def any_of(*options: object) -> Drawer:
    return lambda draw: draw.choice(options)


def said(name: str, *options: object) -> Drawer:
    """One of these, in the words that `[phrases]` has for it."""
    return w.phrased(name, any_of(*options))


def gold(drawer: Drawer) -> Drawer:
    def draw_value(draw: w.Draw) -> w.Stated:
        amount = drawer(draw)
        return w.Stated(amount, f"{amount:,}")

    return draw_value


def days_ago(least: int, most: int) -> Drawer:
    return lambda draw: draw.day(draw.now.date() - timedelta(draw.rng.randint(least, most)))


def lately(draw: w.Draw) -> w.Stated:
    """A `Period` of two to four weeks that runs until now."""
    start = days_ago(13, 28)(draw)
    period = w.Period(date.fromisoformat(start.value), draw.now.date() + timedelta(1))
    return w.Stated(period, draw.phrase("since_day", day=start.text))


last_month = w.month(back=(1,))
one_month = w.month(back=(1, 1, 2))


def spell(draw: w.Draw) -> Any:
    return draw.choice([lately, one_month])(draw)


def coming_day(draw: w.Draw) -> w.Stated:
    return draw.day(draw.now.date() + timedelta(draw.rng.randint(1, 7)))


def coming_days(least: int, most: int) -> Drawer:
    """A `Period` of so many days within the week ahead."""

    def draw_value(draw: w.Draw) -> w.Stated:
        length = draw.rng.randint(least, most)
        start = draw.now.date() + timedelta(draw.rng.randint(1, 8 - length))
        first, last = draw.day(start).text, draw.day(start + timedelta(length - 1)).text
        text = draw.phrase("from_to", first=first, last=last)
        return w.Stated(w.Period(start, start + timedelta(length)), text)

    return draw_value


def _my_room(where: str) -> Drawer:
    return w.named("SELECT * FROM rooms WHERE host_id = {me}", where=where)


strict_room = _my_room(HAS_REQUIREMENTS)
# A solver could fairly think that a room's requirements bind it, so these have none.
empty_room = _my_room(f"NOT {HAS_REQUIREMENTS} AND n.capacity - {_SEATS_TAKEN} >= 10")
full_room = _my_room(f"NOT {HAS_REQUIREMENTS} AND n.capacity = {_SEATS_TAKEN}")

friend = w.named(
    """SELECT p.id, p.name, p.region AS detail FROM friendships f JOIN players p ON p.id = f.friend_id
    WHERE f.player_id = {me}""",
    detail="friend_on",
)
group = w.pick("SELECT DISTINCT group_name FROM friendships WHERE player_id = {me} AND group_name <> ''")
role = said("role", "tank", "fighter", "mage", "archer", "support")
mode = said("mode", "ranked", "ranked", "casual")
