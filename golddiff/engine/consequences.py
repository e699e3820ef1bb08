"""What SQLite does of itself after a write, done on DuckDB: automatic keys, ON DELETE and ON UPDATE."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any

import duckdb

from golddiff.engine.schema import ForeignKey, Schema, Table, quoted
from golddiff.engine.seeds import opaque_uuid

Referenced = dict[int, tuple[Any, ...]]  # by rowid

_ACTIONS = ("CASCADE", "SET NULL", "SET DEFAULT")


class Writer:
    """One run of writes. `before_write` is told of each table that is about to change."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, schema: Schema) -> None:
        self._connection = connection
        self._schema = schema
        self.before_write: Callable[[str], None] = lambda name: None
        self._used: defaultdict[str, set[Any]] = defaultdict(set)  # by table: its UUIDs, or its highest ids

    def run(
        self, sql: str, tables: Iterable[str], parameters: Iterable[str] = (), *, is_insert: bool
    ) -> set[str]:
        """Run a statement that writes to `tables`. Gives those, and the others that it changed."""
        written: set[str] = set()
        waiting = deque([(list(tables), is_insert, sql, list(parameters))])
        while waiting:
            names, inserts, statement, values = waiting.popleft()
            written.update(names)
            for name in names:
                self.before_write(name)
                if not inserts:
                    self._note_ids(self._schema.tables[name])
            before = {
                key: self._referenced(key)
                for key in self._schema.foreign_keys
                if key.parent in names and (key.on_delete in _ACTIONS or key.on_update in _ACTIONS)
            }
            self._connection.execute(statement, values)
            for name in names if inserts else ():
                self._assign_keys(self._schema.tables[name])
            for key, referenced in before.items():
                waiting.extend(([key.table], False, *write) for write in self._actions(key, referenced))
        return written

    def _note_ids(self, table: Table) -> None:
        """An id is never used twice, even once its row is deleted."""
        if table.automatic:
            key = quoted(*table.key)
            ids = key if table.columns[table.key[0]].type == "UUID" else f"coalesce(max({key}), 0)"
            found = self._connection.execute(f"SELECT {ids} FROM {quoted(table.name)}").fetchall()
            self._used[table.name].update(each for (each,) in found)

    def _assign_keys(self, table: Table) -> None:
        if not table.automatic:
            return
        name, key, column = quoted(table.name), quoted(*table.key), table.columns[table.key[0]]
        new = self._connection.execute(f"SELECT rowid FROM {name} WHERE {key} IS NULL ORDER BY 1").fetchall()
        if not new:
            return
        self._note_ids(table)
        used = self._used[table.name]
        ids: Iterator[int | str]
        if column.type == "UUID":
            ids = (each for n in count(len(used)) if (each := opaque_uuid("gold", table.name, n)) not in used)
        else:
            ids = count(max(0, *used) + 1)
        rows = [(rowid, each) for (rowid,), each in zip(new, ids, strict=False)]
        given, parameters = _given(["BIGINT", column.duckdb_type], rows)
        self._connection.execute(
            f"UPDATE {name} AS own SET {key} = given.c1 FROM {given} WHERE own.rowid = given.c0", parameters
        )

    def _referenced(self, key: ForeignKey) -> Referenced:
        query = f"SELECT rowid, {quoted(*key.parent_columns)} FROM {quoted(key.parent)}"
        return {row[0]: row[1:] for row in self._connection.execute(query).fetchall()}

    def _actions(self, key: ForeignKey, before: Referenced) -> Iterator[tuple[str, list[str]]]:
        after = self._referenced(key)
        deleted = [old for rowid, old in before.items() if rowid not in after]
        moved = [old + after[rowid] for rowid, old in before.items() if after.get(rowid, old) != old]
        columns = [self._schema.tables[key.table].columns[name] for name in key.columns]
        types = [self._schema.tables[key.parent].columns[name].duckdb_type for name in key.parent_columns]
        match = " AND ".join(f"own.{quoted(name)} = given.c{at}" for at, name in enumerate(key.columns))
        for action, rows in ((key.on_delete, deleted), (key.on_update, moved)):
            if action not in _ACTIONS or not rows:
                continue
            given, parameters = _given(types if rows is deleted else types * 2, rows)
            if action == "CASCADE" and rows is deleted:
                yield f"DELETE FROM {quoted(key.table)} AS own USING {given} WHERE {match}", parameters
                continue
            values = {
                "CASCADE": [f"given.c{len(columns) + at}" for at in range(len(columns))],
                "SET NULL": ["NULL"] * len(columns),
                "SET DEFAULT": [column.default_at(self._schema.now) or "NULL" for column in columns],
            }[action]
            settings = ", ".join(map("{} = {}".format, map(quoted, key.columns), values))
            yield f"UPDATE {quoted(key.table)} AS own SET {settings} FROM {given} WHERE {match}", parameters


def json_relation(types: dict[str, str], rows: list[dict[str, Any]]) -> tuple[str, list[str]]:
    """A query that yields these rows, and its parameters. One JSON text binds far faster than its values."""
    parameters = [json.dumps(rows, default=str), json.dumps([types])]
    return "SELECT unnest(from_json_strict(?, ?), recursive := true)", parameters


def _given(types: list[str], rows: Iterable[tuple[Any, ...]]) -> tuple[str, list[str]]:
    """The rows as a table `given`, with the columns c0, c1 and so on."""
    named = {f"c{place}": kind for place, kind in enumerate(types)}
    query, parameters = json_relation(named, [dict(zip(named, row, strict=True)) for row in rows])
    return f"({query}) given", parameters
