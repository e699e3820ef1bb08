"""The tables and keys of a `schema.sql`, as SQLite reads them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import apsw

from golddiff.errors import InputError

# Declared type -> DuckDB's type.
COLUMN_TYPES = {
    "TEXT": "VARCHAR",
    "INTEGER": "BIGINT",
    "BIGINT": "BIGINT",
    "REAL": "DOUBLE",
    "BOOLEAN": "BOOLEAN",
    "DATE": "DATE",
    "TIMESTAMP": "TIMESTAMP",
}

_LITERAL = re.compile(r"[+-]?\d+(\.\d+)?|'([^']|'')*'|TRUE|FALSE|NULL", re.IGNORECASE)

# A dataset carries its own schema, so reading one may do nothing but declare tables and indexes.
_DECLARING = {
    apsw.SQLITE_CREATE_TABLE,
    apsw.SQLITE_CREATE_INDEX,
    apsw.SQLITE_REINDEX,
    apsw.SQLITE_READ,
    apsw.SQLITE_FUNCTION,
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    nullable: bool
    default: str | None


@dataclass(frozen=True)
class ForeignKey:
    table: str
    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.table}.{'+'.join(self.columns)}"


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, Column]
    key: tuple[str, ...]
    foreign_keys: tuple[ForeignKey, ...]
    unique: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Schema:
    path: Path
    sql: str
    tables: dict[str, Table]

    @property
    def foreign_keys(self) -> list[ForeignKey]:
        return [key for table in self.tables.values() for key in table.foreign_keys]


@lru_cache(maxsize=4096)
def quoted(*names: str) -> str:
    """Identifiers for either engine, separated by commas."""
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)


def read_schema(path: Path) -> Schema:
    connection = apsw.Connection(":memory:")
    connection.authorizer = _only_declarations
    try:
        sql = path.read_text(encoding="utf-8-sig")
        connection.execute(sql).fetchall()
        connection.authorizer = None
        names = connection.execute(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'sqlite_sequence'"
        ).fetchall()
        schema = Schema(path, sql, {str(name): _read_table(connection, str(name)) for (name,) in names})
        _check_references(schema)
    except apsw.AuthError:
        raise InputError(f"{path}: only CREATE TABLE and CREATE INDEX are allowed") from None
    except (OSError, ValueError, apsw.Error) as error:
        raise InputError(f"{path}: {error}") from None
    return schema


def _only_declarations(action: int, subject: str | None, *_: str | None) -> int:
    return apsw.SQLITE_OK if action in _DECLARING or subject == "sqlite_master" else apsw.SQLITE_DENY


def _primary_key(connection: apsw.Connection, table: str) -> tuple[str, ...]:
    rows = connection.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (table,))
    return tuple(name for (name,) in rows)


def _read_table(connection: apsw.Connection, name: str) -> Table:
    columns = {
        column: Column(column, declared.upper(), not required, default)
        for column, declared, required, default in connection.execute(
            'SELECT name, type, "notnull", dflt_value FROM pragma_table_info(?)', (name,)
        )
    }
    for column in columns.values():
        if column.type not in COLUMN_TYPES:
            raise ValueError(f"{name}.{column.name} must have one of the types {', '.join(COLUMN_TYPES)}")
        # DuckDB is given it too, and would read anything else in its own way.
        if column.default is not None and not _LITERAL.fullmatch(column.default):
            raise ValueError(
                f"the default of {name}.{column.name} must be a number, a text, TRUE, FALSE or NULL"
            )
    key = _primary_key(connection, name)
    # A changeset skips tables with no key, and rows whose key is NULL.
    if not key or any(columns[column].nullable for column in key):
        raise ValueError(f"table {name} needs a primary key whose columns are NOT NULL")

    links = connection.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq', (name,)
    )
    foreign_keys = []
    for (_, parent), group in groupby(links, key=lambda link: link[:2]):
        _, _, own, theirs = zip(*group, strict=True)
        foreign_keys.append(
            ForeignKey(name, own, parent, theirs if all(theirs) else _primary_key(connection, parent))
        )

    indexed = connection.execute(
        "SELECT i.name, c.name FROM pragma_index_list(?) i, pragma_index_info(i.name) c "
        "WHERE i.origin = 'u' ORDER BY i.name, c.seqno",
        (name,),
    )
    unique = tuple(tuple(row[1] for row in group) for _, group in groupby(indexed, key=lambda row: row[0]))
    return Table(name, columns, key, tuple(foreign_keys), unique)


def _check_references(schema: Schema) -> None:
    for key in schema.foreign_keys:
        if key.parent not in schema.tables:
            raise ValueError(f"{key} refers to {key.parent}, which is not a table")
        if key.parent_columns != schema.tables[key.parent].key:
            raise ValueError(f"{key} must refer to the primary key of {key.parent}")
