"""SQLite: clean, throwaway copies of one filled world."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from copy import copy as shallow_copy
from functools import partial
from math import inf
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

import apsw

from golddiff.engine import sqlite_tables
from golddiff.engine.decimals import Decimals, exactly
from golddiff.engine.guard import SqlError, guarded
from golddiff.engine.journal import Journal, KeyedTable
from golddiff.engine.record import Record
from golddiff.engine.rows import RowMaker, row_maker
from golddiff.engine.schema import Table, quoted
from golddiff.engine.seeds import opaque_id
from golddiff.schemas.base import Row
from golddiff.schemas.cases import Change
from golddiff.schemas.stateful import Start
from golddiff.schemas.worlds import Rules

Parameters = Mapping[str, Any] | Sequence[Any]
T = TypeVar("T")

# A connection holds the whole world. So many episodes keep one, and all the others share so many more.
KEPT_CONNECTIONS = 4
SHARED_CONNECTIONS = 2
IDLE_CONNECTIONS = KEPT_CONNECTIONS + SHARED_CONNECTIONS
# A tool that writes values into its SQL has no end of queries.
KNOWN_QUERIES = 4096

_ALWAYS_AWAKE = nullcontext()


class _Undo(Exception):
    pass


class Instance:
    """One filling of a world, and the source of its copies."""

    def __init__(self, record: Record, rules: Rules) -> None:
        self.schema = record.schema
        self.rules = rules
        self.keyed_tables = {name: KeyedTable(table) for name, table in self.schema.tables.items()}
        self.row_makers: dict[str, RowMaker] = {}  # by query
        decimals = Decimals.of(self.schema)
        # From a statement to the one that a connection runs for it.
        self.exact: Callable[[str], str] = (
            partial(exactly, decimals=decimals, dialect="sqlite") if decimals.exact else str
        )
        connection = sqlite_tables.connect()
        with connection:
            for statement in sqlite_tables.declarations(self.schema):
                connection.execute(statement)
            for table in self.schema.tables.values():
                _load(connection, table, record.tuples(table))
            for statement in sqlite_tables.triggers(self.schema):
                connection.execute(statement)
        # Under any limit no sample rows are kept, which SQLite would load again after each undone CREATE.
        connection.execute("PRAGMA analysis_limit = 1000000000; ANALYZE").fetchall()
        self._image = connection.serialize("main")
        self._idle: SimpleQueue[apsw.Connection] = SimpleQueue()
        self._kept = threading.Semaphore(KEPT_CONNECTIONS)
        self.shared = threading.Semaphore(SHARED_CONNECTIONS)

    def copy(self) -> "Copy":
        return Copy(self)

    def at(self, start: Start) -> "Instance":
        """The instance as one case finds it. The setup is a dataset's SQL, so it may raise `SqlError`."""
        if not start.setup and start.call_budget is None:
            return self
        own = shallow_copy(self)
        own.rules = self.rules.model_copy(update={"call_budget": start.call_budget or self.rules.call_budget})
        if start.setup:
            with closing(self.lend()) as connection:
                with connection, guarded(connection):
                    connection.execute(self.exact(start.setup)).fetchall()
                own._image, own._idle = connection.serialize("main"), SimpleQueue()
        return own

    def episode_copy(self) -> "Copy":
        """A copy that may lie idle beside hundreds of others. Use it only inside its `awake()`."""
        if self._kept.acquire(blocking=False):
            return Copy(self, on_close=self._kept.release)
        return ParkedCopy(self)

    def lend(self) -> apsw.Connection:
        try:
            connection = self._idle.get_nowait()
        except Empty:
            connection = sqlite_tables.connect(statementcachesize=512)
            connection.deserialize("main", self._image)
            # Or SQLite plans a statement again for each new value that is bound to it.
            connection.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
            # Inside a transaction, foreign_keys is ignored.
            connection.execute(
                "PRAGMA foreign_keys = ON; PRAGMA case_sensitive_like = ON; PRAGMA temp_store = MEMORY; "
                "PRAGMA cache_size = -16000"
            )
        return connection

    def take_back(self, connection: apsw.Connection) -> None:
        if self._idle.qsize() < IDLE_CONNECTIONS:
            self._idle.put(connection)


