"""Turn a shape into a candidate: draw its values, then assemble its SQL, its solver and its request."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from golddiff.engine.candidate import Candidate, Program
from golddiff.engine.client import Client
from golddiff.engine.instance import Copy
from golddiff.engine.world import World
from golddiff.generators.draw import Draw, chained
from golddiff.generators.family import Family, Shape, segments
from golddiff.generators.parts import Action, Clause, Cut, Hop, Part, Source, Values
from golddiff.generators.request import RequestWriter
from golddiff.generators.template import Sql, Stated, near_misses, render
from golddiff.generators.wording import Wording
from golddiff.schemas.base import Row
from golddiff.schemas.cases import BOUNDARY, CAPABILITIES, FILTERING


@dataclass(frozen=True)
class Bound:
    """A part with the values that it sees, and perhaps a near miss to take."""

    part: Part
    values: Mapping[str, Any]
    slip: tuple[str, str] | None = None

    @property
    def stated(self) -> dict[str, Stated]:
        return {name: value for name, value in self.values.items() if isinstance(value, Stated)}

    def step(self, earlier: Sequence[tuple[str, str]]) -> tuple[str, str]:
        """The part as a named query over the step before it."""
        rows = Sql(earlier[-1][0] if earlier else "")
        sql = render(self.part.sql, {**self.values, "rows": rows}, self.slip)
        if isinstance(self.part, Clause):
            sql = f"SELECT t.* FROM {rows} t\nWHERE {sql}"
        return f"step{len(earlier) + 1}_{self.part.name}", sql


def compose(
    world: World, wording: Wording, copy: Copy, family: Family, shape: Shape, actor: Row, rng: random.Random
) -> Candidate:
    draw = Draw(rng, world.settings.now, wording, copy, {"me": actor["id"], "now": world.now})
    bound: list[Bound] = []
    doubts: dict[str, str] = {}
    for part in _drawing_order(shape.parts):
        for name, drawer in part.values.items():
            value = drawer(draw)
            draw.values[name] = value if isinstance(value, Stated) else Stated(value, str(value))
        doubts |= {f"{part.name}: {doubt}": draw.sql(sql) for doubt, sql in part.doubts.items()}
        bound.append(Bound(part, dict(draw.values)))
        if not isinstance(part, Action):
            draw.steps.append(bound[-1].step(draw.steps))

    values = {each.part: each.stated for each in bound}
    stated = [values[part][name] for part in shape.parts for name in part.values]
    clauses = sum(isinstance(part, Clause) for part in shape.parts)
    needs = {need for part in shape.parts for need in part.needs} | ({FILTERING} if clauses > 1 else set())
    return Candidate(
        family=family.name,
        shape=shape.name,
        actor=actor["id"],
        system=_system_prompt(world, wording, actor),
        request=RequestWriter(wording, rng, shape.parts, values).write(family.name),
        capabilities=[capability for capability in CAPABILITIES if capability in needs],
        clauses=clauses,
        gold=_program(bound),
        misreadings={description: _program(parts) for description, parts in _misreadings(bound)},
        stated=[value.text for value in stated],
        lookups={value.text: value.lookup for value in stated if value.lookup},
        doubts=doubts,
        solve=partial(_solve, shape.parts, values),
        try_everything=partial(_solve, [part for part in shape.parts if not _narrows(part)], values),
    )


def _narrows(part: Part) -> bool:
    return isinstance(part, Clause | Cut)


def _drawing_order(parts: Sequence[Part]) -> Iterator[Part]:
    """Thresholds are drawn last, or another clause would remove the row that sits on them."""
    for head, *clauses in segments(parts):
        yield head
        yield from sorted(clauses, key=lambda clause: BOUNDARY in clause.needs)
    yield from (part for part in parts if isinstance(part, Action))


def _program(bound: Sequence[Bound]) -> Program:
    steps: list[tuple[str, str]] = []
    statements = []
    for each in bound:
        if isinstance(each.part, Action):
            statements.append(render(each.part.sql, each.values, each.slip).removesuffix(";") + ";")
        else:
            steps.append(each.step(steps))
    return Program(chained(steps), "\n".join(statements))


def _misreadings(bound: list[Bound]) -> Iterator[tuple[str, list[Bound]]]:
    several_actions = sum(isinstance(each.part, Action) for each in bound) > 1
    for place, each in enumerate(bound):
        part, before, after = each.part, bound[:place], bound[place + 1 :]
        if _narrows(part) or (several_actions and isinstance(part, Action)):
            yield f"without {part.name}", before + after
        for right, wrong in near_misses(part.sql):
            yield f"with `{wrong}` for `{right}` in {part.name}", [*before, replace(each, slip=(right, wrong)), *after]
        for name in part.values:
            value = each.values[name]
            for number, other in enumerate(value.near_misses):
                description = f'with "{other.text}" for "{value.text}" in {part.name}' + "'" * number
                yield description, [_swapped(later, value, other) for later in bound]


def _swapped(bound: Bound, value: Stated, other: Stated) -> Bound:
    return replace(bound, values={name: other if seen is value else seen for name, seen in bound.values.items()})


def _solve(parts: Sequence[Part], stated: Mapping[Part, Mapping[str, Stated]], api: Client) -> None:
    """The reference. It is given each value as the request states it: a name, and never its id."""
    rows: list[Row] = []
    selection = [
        part
        for head, *clauses in segments(parts)
        for part in (head, *sorted(clauses, key=lambda clause: isinstance(clause, Clause) and clause.costly))
    ]
    for part in (*selection, *(part for part in parts if isinstance(part, Action))):
        values = Values(**{name: value.value for name, value in stated[part].items()})
        api.then()
        match part:
            case Source():
                rows = part.read(api, values)
            case Clause():
                rows = [row for row in rows if part.keeps(api, row, values)]
            case Hop():
                rows = part.read(api, rows, values)
            case Action():
                part.do(api, rows, values)


def _system_prompt(world: World, wording: Wording, actor: Row) -> str:
    now, language = world.settings.now, wording.language
    return language.system.format(
        product=wording.text.product,
        notes=wording.text.notes,
        user=actor["name"],
        weekday=language.weekdays[now.weekday()],
        day=now.day,
        month=wording.month(now),
        year=now.year,
        time=f"{now:%H:%M}",
        budget=world.settings.rules.call_budget,
    ).strip()
