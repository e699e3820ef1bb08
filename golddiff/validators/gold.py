"""Run a conversation's SQL: first on SQLite, where a query costs a twentieth of DuckDB's, and then for the gold."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import apsw

from golddiff.engine.candidate import Program, Rejected
from golddiff.engine.conversation import Conversation, Exchange
from golddiff.engine.instance import Copy
from golddiff.engine.record import Record
from golddiff.schemas.base import Row
from golddiff.schemas.cases import Change

RowChange = tuple[str, str, tuple[object, ...]]  # operation, table and key


@dataclass(frozen=True)
class Rehearsed:
    """One turn, on SQLite."""

    targets: list[list[Row]]  # of each stage that selects
    changes: list[Change]  # since the conversation began


class Hindsight:
    """What the draws of one slot have shown so far. It saves work, and changes no outcome."""

    def __init__(self) -> None:
        self._rejections: Counter[str] = Counter()
        self._rows: dict[tuple[str, str], list[Row]] = {}

    def suspects(self, exchange: Exchange) -> list[str]:
        """Its misreadings. A draw mostly falls to the same one as the last did, and seldom to a dropped part."""
        return sorted(
            exchange.misreadings, key=lambda each: (-self._rejections[each], each.startswith("without"))
        )

    def rejection(self, same: str, description: str) -> Rejected:
        self._rejections[description] += 1
        return Rejected("sensitive", f"same {same} {description}")

    def rows(self, copy: Copy, done: str, sql: str) -> list[Row]:
        """`done` is all the SQL that has been run on the copy."""
        if (done, sql) not in self._rows:
            self._rows[done, sql] = copy.rows(sql)
        return self._rows[done, sql]


def rehearse(exchange: Exchange, copy: Copy, hindsight: Hindsight, done: str) -> Rehearsed:
    """Raises `Rejected` for what shows as the SQL runs: `unique`, and the cheap part of three other checks."""
    stages = exchange.gold.stages
    targets = []
    added_or_removed: set[RowChange] = set()
    for place, stage in enumerate(stages):
        rows = partial(hindsight.rows, copy, done)
        for name, sql in stage.lookups.items():
            if (found := len(rows(sql))) != 1:
                raise Rejected("unique", f"{name!r} picks out {found} rows")
        if stage.selection:
            targets.append(_targets(exchange, place, rows, hindsight))
        for doubt, sql in stage.doubts.items():
            if rows(sql):
                raise Rejected("unique", doubt)
        try:
            copy.execute(stage.sql)
        except apsw.ConstraintError as error:
            raise Rejected("intact", f"the gold of {exchange.move} breaks the schema: {error}") from None
        done += stage.sql
        if len(stages) > 1:
            # One reader would remove a row and put it back, and another would leave it alone.
            earlier, added_or_removed = added_or_removed, _added_or_removed(copy)
            if not earlier <= added_or_removed:
                raise Rejected("unique", "a later stage undoes an earlier one")
    return Rehearsed(targets, copy.changes())


def golds(
    conversation: Conversation, record: Record, invariants: Mapping[str, str]
) -> Iterator[list[Change]]:
    """The diff on DuckDB after each turn. Raises `Rejected` unless the world is then `intact`."""
    earlier: list[Change] = []
    scripts = [exchange.sql for exchange in conversation.exchanges]
    setup = conversation.start.setup
    with closing(record.diffs_after_each(scripts, setup)) as diffs:
        for exchange, diff in zip(conversation.exchanges, diffs, strict=True):
            tables = [name for name in record.schema.tables if _in(name, earlier) != _in(name, diff)]
            if invariants and setup:
                tables = list(record.schema.tables)  # the setup may have written any
            if tables and (broken := record.violations(invariants, tables, None if setup else diff)):
                raise Rejected("intact", f"after {exchange.move}, this does not hold: {broken[0]}")
            yield (earlier := diff)


def _in(table: str, diff: list[Change]) -> list[Change]:
    return [change for change in diff if change.table == table]


def _targets(
    exchange: Exchange, place: int, rows: Callable[[str], list[Row]], hindsight: Hindsight
) -> list[Row]:
    stages = exchange.gold.stages
    targets = rows(stages[place].selection)
    if not targets:
        raise Rejected("not idle", "the selection is empty")

    def selects_the_same(program: Program) -> bool:
        theirs = program.stages[place]
        if theirs == stages[place]:
            return False
        alone = [*stages[:place], replace(stages[place], selection=theirs.selection), *stages[place + 1 :]]
        if program != Program(alone):
            return False
        # One row more shows that they differ.
        found = rows(f"SELECT * FROM ({theirs.selection}\n) LIMIT {len(targets) + 1}")
        return len(found) == len(targets) and _unordered(found) == _unordered(targets)

    # The same targets can only give the same diff.
    for description in hindsight.suspects(exchange):
        if all(map(selects_the_same, exchange.misreadings[description])):
            raise hindsight.rejection("targets", description)
    return targets


def _added_or_removed(copy: Copy) -> set[RowChange]:
    tables = copy.instance.schema.tables
    return {
        (change.op, change.table, tuple(change.row[column] for column in tables[change.table].key))
        for change in copy.changes()
        if change.op != "update"
    }


def _unordered(rows: list[Row]) -> Counter[tuple[object, ...]]:
    return Counter(tuple(row.values()) for row in rows)
