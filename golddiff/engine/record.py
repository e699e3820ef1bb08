"""DuckDB, the world of record: privileged SQL, and the snapshots that give a gold diff."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import duckdb

from golddiff.engine.schema import COLUMN_TYPES, ForeignKey, Schema, Table, quoted
from golddiff.schemas.base import Row
from golddiff.schemas.cases import Change

_WRITTEN = re.compile(r"\b(?:INTO|UPDATE|DELETE\s+FROM)\s+(\S+)", re.IGNORECASE)


def create_table(
    connection: duckdb.DuckDBPyConnection, table: Table, constraints: Iterable[str] = ()
) -> None:
    columns = [
        f"{quoted(column.name)} {COLUMN_TYPES[column.type]}"
        + ("" if column.default is None else f" DEFAULT {column.default}")
        for column in table.columns.values()
    ]
    connection.execute(f"CREATE TABLE {quoted(table.name)} ({', '.join([*columns, *constraints])})")


def as_relation(table: Table, columns: Iterable[str], rows: Iterable[Row]) -> tuple[str, list[str]]:
    """A query that yields these rows, and its parameters. One JSON text binds far faster than its values."""
    types = {column: COLUMN_TYPES[table.columns[column].type] for column in columns}
    values = [{column: row.get(column) for column in types} for row in rows]
    parameters = [json.dumps(values, default=str), json.dumps([types])]
    return "SELECT unnest(from_json_strict(?, ?), recursive := true)", parameters


class Record:
    """A world's tables without declared keys, since DuckDB refuses valid writes once it has them."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._first_rows: dict[str, dict[tuple[Any, ...], None]] = {}
        # One thread keeps results in a stable order. The next two settings make DuckDB agree with SQLite.
        self.connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        self.connection.execute("SET integer_division = true")
        self.connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
        for table in schema.tables.values():
            create_table(self.connection, table)

    @classmethod
    def from_parquet(cls, schema: Schema, folder: Path) -> Self:
        record = cls(schema)
        for name in schema.tables:
            # DuckDB reads a path as a glob, so brackets and stars in it need escaping.
            path = re.sub(r"[*?[]", r"[\g<0>]", str((folder / f"{name}.parquet").absolute()))
            record.connection.execute(
                f"INSERT INTO {quoted(name)} SELECT * FROM read_parquet(?, hive_partitioning = false)", [path]
            )
        return record

    def write_parquet(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in self.schema.tables.items():
            ordered = self.connection.sql(f"SELECT * FROM {quoted(name)} ORDER BY {quoted(*table.key)}")
            ordered.write_parquet(str(folder / f"{name}.parquet"), compression="zstd")

    def tuples(self, table: Table, source: str | None = None) -> list[tuple[Any, ...]]:
        """A table's rows in key order, with dates and times as the text that SQLite stores."""
        columns = ", ".join(
            f"CAST({quoted(name)} AS VARCHAR)" if column.type in ("DATE", "TIMESTAMP") else quoted(name)
            for name, column in table.columns.items()
        )
        return self.connection.execute(
            f"SELECT {columns} FROM {source or quoted(table.name)} ORDER BY {quoted(*table.key)}"
        ).fetchall()

    @contextmanager
    def applied(self, sql: str) -> Iterator[list[Change]]:
        """Run privileged SQL and give the difference between the snapshots. Undone on exit."""
        self._snapshot()
        # Nothing here has triggers or cascades, so a table that the SQL does not name cannot change.
        named = self.tables_named_in(sql)
        self.connection.begin()
        try:
            self.connection.execute(sql)
            yield [change for table in self._changed(named) for change in self._diff(table)]
        finally:
            self.connection.rollback()

    def diffs_after_each(self, scripts: Iterable[str]) -> list[list[Change]]:
        """Run privileged scripts in turn, and give the difference from the start after each. Then undo them.

        It reads each written table whole, which for a small one costs a quarter of an `EXCEPT`.
        """
        by_table: dict[str, list[Change]] = {}
        diffs = []
        self.connection.begin()
        try:
            for sql in scripts:
                written = [
                    self.schema.tables[name] for name in self.tables_named_in(" ".join(_WRITTEN.findall(sql)))
                ]
                for table in written:
                    if table.name not in self._first_rows:
                        self._first_rows[table.name] = dict.fromkeys(self.tuples(table))
                if sql:
                    self.connection.execute(sql)
                for table in written:
                    before, after = self._first_rows[table.name], dict.fromkeys(self.tuples(table))
                    gone, new = (
                        [row for row in before if row not in after],
                        [row for row in after if row not in before],
                    )
                    by_table[table.name] = list(_changes(table, gone, new))
                diffs.append([change for changes in by_table.values() for change in changes])
        finally:
            self.connection.rollback()
        return diffs

    def tables_named_in(self, sql: str) -> list[str]:
        words = set(re.findall(r"\w+", sql.lower()))
        return [name for name in self.schema.tables if name.lower() in words]

    def violations(self, invariants: Mapping[str, str], tables: Collection[str]) -> list[str]:
        """The keys and invariants that involve these tables and do not hold."""
        checks = {
            f"{key} points at a row of {key.parent}": _orphans(key)
            for key in self.schema.foreign_keys
            if key.table in tables or key.parent in tables
        }
        for name in tables:
            key = quoted(*self.schema.tables[name].key)
            checks[f"{name} has a unique key"] = (
                f"SELECT 1 FROM {quoted(name)} GROUP BY {key} HAVING count(*) > 1"
            )
        for name, sql in invariants.items():
            if any(table in tables for table in self.tables_named_in(sql)):
                checks[name] = sql
        return [name for name, sql in checks.items() if self.connection.execute(sql).fetchone()]

    def _snapshot(self) -> None:
        if self.connection.execute("FROM duckdb_schemas() WHERE schema_name = 'snapshot'").fetchone():
            return
        self.connection.execute("CREATE SCHEMA snapshot")
        for name in map(quoted, self.schema.tables):
            self.connection.execute(f"CREATE TABLE snapshot.{name} AS FROM main.{name}")

    def _changed(self, names: Iterable[str]) -> Iterator[Table]:
        for name in names:
            table = self.schema.tables[name]
            summary = f"SELECT count(*), sum(hash({quoted(*table.columns)})) FROM"
            before, after = self.connection.execute(
                f"{summary} snapshot.{quoted(name)} UNION ALL {summary} main.{quoted(name)}"
            ).fetchall()
            if before != after:
                yield table

    def _diff(self, table: Table) -> Iterator[Change]:
        def only_in(one: str, other: str) -> list[tuple[Any, ...]]:
            name = quoted(table.name)
            return self.tuples(table, f"(FROM {one}.{name} EXCEPT ALL FROM {other}.{name})")

        return _changes(table, only_in("snapshot", "main"), only_in("main", "snapshot"))


def _changes(
    table: Table, gone: Iterable[tuple[Any, ...]], new: Iterable[tuple[Any, ...]]
) -> Iterator[Change]:
    def by_key(found: Iterable[tuple[Any, ...]]) -> dict[tuple[Any, ...], Row]:
        rows = (dict(zip(table.columns, values, strict=True)) for values in found)
        return {tuple(row[column] for column in table.key): row for row in rows}

    before, after = by_key(gone), by_key(new)
    for key, row in before.items():
        yield Change(table.name, "update" if key in after else "delete", row, after.get(key))
    for key, row in after.items():
        if key not in before:
            yield Change(table.name, "insert", None, row)


def _orphans(key: ForeignKey) -> str:
    pairs = list(zip(map(quoted, key.columns), map(quoted, key.parent_columns), strict=True))
    match = " AND ".join(f"child.{own} = parent.{theirs}" for own, theirs in pairs)
    filled = " AND ".join(f"child.{own} IS NOT NULL" for own, _ in pairs)
    tables = f"{quoted(key.table)} child ANTI JOIN {quoted(key.parent)} parent"
    return f"SELECT 1 FROM {tables} ON {match} WHERE {filled}"
