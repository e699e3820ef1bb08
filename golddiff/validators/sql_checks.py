"""Checks on a candidate's SQL. They run on SQLite, where a query costs a twentieth of DuckDB's."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import apsw

from golddiff.engine.candidate import Candidate, Program, Rejected, Stage
from golddiff.engine.diff import Differ
from golddiff.engine.instance import Copy, Instance
from golddiff.schemas.base import Json, Row
from golddiff.schemas.cases import Change

RowChange = tuple[str, str, tuple[object, ...]]  # operation, table and key


def check_selections(candidate: Candidate, copy: Copy) -> tuple[Json, list[list[Row]]]:
    """`unique`, and the cheap half of `sensitive`. Gives the evidence of `unique`, and each stage's targets."""
    stages = candidate.gold.stages
    targets = []
    added_or_removed: set[RowChange] = set()
    for place, stage in enumerate(stages):
        _check_unique(stage, copy)
        targets.append(copy.rows(stage.selection))
        if not targets[-1]:
            raise Rejected("not idle", "the selection is empty")
        # The same targets can only give the same diff.
        for description, program in candidate.misreadings.items():
            theirs = program.stages[place]
            alone = [*stages[:place], replace(stage, selection=theirs.selection), *stages[place + 1 :]]
            differs_here = theirs != stage and program == Program(alone)
            if differs_here and _unordered(copy.rows(theirs.selection)) == _unordered(targets[-1]):
                raise Rejected("sensitive", f"same targets {description}")
        try:
            copy.execute(stage.sql)
        except apsw.ConstraintError as error:
            raise Rejected("intact", f"the gold breaks the schema: {error}") from None
        if len(stages) > 1:
            # One reader would remove a row and put it back, and another would leave it alone.
            earlier, added_or_removed = added_or_removed, _added_or_removed(copy)
            if not earlier <= added_or_removed:
                raise Rejected("unique", "a later stage undoes an earlier one")
    names, doubts = sum(len(stage.lookups) for stage in stages), sum(len(stage.doubts) for stage in stages)
    return {"names": names, "doubts_ruled_out": doubts}, targets


def _added_or_removed(copy: Copy) -> set[RowChange]:
    tables = copy.instance.schema.tables
    return {
        (change.op, change.table, tuple(change.row[column] for column in tables[change.table].key))
        for change in copy.changes()
        if change.op != "update"
    }


def _check_unique(stage: Stage, copy: Copy) -> None:
    for name, sql in stage.lookups.items():
        if (found := len(copy.rows(sql))) != 1:
            raise Rejected("unique", f"{name!r} picks out {found} rows")
    for doubt, sql in stage.doubts.items():
        if copy.rows(sql):
            raise Rejected("unique", doubt)


def _unordered(rows: list[Row]) -> Counter[tuple[object, ...]]:
    return Counter(tuple(row.values()) for row in rows)


def check_diffs_differ(candidate: Candidate, instance: Instance, differ: Differ, gold: list[Change]) -> None:
    expected = differ.canonical(gold)
    for description, program in candidate.misreadings.items():
        # A misreading that the schema refuses has not reached the gold either.
        with instance.copy() as copy, suppress(apsw.ConstraintError):
            copy.execute(program.sql)
            changes = copy.changes()
            if len(changes) == len(gold) and differ.canonical(changes) == expected:
                raise Rejected("sensitive", f"same diff {description}")
