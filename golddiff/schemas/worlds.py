"""A world's `world.toml`."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, PositiveInt, field_validator

from golddiff.schemas.base import Model

Slug = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]


class Rules(Model):
    """What decides a verdict. A dataset keeps its own copy, so its grading never drifts."""

    version: PositiveInt = 1
    call_budget: PositiveInt = 300
    id_prefixes: dict[str, Annotated[str, Field(pattern=r"^[a-z]{1,4}$")]] = {}
    open_columns: dict[str, list[str]] = {}


class WorldSettings(Model):
    name: Slug
    suite: Slug = "ebench"
    now: datetime
    actors: str
    tasks: PositiveInt = 20
    diff_rows: tuple[PositiveInt, PositiveInt] = (1, 250)
    usual_diff_rows: PositiveInt | None = None
    rules: Rules = Rules()
    invariants: dict[str, str] = {}

    @field_validator("diff_rows")
    @classmethod
    def _least_first(cls, rows: tuple[int, int]) -> tuple[int, int]:
        if rows[0] > rows[1]:
            raise ValueError("give the least, then the most")
        return rows
