"""DuckDB, the world of record: privileged SQL, and the snapshots that give a gold diff."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

import duckdb

from golddiff.engine.consequences import Writer, json_relation
from golddiff.engine.decimals import Decimals, exactly
from golddiff.engine.schema import ForeignKey, Schema, Table, quoted
from golddiff.engine.statements import tables_named
from golddiff.schemas.base import Row
from golddiff.schemas.cases import Change

# The types that SQLite holds as another.
_HELD_AS = {"DATE": "VARCHAR", "TIME": "VARCHAR", "TIMESTAMP": "VARCHAR", "DECIMAL": "DOUBLE"}
_WRITES = (duckdb.StatementType.INSERT, duckdb.StatementType.UPDATE, duckdb.StatementType.DELETE)
MOST_ROWS_FETCHED = 500

Values = tuple[Any, ...]
# Gives a table's rows as they were and as they are. It may leave out those that are in both.
Snapshot = Callable[[], tuple[list[Values], list[Values]]]


def create_table(
    connection: duckdb.DuckDBPyConnection, table: Table, now: str, constraints: Iterable[str] = ()
) -> None:
    columns = [
        f"{quoted(column.name)} {column.duckdb_type}"
        + ("" if column.default is None or column.automatic else f" DEFAULT {column.default_at(now)}")
        for column in table.columns.values()
    ]
    connection.execute(f"CREATE TABLE {quoted(table.name)} ({', '.join([*columns, *constraints])})")


def as_relation(table: Table, columns: Iterable[str], rows: Iterable[Row]) -> tuple[str, list[str]]:
    """A query that yields these rows, and its parameters."""
    types = {column: table.columns[column].duckdb_type for column in columns}
    return json_relation(types, [{column: row.get(column) for column in types} for row in rows])


def _parquet(folder: Path, table: str) -> Path:
    """A table's name may hold what a file's may not."""
    return folder / (re.sub(r"^\W|[^\w.-]", lambda sign: f"_x{ord(sign[0]):x}_", table) + ".parquet")


class Record:
    """A world's tables without declared keys, since DuckDB refuses valid writes once it has them."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._decimals = Decimals.of(schema)
        self._sizes: dict[str, int] = {}  # when first asked, which is near enough to choose by
        self._lasting: dict[tuple[str, ...], set[Values]] = {}  # by table and columns
        # One thread keeps results in a stable order. The next two settings make DuckDB agree with SQLite.
        self.connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        self.connection.execute("SET integer_division = true")
        self.connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
        # On tables this small, it costs a tenth of a query and saves nothing.
        self.connection.execute("SET disabled_optimizers = 'statistics_propagation'")
        for table in schema.tables.values():
            create_table(self.connection, table, schema.now)

    @classmethod
    def from_parquet(cls, schema: Schema, folder: Path) -> Self:
        record = cls(schema)
        for name in schema.tables:
            # DuckDB reads a path as a glob, so brackets and stars in it need escaping.
            path = re.sub(r"[*?[]", r"[\g<0>]", str(_parquet(folder, name).absolute()))
            record.connection.execute(
                f"INSERT INTO {quoted(name)} SELECT * FROM read_parquet(?, hive_partitioning = false)", [path]
            )
        return record

    def write_parquet(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in self.schema.tables.items():
            ordered = self.connection.sql(f"SELECT * FROM {quoted(name)} ORDER BY {quoted(*table.key)}")
            ordered.write_parquet(str(_parquet(folder, name)), compression="zstd")

    def tuples(self, table: Table) -> list[Values]:
        """A table's rows in key order, with each value as SQLite stores it."""
        return self.connection.execute(
            f"SELECT {_as_stored(table)} FROM {quoted(table.name)} own ORDER BY {quoted(*table.key)}"
        ).fetchall()

    @contextmanager
    def applied(self, sql: str) -> Iterator[list[Change]]:
        """Run privileged SQL and give the difference between the snapshots. Undone on exit."""
        with closing(self.diffs_after_each([sql])) as diffs:
            yield next(diffs)

    def diffs_after_each(
        self, scripts: Iterable[str], setup: str = ""
    ) -> Generator[list[Change], None, None]:
        """Run privileged scripts in turn, and give the difference from `setup` after each. Undone on closing."""
        by_table: dict[str, list[Change]] = {}
        snapshots: dict[str, Snapshot] = {}

        def snapshot(name: str) -> None:
            if name not in snapshots:
                snapshots[name] = self._snapshot(
                    self.schema.tables[name], f"golddiff_snapshot_{len(snapshots)}"
                )

        writer = Writer(self.connection, self.schema)
        self.connection.begin()
        try:
            self._run(setup, writer)
            writer.before_write = snapshot
            for sql in scripts:
                written = self._run(sql, writer)
                by_table |= {
                    name: list(_diff(table, *snapshots[name]()))
                    for name, table in self.schema.tables.items()
                    if name in written
                }
                yield [change for changes in by_table.values() for change in changes]
        finally:
            self.connection.rollback()

    def execute(self, sql: str) -> None:
        """Run statements for good. Only while the world is filled."""
        self._lasting.clear()
        self._run(sql, Writer(self.connection, self.schema))

    def insert(self, name: str, row: Row) -> None:
        """Add a row for good, as `execute` would."""
        self._lasting.clear()
        relation, parameters = as_relation(self.schema.tables[name], row, [row])
        statement = f"INSERT INTO {quoted(name)} ({quoted(*row)}) {relation}"
        Writer(self.connection, self.schema).run(statement, [name], parameters, is_insert=True)

    def _run(self, sql: str, writer: Writer) -> set[str]:
        """Gives the tables that it wrote."""
        written: set[str] = set()
        for each in self.connection.extract_statements(exactly(sql, self._decimals, "duckdb")):
            tables = (
                tables_named(each.query, self.schema.tables, written=True) if each.type in _WRITES else []
            )
            written |= writer.run(each.query, tables, is_insert=each.type == duckdb.StatementType.INSERT)
        return written

    def _snapshot(self, table: Table, copy: str) -> Snapshot:
        """A query costs as much as fetching hundreds of rows, so only a large table is compared on DuckDB."""
        name = quoted(table.name)
        if table.name not in self._sizes:
            ((self._sizes[table.name],),) = self.connection.execute(f"SELECT count(*) FROM {name}").fetchall()
        if self._sizes[table.name] <= MOST_ROWS_FETCHED:
            whole = f"SELECT {_as_stored(table)} FROM {name} own"
            first = self.connection.execute(whole).fetchall()
            return lambda: (first, self.connection.execute(whole).fetchall())

        self.connection.execute(f"CREATE TEMP TABLE {copy} AS SELECT rowid AS golddiff_row, * FROM {name}")
        differs = " OR ".join(
            f"was.{each} IS DISTINCT FROM own.{each}" for each in map(quoted, table.columns)
        )
        middle = 2 + len(table.columns)

        def touched() -> tuple[list[Values], list[Values]]:
            pairs = self.connection.execute(
                f"SELECT was.golddiff_row, own.rowid, {_as_stored(table, 'was')}, {_as_stored(table)} "
                f"FROM {copy} was FULL JOIN {name} own ON was.golddiff_row = own.rowid "
                f"WHERE was.golddiff_row IS NULL OR own.rowid IS NULL OR {differs}"
            ).fetchall()
            first = [pair[2:middle] for pair in pairs if pair[0] is not None]
            return first, [pair[middle:] for pair in pairs if pair[1] is not None]

        return touched

    def tables_named_in(self, sql: str) -> list[str]:
        return tables_named(sql, self.schema.tables)

    def violations(
        self,
        invariants: Mapping[str, str],
        tables: Collection[str],
        changes: Collection[Change] | None = None,
    ) -> list[str]:
        """The keys and invariants that involve these tables and do not hold.

        `changes` are all that are yet to be undone, if those are known. They spare the queries that must pass.
        """
        checks = {
            f"{key} points at a row of {key.parent}": _orphans(key)
            for key in self.schema.foreign_keys
            if (key.table in tables or key.parent in tables)
            and (changes is None or self._may_orphan(key, changes))
        }
        for table in map(self.schema.tables.__getitem__, tables):
            if changes is None or self._may_repeat_a_key(table, changes):
                checks[f"{table.name} has a unique key"] = (
                    f"SELECT 1 FROM {quoted(table.name)} GROUP BY {quoted(*table.key)} HAVING count(*) > 1"
                )
        for name, sql in invariants.items():
            if any(table in tables for table in self.tables_named_in(sql)):
                checks[name] = sql
        return [name for name, sql in checks.items() if self.connection.execute(sql).fetchone()]

    def _may_orphan(self, key: ForeignKey, changes: Collection[Change]) -> bool:
        """Only the loss of a value that may be referred to can, or a new reference to one that is not there."""
        lost, gained = _lost_and_gained(changes, key.parent, key.parent_columns)
        _, references = _lost_and_gained(changes, key.table, key.columns)
        to_old_rows = {each for each in references if None not in each}.difference(gained)
        return bool(lost or (to_old_rows and to_old_rows - self._for_good(key.parent, key.parent_columns)))

    def _may_repeat_a_key(self, table: Table, changes: Collection[Change]) -> bool:
        _, new = _lost_and_gained(changes, table.name, table.key)
        return bool(new) and len(set(new) - self._for_good(table.name, table.key)) < len(new)

    def _for_good(self, name: str, columns: Sequence[str]) -> set[Values]:
        """The values in these columns, less any writes that are yet to be undone, which a cursor does not see."""
        if (name, *columns) not in self._lasting:
            query = f"SELECT {_as_stored(self.schema.tables[name], columns=columns)} FROM {quoted(name)} own"
            with self.connection.cursor() as cursor:
                self._lasting[name, *columns] = set(cursor.execute(query).fetchall())
        return self._lasting[name, *columns]


def _as_stored(table: Table, alias: str = "own", columns: Sequence[str] = ()) -> str:
    """These columns or all, with each value as SQLite stores it."""
    types = {
        f"{alias}.{quoted(name)}": _HELD_AS.get(table.columns[name].type) for name in columns or table.columns
    }
    return ", ".join(f"CAST({name} AS {held})" if held else name for name, held in types.items())


def _diff(table: Table, first: list[Values], last: list[Values]) -> Iterator[Change]:
    """In key order. A second row with one key is an insert, for `violations` to find."""

    def key_of(row: Row) -> tuple[tuple[bool, Any], ...]:
        return tuple((row[column] is not None, row[column]) for column in table.key)

    def only_in(one: Counter[Values], other: Counter[Values]) -> list[Row]:
        surplus = (
            values for values, count in one.items() - other.items() for _ in range(count - other[values])
        )
        return sorted((dict(zip(table.columns, values, strict=True)) for values in surplus), key=key_of)

    before, after = Counter(first), Counter(last)
    added = only_in(after, before)
    places = {key_of(row): place for place, row in enumerate(added)}
    updated = set()
    for row in only_in(before, after):
        if (place := places.get(key_of(row))) is None:
            yield Change(table.name, "delete", row, None)
        else:
            updated.add(place)
            yield Change(table.name, "update", row, added[place])
    yield from (
        Change(table.name, "insert", None, row) for place, row in enumerate(added) if place not in updated
    )


def _lost_and_gained(
    changes: Iterable[Change], table: str, columns: Sequence[str]
) -> tuple[list[Values], list[Values]]:
    lost, gained = [], []
    for change in (change for change in changes if change.table == table):
        old, new = (tuple(map(row.get, columns)) if row else () for row in (change.before, change.after))
        if old != new:
            lost += [old] if old else []
            gained += [new] if new else []
    return lost, gained


def _orphans(key: ForeignKey) -> str:
    pairs = list(zip(map(quoted, key.columns), map(quoted, key.parent_columns), strict=True))
    match = " AND ".join(f"child.{own} = parent.{theirs}" for own, theirs in pairs)
    filled = " AND ".join(f"child.{own} IS NOT NULL" for own, _ in pairs)
    tables = f"{quoted(key.table)} child ANTI JOIN {quoted(key.parent)} parent"
    return f"SELECT 1 FROM {tables} ON {match} WHERE {filled}"
