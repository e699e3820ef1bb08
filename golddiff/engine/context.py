"""What a tool sees: the signed-in user, the clock and a copy of the world."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from golddiff.engine.instance import Copy
from golddiff.engine.schema import quoted
from golddiff.schemas.base import Json, Row


class ToolError(Exception):
    """A refusal that the model reads. Whatever the call had written is undone."""


class Context:
    """Queries bind `:me`, `:now` and their keyword arguments, so a model's text never becomes SQL."""

    def __init__(self, copy: Copy, actor: str, now: str) -> None:
        self._copy = copy
        self.actor = actor
        self.now = now
        # The world's behaviour version in the dataset being played. Branch on it to keep old datasets valid.
        self.version = copy.instance.rules.version

    def rows(self, sql: str, /, **parameters: Any) -> list[Row]:
        return self._copy.rows(sql, {"me": self.actor, "now": self.now, **parameters})

    def value(self, sql: str, /, **parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, **parameters)
        return next(iter(rows[0].values())) if rows else None

    def page(self, sql: str, page: int, size: int = 20, /, **parameters: Any) -> Json:
        """One page of an ordered query."""
        skip = (page - 1) * size
        items = self.rows(f"{sql} LIMIT :_size OFFSET :_skip", _size=size, _skip=skip, **parameters)
        is_last = len(items) < size and (items or page == 1)
        total = skip + len(items) if is_last else self.value(f"SELECT count(*) FROM ({sql})", **parameters)
        pages = max(1, math.ceil(total / size))
        if page > pages:
            raise ToolError(f"There is no page {page}. The last page is {pages}.")
        return {"items": items, "page": page, "pages": pages, "total": total}

    def find(self, table: str, /, **where: Any) -> Row | None:
        rows = self._copy.rows(
            f"SELECT * FROM {quoted(table)} WHERE {_equal(*where)} LIMIT 1", [*where.values()]
        )
        return rows[0] if rows else None

    def get(self, table: str, key: str, /) -> Row:
        """The row with this key, or a refusal."""
        (column,) = self._copy.instance.schema.tables[table].key
        row = self.find(table, **{column: key})
        if row is None:
            raise ToolError(
                f"{key[:40]!r} is not among the {table.replace('_', ' ')}. Use an id from a result."
            )
        return row

    def insert(self, table: str, /, **values: Any) -> Row:
        """Add a row, with a new id if its table has an id prefix. Gives the row."""
        instance = self._copy.instance
        if table in instance.rules.id_prefixes:
            values[instance.schema.tables[table].key[0]] = self._copy.new_id(table)
        slots = ", ".join("?" * len(values))
        sql = f"INSERT INTO {quoted(table)} ({quoted(*values)}) VALUES ({slots}) RETURNING *"
        return self._copy.rows(sql, [*values.values()])[0]

    def update(self, table: str, values: Mapping[str, Any], /, **where: Any) -> int:
        settings = ", ".join(f"{quoted(column)} = ?" for column in values)
        sql = f"UPDATE {quoted(table)} SET {settings} WHERE {_equal(*where)}"
        return self._copy.execute(sql, [*values.values(), *where.values()])

    def delete(self, table: str, /, **where: Any) -> int:
        return self._copy.execute(f"DELETE FROM {quoted(table)} WHERE {_equal(*where)}", [*where.values()])


@lru_cache(maxsize=4096)
def _equal(*columns: str) -> str:
    return " AND ".join(f"{quoted(column)} IS ?" for column in columns)
