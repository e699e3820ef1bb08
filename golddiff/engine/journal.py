"""The net change to a connection's rows, from how each was when it was first touched.

SQLite's session extension works the same way, but prepares its queries anew for every changeset.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

import apsw

from golddiff.engine.rows import row_maker
from golddiff.engine.schema import Table, quoted
from golddiff.schemas.cases import Change

Values = tuple[Any, ...]


class KeyedTable:
    """What a journal needs of a table, worked out once for an instance."""

    def __init__(self, table: Table) -> None:
        places = [list(table.columns).index(column) for column in table.key]
        # With one place, the getter would give a bare value.
        self.key_of = itemgetter(*places) if places[1:] else itemgetter(slice(places[0], places[0] + 1))
        where = " AND ".join(f"{quoted(column)} = ?" for column in table.key)
        self.by_key = f"SELECT * FROM main.{quoted(table.name)} WHERE {where}"
        self.as_rows = row_maker(tuple((column.name, column.type) for column in table.columns.values()))
        self._name = table.name

    def change(self, old: Values | None, new: Values | None) -> Change:
        before, after = (self.as_rows((each,))[0] if each else None for each in (old, new))
        return Change(self._name, "update" if old and new else "delete" if old else "insert", before, after)


class Journal:
    """Rows are read again to be compared, so a rollback needs no notice."""

    def __init__(self, connection: apsw.Connection, tables: Mapping[str, KeyedTable]) -> None:
        self._connection = connection
        self._tables = tables
        self._first: dict[tuple[str, Values], Values | None] = {}
        # A proof asks after each of many edits, which leave most rows alike.
        self._known: dict[tuple[str, Values | None, Values | None], Change] = {}
        connection.preupdate_hook(self._note)

    def close(self) -> None:
        self._connection.preupdate_hook(None)

    @contextmanager
    def forgetting(self) -> Iterator[None]:
        """For writes that are rolled back inside it, so that their rows are not read again and again."""
        known = len(self._first)
        try:
            yield
        finally:
            while len(self._first) > known:
                self._first.popitem()

    def changes(self) -> list[Change]:
        found = []
        for (name, key), old in self._first.items():
            table = self._tables[name]
            rows = self._connection.execute(table.by_key, key).fetchall()
            # Under a collation, a key also finds a row that is spelt otherwise.
            new = rows[0] if rows and table.key_of(rows[0]) == key else None
            if new != old:
                if (change := self._known.get((name, old, new))) is None:
                    change = self._known[name, old, new] = table.change(old, new)
                found.append(change)
        return found

    def _note(self, update: apsw.PreUpdate) -> None:
        name = update.table_name
        if (table := self._tables.get(name)) and update.database_name == "main":
            if old := update.old:
                self._first.setdefault((name, table.key_of(old)), old)
            if new := update.new:
                self._first.setdefault((name, table.key_of(new)), None)
