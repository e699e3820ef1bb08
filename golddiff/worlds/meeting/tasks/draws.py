"""The ways of drawing values that several parts share."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from golddiff import world as w

from . import queries as q

Drawer = Callable[[w.Draw], Any]

NO_RULES = "NOT n.permanent_only AND n.min_grade IS NULL AND n.only_site_id IS NULL"
_SIGN_UPS = "(SELECT chat_id FROM messages WHERE mention_id IS NOT NULL AND chat_id = n.id)"


def number(*options: int) -> Drawer:
    return lambda draw: draw.choice(options)


def time_of_day(*options: str) -> Drawer:
    return lambda draw: draw.choice(options)


def _monday(draw: w.Draw, weeks_ahead: int) -> date:
    return draw.now.date() + timedelta(days=7 * weeks_ahead - draw.now.weekday())


def _span(draw: w.Draw, first: date, last: date, form: str = "span") -> w.Stated:
    if form == "span" and first.month == last.month:
        form = "span_in_month"
    months = {"first_month": draw.wording.month(first), "last_month": draw.wording.month(last)}
    text = draw.phrase(form, first=first.day, last=last.day, **months)
    return w.Stated(w.Period(first, last + timedelta(days=1)), text)


def weeks(count: int, ahead: tuple[int, ...]) -> Drawer:
    """A `Period` of whole working weeks, which starts so many weeks ahead."""

    def draw_value(draw: w.Draw) -> w.Stated:
        start = draw.choice(ahead)
        first = _monday(draw, start)
        form = "span" if count > 1 else "next_week" if start == 1 else "week"
        return _span(draw, first, first + timedelta(days=7 * count - 3), form)

    return draw_value


def recent_days(draw: w.Draw) -> w.Stated:
    today = draw.now.date()
    return _span(draw, today - timedelta(days=draw.choice([9, 14, 15, 16])), today - timedelta(days=1))


def working_day(draw: w.Draw) -> w.Stated:
    sql = "SELECT day FROM company_days WHERE working AND day BETWEEN {first} AND {last}"
    days = draw.column(sql, first=_monday(draw, 1), last=_monday(draw, 4))
    return draw.day(date.fromisoformat(draw.choice(days)))


def days_ago(*options: int) -> Drawer:
    return lambda draw: draw.day(draw.now.date() - timedelta(days=draw.choice(options)))


def _not_yet_named(drawer: Drawer) -> Drawer:
    def draw_value(draw: w.Draw) -> w.Stated:
        taken = {value.key for value in draw.values.values() if isinstance(value, w.Stated)}
        drawn: list[w.Stated] = [drawer(draw), drawer(draw)]
        return draw.choice([value for value in drawn if value.key not in taken])

    return draw_value


def my_chat(where: str) -> Drawer:
    """A chat `n` that the user owns."""
    joined = "SELECT * FROM chats WHERE id IN (SELECT chat_id FROM chat_members WHERE person_id = {me})"
    return _not_yet_named(w.named(joined, where=f"n.owner_id = {{me}} AND NOT n.archived AND {where}"))


def person(where: str) -> Drawer:
    """Someone `n` who is still with the company, and is not the user."""
    everyone = """SELECT p.id, p.name, p.left_on, p.department_id, d.name AS detail
        FROM people p JOIN departments d ON d.id = p.department_id"""
    drawer = w.named(everyone, where=f"n.id <> {{me}} AND n.left_on IS NULL AND {where}", detail="person_in")
    return _not_yet_named(drawer)


def gathering(draw: w.Draw) -> w.Stated:
    """One of the user's large upcoming meetings, as (title, day)."""
    mine = "SELECT id, title, day FROM meetings t WHERE organiser_id = {me}"
    row = draw.choice(draw.rows(f"{mine} AND day > {{now}} AND {q.invited()} > 13 AND chat_id IS NULL"))
    text = draw.phrase("meeting_on", title=row["title"], day=draw.day(date.fromisoformat(row["day"])).text)
    lookup = draw.sql(
        f"{mine} AND title = {{_title}} AND day = {{_day}}", _title=row["title"], _day=row["day"]
    )
    return w.Stated((row["title"], row["day"]), text, key=row["id"], lookup=lookup)


def site(draw: w.Draw) -> w.Stated:
    """Mostly the site that most of the selection is at."""
    found = draw.choice(draw.rows("SELECT s.id, s.name FROM {rows} t JOIN sites s ON s.id = t.site_id"))
    return w.Stated(found["name"], found["name"], key=found["id"])


team = _not_yet_named(w.named("SELECT * FROM departments", where=f"n.parent_id = {q.MY_DEPARTMENT}"))
other_department = w.named(
    "SELECT * FROM departments", where=f"n.parent_id IS NULL AND n.id <> {q.MY_DEPARTMENT}"
)
large_chat = my_chat(
    f"n.member_count > 36 AND n.department_id IS NULL AND {NO_RULES} AND n.id NOT IN {_SIGN_UPS}"
)
sign_up_chat = my_chat(f"n.id IN {_SIGN_UPS}")
# A solver could fairly think that a destination's rules bind it.
plain_chat = my_chat(f"n.member_count < 24 AND {NO_RULES}")
ruled_chat = my_chat(f"NOT ({NO_RULES})")

one_week = weeks(1, (1, 1, 2, 3))
later_week = weeks(1, (4, 5))
fortnight = weeks(2, (1, 1, 2, 3))
four_weeks = weeks(4, (1, 2))