class Copy:
    """A private copy that records its net change, and is undone on `close`."""

    # Each page of a list costs its joins and its sort, so several are read at once.
    pages_at_once = 12
    _rollbacks = 0
    _changes_at: object = None

    def __init__(self, instance: Instance, on_close: Callable[[], None] = lambda: None) -> None:
        self.instance = instance
        self.minted: list[str] = []
        self._on_close = on_close
        self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._disconnect()
        self._on_close()

    def awake(self) -> AbstractContextManager[None]:
        return _ALWAYS_AWAKE

    def _connect(self) -> None:
        self._connection = self.instance.lend()
        self._connection.execute("BEGIN")
        self._journal = Journal(self._connection, self.instance.keyed_tables)
        self._row_makers = self.instance.row_makers
        self._changes: list[Change] = []

    def _disconnect(self) -> None:
        self._journal.close()
        self._connection.execute("ROLLBACK")
        self.instance.take_back(self._connection)
        del self._connection, self._journal

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Run statements. Gives the number of rows that the last one changed."""
        self._connection.execute(self.instance.exact(sql), parameters).fetchall()
        return self._connection.changes()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        cursor = self._connection.execute(self.instance.exact(sql), parameters)
        if (as_rows := self._row_makers.get(sql)) is None:
            try:
                as_rows = row_maker(cursor.get_description())
            except apsw.ExecutionCompleteError:  # apsw's way of saying that no row matched
                return []
            if len(self._row_makers) < KNOWN_QUERIES:
                self._row_makers[sql] = as_rows
        return as_rows(cursor)

    @property
    def revision(self) -> object:
        """While it stays equal, so do the rows."""
        return self._connection.total_changes(), self._rollbacks

    def untrusted(self, sql: str, most_rows: int = 0) -> list[Row]:
        """Run a model's or a dataset's statements, and give their first rows. A `SqlError` undoes them.

        An interrupted write, or OR ROLLBACK, ends the whole transaction: the copy then starts afresh.
        """
        self._connection.execute("SAVEPOINT untrusted")
        # A temporary table may hide a table, and give a known query other columns.
        self._row_makers = {}
        rows: list[Row] = []
        try:
            with guarded(self._connection), closing(self._connection.cursor()) as cursor:
                for values in cursor.execute(self.instance.exact(sql)):
                    if len(rows) < most_rows:
                        rows.append(
                            dict(zip((name for name, _ in cursor.get_description()), values, strict=True))
                        )
                self._refuse_orphans()
            self._refuse_odd_values()
        except SqlError as error:
            self._rollbacks += 1
            if not self._connection.in_transaction:
                self._connection.execute("BEGIN")
                raise SqlError(f"{error}. That undid every change so far") from None
            self._connection.execute("ROLLBACK TO untrusted; RELEASE untrusted")
            raise
        self._connection.execute("RELEASE untrusted")
        return rows

    @property
    def activity(self) -> tuple[int, int]:
        """It stays equal over a call that wrote no row and took no id."""
        return self._connection.total_changes(), len(self.minted)

    def _refuse_orphans(self) -> None:
        """A deferred key is checked at a commit, and a copy never commits."""
        if self._connection.status(apsw.SQLITE_DBSTATUS_DEFERRED_FKS)[0]:
            raise apsw.ConstraintError("FOREIGN KEY constraint failed")

    def _refuse_odd_values(self) -> None:
        """SQLite stores anything in any column, and no diff could hold these."""
        for change in self.changes():
            if any(isinstance(value, bytes) or value in (inf, -inf) for value in change.row.values()):
                raise SqlError(f"it stores a blob or an infinity in {change.table}")

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """An exception undoes the writes inside, and frees the ids that they took."""
        minted = len(self.minted)
        # `with connection` would parse its statements anew each time.
        self._connection.execute("SAVEPOINT atomic")
        try:
            yield
            self._refuse_orphans()
        except BaseException:
            del self.minted[minted:]
            self._rollbacks += 1
            self._connection.execute("ROLLBACK TO atomic; RELEASE atomic")
            raise
        self._connection.execute("RELEASE atomic")

    @contextmanager
    def undone(self) -> Iterator[None]:
        """The writes inside are taken back on leaving."""
        with self._journal.forgetting(), suppress(_Undo), self.atomic():
            yield
            raise _Undo

    def new_id(self, table: str) -> str:
        """The same calls get the same ids, so a stored reference can name a row that it creates."""
        prefix = self.instance.rules.id_prefixes[table]
        (key,) = self.instance.schema.tables[table].key
        taken = f"SELECT 1 FROM {quoted(table)} WHERE {quoted(key)} = ?"
        number = sum(minted.startswith(f"{prefix}_") for minted in self.minted)
        while (new := opaque_id(prefix, table, number)) in self.minted or self.rows(taken, (new,)):
            number += 1
        self.minted.append(new)
        return new

    def changes(self) -> list[Change]:
        if (revision := self.revision) != self._changes_at:
            self._changes, self._changes_at = self._journal.changes(), revision
        return self._changes.copy()


class ParkedCopy(Copy):
    """Holds only the statements that changed it, and runs them again on a shared connection to wake.

    Its net change would lose the order of inserts, which a query shows wherever its own order has a tie.
    """

    pages_at_once = 1

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.minted = []
        self._writes: list[tuple[str, Parameters]] = []

    @property
    def revision(self) -> object:
        """Never equal, since connections count their changes apart."""
        return object()

    def close(self) -> None:
        self._writes.clear()

    @contextmanager
    def awake(self) -> Iterator[None]:
        with self.instance.shared:
            self._connect()
            try:
                for sql, parameters in self._writes:
                    super().execute(sql, parameters)
                yield
            finally:
                self._disconnect()

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        return self._noted(super().execute, sql, parameters)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return self._noted(super().rows, sql, parameters)

    @contextmanager
    def atomic(self) -> Iterator[None]:
        kept = len(self._writes)
        try:
            with super().atomic():
                yield
        except BaseException:
            del self._writes[kept:]
            raise

    def _noted(self, run: Callable[[str, Parameters], T], sql: str, parameters: Parameters) -> T:
        before = self._connection.total_changes()
        result = run(sql, parameters)
        if self._connection.total_changes() != before:
            self._writes.append((sql, parameters))
        return result


def _load(connection: apsw.Connection, table: Table, rows: list[tuple[Any, ...]]) -> None:
    before, slots = connection.total_changes(), ", ".join("?" * len(table.columns))
    try:
        connection.executemany(f"INSERT INTO {quoted(table.name)} VALUES ({slots})", rows)
    except apsw.ConstraintError as error:
        row = dict(zip(table.columns, rows[connection.total_changes() - before], strict=True))
        cause = " ".join(str(error).split())
        raise apsw.ConstraintError(f"{table.name}: {cause}, in the row {str(row)[:500]}") from None
