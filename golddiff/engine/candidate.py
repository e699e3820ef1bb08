"""A task before its proof: what a generator hands to the validators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from golddiff.engine.client import Client


class Rejected(Exception):
    """A candidate is dropped. The manifest counts these by `reason`."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


@dataclass(frozen=True)
class Program:
    """Privileged SQL: a query that picks the targets, and statements that act on them."""

    selection: str
    statements: str

    @property
    def sql(self) -> str:
        return f"CREATE TEMP TABLE targets AS\n{self.selection};\n{self.statements}\nDROP TABLE targets;"


@dataclass(frozen=True)
class Candidate:
    family: str
    shape: str
    actor: str
    system: str
    request: str
    capabilities: Sequence[str]
    clauses: int
    gold: Program
    # What a careless reader would do instead, by description: a part dropped, or a near miss taken.
    misreadings: dict[str, Program]
    # The values that the request states, in its own words.
    stated: Sequence[str]
    # Queries by name, each of which must find exactly one row.
    lookups: dict[str, str]
    # Queries by description, each of which must find nothing: ties, and targets the request is silent on.
    doubts: dict[str, str]
    solve: Callable[[Client], None]
    # Acts on every candidate row, and leaves the tools to refuse the wrong ones.
    try_everything: Callable[[Client], None]
