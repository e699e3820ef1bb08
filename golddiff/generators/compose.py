"""Turn a shape into a candidate: draw its values, then assemble its SQL, its solver and its request."""

import random
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile

import apsw

from golddiff.engine.candidate import Candidate, Program, Rejected, Stage
from golddiff.engine.client import Client
from golddiff.engine.instance import Copy
from golddiff.engine.world import World
from golddiff.generators.draw import Draw
from golddiff.generators.family import Family, Shape, segments, stages
from golddiff.generators.parts import Action, Clause, Cut, Hop, Part, Source, Values
from golddiff.generators.program import Bound, misreadings, stage_of
from golddiff.generators.request import PartValues, write_request
from golddiff.generators.template import Stated
from golddiff.generators.wording import Wording
from golddiff.schemas.base import Row
from golddiff.schemas.ebench import BOUNDARY, FEATURES


def compose(
    world: World, wording: Wording, copy: Copy, family: Family, shape: Shape, actor: Row, rng: random.Random
) -> Candidate:
    """May change `copy`, since a later stage draws its values from what the earlier ones left."""
    bound: list[list[Bound]] = []
    gold: list[Stage] = []
    unapplied: list[Stage] = []

    def up_to_date() -> Copy:
        while unapplied:
            _apply(world, copy, unapplied.pop(0), may_not_fit=False)
        return copy

    draw = Draw(rng, world.settings.now, wording, up_to_date, {"me": actor["id"], "now": world.now})
    for parts in stages(shape.parts):
        drawn, stage = _draw_stage(draw, parts)
        bound.append(drawn)
        gold.append(stage)
        if any(isinstance(part, Action) and part.may_not_fit for part in parts):
            _apply(world, up_to_date(), stage, may_not_fit=True)
        else:
            unapplied.append(stage)

    values = {each.part: each.stated for stage in bound for each in stage}
    unnarrowed = [part for part in shape.parts if not isinstance(part, Clause | Cut)]
    wrong = dict(misreadings(bound))
    for part in (part for part in shape.parts if isinstance(part, Clause | Cut)):
        others, dropped = [other for other in shape.parts if other is not part], f"without {part.name}"
        wrong[dropped] = replace(wrong[dropped], solve=partial(_solve, others, values))
    return Candidate(
        family=family.name,
        shape=shape.name,
        actor=str(actor["id"]),
        system=_system_prompt(world, wording, actor),
        request=write_request(wording, rng, family.name, shape.parts, values),
        capabilities=shape.capabilities,
        features=[feature for feature in FEATURES if feature in shape.needs],
        clauses=shape.clauses,
        actions=[part.name for part in shape.parts if isinstance(part, Action)],
        gold=Program(gold),
        misreadings=wrong,
        stated=[values[part][name].text for part in shape.parts for name in part.values],
        solve=partial(_solve, shape.parts, values),
        try_everything=partial(_solve, unnarrowed, values),
        undo=world.defined_in("tasks").get("UNDO", {}),
    )


def _apply(world: World, copy: Copy, stage: Stage, may_not_fit: bool) -> None:
    try:
        copy.execute(stage.sql)
    except apsw.ConstraintError as error:
        raise Rejected(
            "no fit" if may_not_fit else "intact", f"the gold breaks the schema: {error}"
        ) from None
    for name, sql in world.settings.invariants.items() if may_not_fit else ():
        # One that only DuckDB can read is left to the proof.
        with suppress(apsw.SQLError):
            if copy.rows(sql):
                raise Rejected("no fit", f"after the gold, this does not hold: {name}")


def _draw_stage(draw: Draw, parts: Sequence[Part]) -> tuple[list[Bound], Stage]:
    draw.steps.clear()
    bound: list[Bound] = []
    lookups: dict[str, str] = {}
    doubts: dict[str, str] = {}
    order = list(_drawing_order(parts))
    for place, part in enumerate(order, 1):
        draw.pending = order[place:]
        for name, drawer in part.values.items():
            value = drawer(draw)
            draw.values[name] = value = value if isinstance(value, Stated) else Stated(value, str(value))
            if value.lookup:
                lookups[value.text] = value.lookup
        if "{tie_break}" in part.sql:
            draw.values["tie_break"] = draw.tie_break()
        doubts |= {f"{part.name}: {doubt}": draw.sql(sql) for doubt, sql in part.doubts.items()}
        bound.append(Bound(part, dict(draw.values)))
        if not isinstance(part, Action):
            draw.steps.append(bound[-1].step(draw.steps))
    return bound, replace(stage_of(bound), lookups=lookups, doubts=doubts)


def _drawing_order(parts: Sequence[Part]) -> Iterator[Part]:
    """Thresholds are drawn last, or another clause would remove the row that sits on them."""
    for head, *clauses in segments(parts):
        yield head
        yield from sorted(clauses, key=lambda clause: BOUNDARY in clause.needs)
    yield from (part for part in parts if isinstance(part, Action))


def _solving_order(parts: Sequence[Part]) -> Iterator[Part]:
    for stage in stages(parts):
        for head, *clauses in segments(stage):
            yield head
            yield from sorted(clauses, key=lambda clause: isinstance(clause, Clause) and clause.costly)
        yield from (part for part in stage if isinstance(part, Action))


def _solve(parts: Sequence[Part], stated: PartValues, api: Client) -> None:
    """The reference. It is given each value as the request states it: a name, and never its id."""
    rows: list[Row] = []
    applied: Collection[Part] = ()
    order = list(_solving_order(parts))
    told = {part: Values(**{name: value.value for name, value in stated[part].items()}) for part in order}
    for place, (part, values) in enumerate(told.items(), 1):
        api.then()
        match part:
            case Source():
                clauses = takewhile(lambda later: isinstance(later, Clause), order[place:])
                rows, applied = part.begin(api, values, {clause: told[clause] for clause in clauses})
            case Clause() if part not in applied:
                rows = part.kept(api, rows, values)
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
        **wording.date_slots(now),
        time=f"{now:%H:%M}",
        budget=world.settings.rules.call_budget,
    ).strip()
