"""The rows of a dataset."""

from dataclasses import dataclass
from typing import Literal

from golddiff.schemas.base import Json, JsonText, Model, Row

FULL_RETRIEVAL = "full_retrieval"
FILTERING = "multi_condition_filtering"
AGGREGATION = "aggregation"
CROSS_STEP = "cross_step_dependency"
BOUNDARY = "boundary_judgement"
CASCADE = "cross_entity_cascade"
CAPABILITIES = (FULL_RETRIEVAL, FILTERING, AGGREGATION, CROSS_STEP, BOUNDARY, CASCADE)


@dataclass(frozen=True, slots=True)
class Change:
    """The net change to one row. `before` and `after` are whole rows."""

    table: str
    op: Literal["insert", "update", "delete"]
    before: Row | None
    after: Row | None

    @property
    def row(self) -> Row:
        """The row as it last existed."""
        return self.after or self.before or {}


class ReferenceCall(Model):
    name: str
    arguments: Json
    step: int


class ReferenceTurn(Model):
    calls: list[ReferenceCall]
    reply: str


class Case(Model):
    id: str
    proof: JsonText[Json]
    reference: JsonText[list[ReferenceTurn]]


class EbenchCase(Case):
    world: str
    instance: str
    family: str
    shape: str
    lang: str
    system: str
    actor: str
    now: str
    request: str
    capabilities: list[str]
    gold_sql: str
    gold_diff: JsonText[list[Change]]


class EbenchDifficulty(Model):
    id: str
    calls: int
    writes: int
    dependent_steps: int
    clauses: int
    diff_rows: int


SUITES = {"ebench": ("ebench",)}
CASE_TYPES: dict[str, type[Case]] = {"ebench": EbenchCase}
