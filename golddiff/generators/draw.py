"""Draw a task's values from the data, so that some row sits on each boundary."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, TypeVar

from golddiff.engine.candidate import Rejected
from golddiff.engine.instance import Copy
from golddiff.engine.schema import quoted
from golddiff.generators.taiwan.dates import month_start
from golddiff.generators.template import Period, Sql, Stated, render
from golddiff.generators.wording import Wording
from golddiff.schemas.base import Row
from golddiff.schemas.cases import Change

T = TypeVar("T")


@dataclass
class Draw:
    """Queries may use `{me}`, `{now}`, the values drawn so far, and `{rows}`, the selection so far."""

    rng: random.Random
    now: datetime
    wording: Wording
    # Gives the world as the earlier stages leave it. Most draws never ask.
    _copy: Callable[[], Copy]
    values: dict[str, Any]
    steps: list[tuple[str, str]] = field(default_factory=list)
    # The parts of this stage that are still to be drawn.
    pending: Sequence[object] = ()

    def changes(self) -> list[Change]:
        """What the earlier stages did."""
        return self._copy().changes()

    def sql(self, template: str, /, **values: Any) -> str:
        if "{rows}" not in template:
            return render(template, self.values | values)
        query = render(template, self.values | values | {"rows": Sql(self.steps[-1][0])})
        return chained([*self.steps, ("asked", query)])

    def rows(self, template: str, /, **values: Any) -> list[Row]:
        # Sorted, so that a draw does not depend on the query plan.
        return sorted(self._copy().rows(self.sql(template, **values)), key=repr)

    def column(self, template: str, /, **values: Any) -> list[Any]:
        return [next(iter(row.values())) for row in self.rows(template, **values)]

    def tie_break(self) -> Sql:
        """A column of the rows `t` that settles their order: `id`, or else their first."""
        columns = next(map(list, self.rows("SELECT * FROM {rows} LIMIT 1")), ["id"])
        return Sql("t.id" if "id" in columns else f"t.{quoted(columns[0])}")

    def choice(self, options: Sequence[T]) -> T:
        """One of these. With none, the candidate is given up."""
        if not options:
            raise Rejected("no fit", "the data has no value for a part")
        return self.rng.choice(options)

    def phrase(self, name: str, /, **slots: Any) -> str:
        """One of the wordings under `name` in the table `[phrases]`."""
        return self.wording.phrase(name, self.rng, **slots)

    def day(self, day: date) -> Stated:
        form = "day" if day.year == self.now.year else "day_of_year"
        return Stated(day.isoformat(), self.phrase(form, **self.wording.date_slots(day)))


Drawer = Callable[[Draw], Any]


def chained(steps: Sequence[tuple[str, str]]) -> str:
    """One query from named steps, each of which may read those before it."""
    body = ",\n".join(f"{name} AS (\n  {query.replace(chr(10), chr(10) + '  ')}\n)" for name, query in steps)
    return f"WITH {body}\nSELECT * FROM {steps[-1][0]}"


def pick(sql: str) -> Drawer:
    """A value from the first column of a query."""
    return lambda draw: draw.choice(draw.column(sql))


def phrased(name: str, drawer: Drawer | None = None) -> Drawer:
    """A value said through `[phrases]`, under `name.value`. Without a drawer, a phrase that is the value."""

    def draw_value(draw: Draw) -> Stated:
        if drawer is None:
            text = draw.phrase(name)
            return Stated(text, text)
        value = drawer(draw)
        return Stated(value, draw.phrase(f"{name}.{value}"))

    return draw_value


def boundary(sql: str, *, step: int = 1, least: int | None = None) -> Drawer:
    """A round value that the expression takes on some row `t`, with rows on both sides of it."""

    def draw_value(draw: Draw) -> int:
        found = sorted(value for value in draw.column(f"SELECT {sql} FROM {{rows}} t") if value is not None)
        inside = {value for value in found if found[0] < value < found[-1] and value % step == 0}
        value: int = draw.choice(sorted(value for value in inside if least is None or value >= least))
        return value

    return draw_value


def boundary_day(sql: str) -> Drawer:
    """A day on which the time `sql` falls for some row `t`."""

    def draw_value(draw: Draw) -> Stated:
        days = sorted({value[:10] for value in draw.column(f"SELECT {sql} FROM {{rows}} t") if value})
        return draw.day(date.fromisoformat(draw.choice(days[1:-1])))

    return draw_value


def cut_off(order: str, counts: Collection[int]) -> Drawer:
    """One of `counts` at which this ordering of the rows `t` has no tie."""
    places = f"SELECT DISTINCT rank() OVER (ORDER BY {order}) - 1 FROM {{rows}} t"
    return lambda draw: draw.choice([count for count in draw.column(places) if count in counts])


def month(*, back: Sequence[int] = (1, 2, 3), until_now: bool = False) -> Drawer:
    """A `Period`: a calendar month so many months back, or all the time since it began."""

    def draw_value(draw: Draw) -> Stated:
        def stated(months_back: int, near_misses: tuple[Stated, ...] = ()) -> Stated:
            start = month_start(draw.now, -months_back)
            end = draw.now.date() + timedelta(days=1) if until_now else month_start(start, 1)
            form = "since_month" if until_now else "month"
            if start.year != draw.now.year:
                form += "_of_year"
            elif months_back == 1 and draw.rng.random() < 0.5:
                form += "_last"
            text = draw.phrase(form, **draw.wording.date_slots(start))
            return Stated(Period(start, end), text, near_misses)

        months_back = draw.choice(back)
        return stated(months_back, (stated(months_back + 1),))

    return draw_value


def named(sql: str, *, where: str = "TRUE", detail: str | None = None) -> Drawer:
    """A row, which the request gives by name. `sql` yields the `id` and `name` of all that it could mean.

    `where` narrows what is drawn, as a condition on the row `n`. With `detail`, the value is the pair
    (name, detail): a namesake is told apart by the query's column `detail`, in the phrase of that name.
    The detail is None for a row with no namesake.
    """
    namesakes = f"SELECT * FROM ({sql}) WHERE lower(name) = lower({{_name}})"

    def draw_value(draw: Draw) -> Stated:
        row = draw.choice(draw.rows(f"SELECT * FROM ({sql}) n WHERE {where}"))
        name, lookup = row["name"], draw.sql(namesakes, _name=row["name"])
        others = [other for other in draw.rows(namesakes, _name=name) if other["id"] != row["id"]]
        if detail is None or not others:
            return Stated(name if detail is None else (name, None), name, key=row["id"], lookup=lookup)
        text = draw.phrase(detail, name=name, detail=row["detail"])
        mix_ups = tuple(Stated(None, f"the other {name}", key=other["id"]) for other in others)
        lookup = draw.sql(f"{namesakes} AND detail = {{_detail}}", _name=name, _detail=row["detail"])
        return Stated((name, row["detail"]), text, mix_ups, row["id"], lookup)

    return draw_value
