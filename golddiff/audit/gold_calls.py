"""Check accepted calls against the tools on offer, in any layout."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from golddiff.audit.findings import Findings
from golddiff.schemas.base import Json
from golddiff.schemas.single_turn import OMITTED, Expected
from golddiff.validators.calls import canonical

# JSON Schema's names and BFCL's. Any other, such as Java's, is not checked.
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "float": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "tuple": (list,),
    "object": (dict,),
    "dict": (dict,),
}
# BFCL lets a variable of the question, such as data['sales'], stand for a value of any type.
_VARIABLE = re.compile(r"[A-Za-z_][\w.\[\]'\"]*")

Problem = tuple[str, str, bool]  # the check, what is wrong, and whether that is certain


def check_gold_calls(
    case_id: str, functions: Sequence[Json], gold: Sequence[Expected], findings: Findings
) -> None:
    offered = {function["name"]: function.get("parameters") for function in functions}
    for tool, accepted in (entry for call in gold for entry in call.items()):
        if tool not in offered:
            findings.error("unknown tool", case_id, f"The gold calls {tool}, which is not on offer.")
            continue
        for check, problem, certain in _call_problems(_object(offered[tool]), accepted):
            (findings.error if certain else findings.warning)(check, case_id, f"{tool}: {problem}.")


def _call_problems(schema: Json, accepted: dict[str, list[Any]]) -> Iterator[Problem]:
    declared = _object(schema.get("properties"))
    required = [name for name in _array(schema.get("required")) if isinstance(name, str)]
    for name in required:
        if accepted.get(name, [OMITTED]) == [OMITTED]:
            yield "missing argument", f"the gold has no value for {name}, which is required", True
        elif OMITTED in accepted[name]:
            yield "missing argument", f"the gold lets {name} be left out, and it is required", False
    for name, values in accepted.items():
        if not values:
            yield "no accepted value", f"the gold accepts no value for {name}", True
        elif name not in declared:
            yield (
                "undeclared argument",
                f"the gold has {name}, which the tool does not declare",
                values != [OMITTED],
            )
        else:
            yield from _value_problems(name, values, _object(declared[name]))


def _value_problems(name: str, values: list[Any], field: Json) -> Iterator[Problem]:
    # A null beside "" only says again that the argument may be left out.
    given = [value for value in values if value != OMITTED and (value is not None or OMITTED not in values)]
    faults = [fault for value in given if (fault := _fault(name, value, field))]
    doubtful = any(value is None or _is_variable(value, field) for value in given)
    for check, problem in faults:
        yield check, problem, len(faults) == len(values) and not doubtful


def _is_variable(value: Any, field: Json) -> bool:
    return isinstance(value, str) and field.get("type") != "string" and bool(_VARIABLE.fullmatch(value))


def _fault(name: str, value: Any, field: Json) -> tuple[str, str] | None:
    kind = field.get("type")
    types = _TYPES.get(kind) if isinstance(kind, str) else None
    whole = kind == "integer" and isinstance(value, float) and value.is_integer()
    if types and type(value) not in types and not whole:
        return "type", f"{name} is declared as {kind}, and the gold has {_shown(value)}"
    if isinstance(value, list):
        items = _object(field.get("items")) | ({"enum": field["enum"]} if "enum" in field else {})
        return next(filter(None, (_fault(f"an item of {name}", item, items) for item in value)), None)
    choices = _array(field.get("enum"))
    if choices and canonical(str(value)) not in [canonical(str(choice)) for choice in choices]:
        return "enum", f"{name} is {_shown(value)} in the gold, and its enum is {_shown(choices)}"
    return None


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _array(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 120 else f"{text[:120]}…"
