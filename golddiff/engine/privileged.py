"""A world for a model that helps to build a dataset: the public tools, and SQL on its own copy."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

from golddiff.engine.backends import WorldBackend
from golddiff.engine.guard import SECONDS, SqlError
from golddiff.engine.instance import Copy, Instance
from golddiff.engine.tool import Tool
from golddiff.schemas.base import Json

MAX_ROWS = 200
MAX_CHARACTERS = 20_000

_DEFINITION = tomllib.loads((Path(__file__).parent / "text" / "query_sql.toml").read_text(encoding="utf-8"))
_DEFINITION["description"] = _DEFINITION["description"].format(rows=MAX_ROWS, seconds=SECONDS)
QUERY_SQL: Json = {"type": "function", "function": _DEFINITION}


class PrivilegedBackend(WorldBackend):
    def __init__(self, instance: Instance, tools: Mapping[str, Tool], actor: str, now: str) -> None:
        # Not a parked copy, which would run a model's statements again without their limits.
        super().__init__(instance, tools, actor, now, Copy(instance))

    def answer(self, name: str, arguments: Json) -> Json:
        if name != _DEFINITION["name"]:
            return super().answer(name, arguments)
        if list(arguments) != ["sql"] or not isinstance(arguments["sql"], str):
            return {"error": f"Invalid arguments. {name} takes: sql, as text."}
        try:
            found = self.copy.untrusted(arguments["sql"], MAX_ROWS + 1)
        except SqlError as error:
            return {"error": f"The SQL failed: {error}."}
        rows: list[Json] = []
        room = MAX_CHARACTERS
        for text in (json.dumps(row, ensure_ascii=False, default=repr) for row in found[:MAX_ROWS]):
            if (room := room - len(text)) < 0:
                break
            rows.append(json.loads(text, parse_constant=str))
        return {"rows": rows, "truncated": len(rows) < len(found)}
