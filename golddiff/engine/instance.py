"""SQLite: clean, throwaway copies of one filled world."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, Self

import apsw

from golddiff.engine.record import Record
from golddiff.engine.schema import Table, quoted
from golddiff.engine.seeds import opaque_id
from golddiff.schemas.base import Row
from golddiff.schemas.cases import Change
from golddiff.schemas.worlds import Rules

Parameters = Mapping[str, Any] | Sequence[Any]

IDLE_CONNECTIONS = 8


class Instance:
    """One filling of a world, and the source of its copies."""

    def __init__(self, record: Record, rules: Rules) -> None:
        self.schema = record.schema
        self.rules = rules
        connection = apsw.Connection(":memory:")
        connection.execute(self.schema.sql)
        with connection:
            for name, table in self.schema.tables.items():
                slots = ", ".join("?" * len(table.columns))
                connection.executemany(f"INSERT INTO {quoted(name)} VALUES ({slots})", record.tuples(table))
        connection.execute("ANALYZE")
        self._image = connection.serialize("main")
        self._idle: SimpleQueue[apsw.Connection] = SimpleQueue()

    def copy(self) -> "Copy":
        try:
            connection = self._idle.get_nowait()
        except Empty:
            connection = apsw.Connection(":memory:", statementcachesize=256)
            connection.deserialize("main", self._image)
            # Inside a transaction, foreign_keys is ignored.
            connection.execute(
                "PRAGMA foreign_keys = ON; PRAGMA case_sensitive_like = ON; PRAGMA temp_store = MEMORY"
            )
        return Copy(self, connection)

    def take_back(self, connection: apsw.Connection) -> None:
        if self._idle.qsize() < IDLE_CONNECTIONS:
            self._idle.put(connection)


class Copy:
    """A private copy that records its net change, and is undone on `close`."""

    def __init__(self, instance: Instance, connection: apsw.Connection) -> None:
        self.instance = instance
        self.minted: list[str] = []
        self._connection = connection
        connection.execute("BEGIN")
        self._session = apsw.Session(connection, "main")
        self._session.attach()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.close()
        self._connection.execute("ROLLBACK")
        self.instance.take_back(self._connection)

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Run statements. Gives the number of rows that the last one changed."""
        self._connection.execute(sql, parameters).fetchall()
        return self._connection.changes()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        cursor = self._connection.execute(sql, parameters)
        try:
            description = cursor.get_description()
        except apsw.ExecutionCompleteError:  # apsw's way of saying that no row matched
            return []
        names = [name for name, _ in description]
        rows = [dict(zip(names, values, strict=True)) for values in cursor]
        _restore_booleans(
            rows, [name for name, declared in description if declared in ("BOOLEAN", "boolean")]
        )
        return rows

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """An exception undoes the writes inside, and frees the ids that they took."""
        minted = len(self.minted)
        try:
            with self._connection:
                yield
        except BaseException:
            del self.minted[minted:]
            raise

    def new_id(self, table: str) -> str:
        """The same calls get the same ids, so a stored reference can name a row that it creates."""
        prefix = self.instance.rules.id_prefixes[table]
        (key,) = self.instance.schema.tables[table].key
        taken = f"SELECT 1 FROM {quoted(table)} WHERE {quoted(key)} = ?"
        number = Counter(minted.partition("_")[0] for minted in self.minted)[prefix]
        while (new := opaque_id(prefix, table, number)) in self.minted or self.rows(taken, (new,)):
            number += 1
        self.minted.append(new)
        return new

    def changes(self) -> list[Change]:
        tables = self.instance.schema.tables
        return [
            self._change(tables[entry.name], entry)
            for entry in apsw.Changeset.iter(self._session.changeset())
        ]

    def _change(self, table: Table, entry: apsw.TableChange) -> Change:
        if entry.op == "INSERT":
            return Change(table.name, "insert", None, _as_row(table, entry.new))
        old = _as_row(table, entry.old)
        if entry.op == "DELETE":
            return Change(table.name, "delete", old, None)
        # An update carries only its key and the columns that changed.
        where = " AND ".join(f"{quoted(column)} = ?" for column in table.key)
        (after,) = self.rows(
            f"SELECT * FROM {quoted(table.name)} WHERE {where}", [old[column] for column in table.key]
        )
        return Change(table.name, "update", after | old, after)


def _as_row(table: Table, values: Sequence[Any] | None) -> Row:
    pairs = zip(table.columns, values or (), strict=True)
    row = {name: value for name, value in pairs if value is not apsw.no_change}
    _restore_booleans([row], [name for name in row if table.columns[name].type == "BOOLEAN"])
    return row


def _restore_booleans(rows: list[Row], columns: list[str]) -> None:
    for column in columns:
        for row in rows:
            if row[column] is not None:
                row[column] = bool(row[column])
