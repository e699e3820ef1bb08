"""Clauses that compare one field of a player or a hero with a value that some row sits on."""

import operator

from golddiff import world as w

from .lookups import fact
from .queries import day_of

# Each comparison, and the one that a careless reader takes it for.
_COMPARISONS = {">=": (operator.ge, ">"), "<": (operator.lt, "<="), "<=": (operator.le, "<")}


def number_is(name: str, field: str, sign: str, *, step: int = 1, listed: bool = False) -> w.Clause:
    """The request states the value as `{field}`. A field that is not `listed` costs a call for each row."""
    compare, slip = _COMPARISONS[sign]
    return w.Clause(
        name,
        sql=f"t.{field} [[{sign} ~ {slip}]] {{{field}}}",
        values={field: w.boundary(f"t.{field}", step=step)},
        keeps=lambda api, row, v: compare(fact(api, row, field), getattr(v, field)),
        needs=[w.BOUNDARY],
        topic=field,
        costly=not listed,
    )


def day_is(name: str, field: str, sign: str, *, listed: bool = False) -> w.Clause:
    """The request states the value as `{day}`."""
    compare, slip = _COMPARISONS[sign]
    return w.Clause(
        name,
        sql=f"{day_of(f't.{field}')} [[{sign} ~ {slip}]] {{day}}",
        values={"day": w.boundary_day(f"t.{field}")},
        keeps=lambda api, row, v: compare(fact(api, row, field)[:10], v.day),
        needs=[w.BOUNDARY],
        topic=field,
        costly=not listed,
    )
