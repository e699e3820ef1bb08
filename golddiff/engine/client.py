"""A reference solver's only way into a world: the public tools of an episode."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from golddiff.engine.episode import Episode
from golddiff.engine.ids import marks
from golddiff.engine.tool import Tool
from golddiff.schemas.base import Json, Row

UNKNOWN_ID = "zz_00000"

# `json.dumps` with an option makes a new encoder for each call.
_spelt = json.JSONEncoder(sort_keys=True).encode


class Refused(Exception):
    """A tool answered a solver with an error."""


class UnclearDocument(Exception):
    """A document says what a solver cannot make out."""


class _Ignored(dict[str, Any]):
    """A refusal, handed to a solver that was written for a result."""

    def __init__(self, refusal: Json, description: str, writes: bool) -> None:
        super().__init__(refusal)
        self._description = description
        self._writes = writes

    def __missing__(self, key: str) -> str:
        if not self._writes:
            raise Refused(self._description)
        # The id of a row that was never made, so the calls that build on it are refused in turn.
        return UNKNOWN_ID


def texts(value: Any) -> Iterator[str]:
    """Every string value inside a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)


@dataclass(frozen=True)
class TracedCall:
    name: str
    arguments: Json
    result: Json
    writes: bool
    step: int

    @cached_property
    def shown(self) -> frozenset[str]:
        """The texts in its result, and the marks of the integer ids."""
        return marks(self.result)


class Client:
    """Calls tools, and groups the calls into steps: those of one step do not depend on each other."""

    def __init__(
        self,
        episode: Episode,
        tools: Mapping[str, Tool],
        *,
        first_pages_only: bool = False,
        ignore_refusals: bool = False,
    ) -> None:
        self.trace: list[TracedCall] = []
        self.missed_pages = False
        self._episode = episode
        self._tools = tools
        self._first_pages_only = first_pages_only
        self._ignore_refusals = ignore_refusals
        self._remembered: dict[tuple[str, str], Json] = {}
        self._known: set[str] = set()
        self._learnt_in_step: set[str] = set()
        self._step = 0
        self._step_is_over = True

    def call(self, tool: str, /, **arguments: Any) -> Json:
        """Call a tool. A read is made once and then remembered, so parts can share it for free."""
        writes = tool in self._tools and self._tools[tool].writes
        key = (tool, _spelt(arguments))
        if key in self._remembered:
            return self._remembered[key]
        result = self._episode.call(tool, arguments)
        if "error" in result:
            description = f"{tool}({json.dumps(arguments, ensure_ascii=False)}): {result['error']}"
            if not self._ignore_refusals:
                raise Refused(description)
            result = _Ignored(result, description, writes)
        if not writes:
            self._remembered[key] = result

        passed = marks(arguments)
        if self._step_is_over or self.trace[-1].writes != writes or self._learnt_in_step & passed:
            self._known |= self._learnt_in_step
            self._learnt_in_step = set()
            self._step += 1
            self._step_is_over = False
        call = TracedCall(tool, arguments, result, writes, self._step)
        self._learnt_in_step |= call.shown - self._known - passed
        self.trace.append(call)
        return result

    def items(self, tool: str, /, **arguments: Any) -> list[Row]:
        """The items of every page of a list."""
        made = len(self.trace)
        first = self.call(tool, **arguments)
        if "error" in first:
            return []
        items = list(first["items"])
        if first["pages"] > 1 and self._first_pages_only:
            self.missed_pages = True
        elif first["pages"] > 1:
            if len(self.trace) > made:
                self.then()  # only the first page tells how many there are
            for page in range(2, first["pages"] + 1):
                items += self.call(tool, **arguments, page=page)["items"]
        return items

    def forget(self, *tools: str) -> None:
        """Say that writes have changed what these tools answer, so that a later part reads them again."""
        self._remembered = {key: result for key, result in self._remembered.items() if key[0] not in tools}

    def then(self) -> None:
        """Say that later calls must wait for the earlier ones, for a reason that their ids do not show."""
        self._step_is_over = True
