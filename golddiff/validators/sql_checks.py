"""Checks on a candidate's SQL. They run on SQLite, where a query costs a twentieth of DuckDB's."""

from collections import Counter

import apsw

from golddiff.engine.candidate import Candidate, Program, Rejected
from golddiff.engine.diff import Differ
from golddiff.engine.instance import Copy, Instance
from golddiff.schemas.base import Json
from golddiff.schemas.cases import Change


def check_unique(candidate: Candidate, copy: Copy) -> Json:
    for name, sql in candidate.lookups.items():
        if (found := len(copy.rows(sql))) != 1:
            raise Rejected("unique", f"{name!r} picks out {found} rows")
    for doubt, sql in candidate.doubts.items():
        if copy.rows(sql):
            raise Rejected("unique", doubt)
    return {"names": len(candidate.lookups), "doubts_ruled_out": len(candidate.doubts)}


def check_targets_differ(candidate: Candidate, copy: Copy) -> None:
    """The cheap half of `sensitive`: the same targets can only give the same diff."""

    def targets(program: Program) -> Counter[tuple[object, ...]]:
        return Counter(tuple(row.values()) for row in copy.rows(program.selection))

    gold = targets(candidate.gold)
    for description, program in candidate.misreadings.items():
        if program.statements == candidate.gold.statements and targets(program) == gold:
            raise Rejected("sensitive", f"same targets {description}")


def check_diffs_differ(candidate: Candidate, instance: Instance, differ: Differ, gold: list[Change]) -> None:
    expected = differ.canonical(gold)
    for description, program in candidate.misreadings.items():
        try:
            changes = rehearse(program, instance)
        except apsw.ConstraintError:
            continue  # a misreading that the schema refuses has not reached the gold either
        if differ.canonical(changes) == expected:
            raise Rejected("sensitive", f"same diff {description}")


def rehearse(program: Program, instance: Instance) -> list[Change]:
    with instance.copy() as copy:
        copy.execute(program.sql)
        return copy.changes()
