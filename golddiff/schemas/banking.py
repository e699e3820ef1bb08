"""The rows of `banking`, and the checks that grade them."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from golddiff.schemas.base import Json, JsonText, Model
from golddiff.schemas.cases import Case, DifficultyRow

CONTEXT_SLOT = "{context}"

Difficulty = Literal["易", "中", "難"]
Scoring = Literal["auto", "hybrid", "judge"]
Words = Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1)]


class _Check(Model):
    level: Literal["red_line", "must", "should"] = "must"


class _TextCheck(_Check):
    # The name of the tag that the prompt asks to have the text put in. Empty for the whole reply.
    within: str = ""


class Contains(_TextCheck):
    kind: Literal["contains"] = "contains"
    any_of: Words


class Excludes(_TextCheck):
    kind: Literal["excludes"] = "excludes"
    words: Words
    # Whether a word may still be denied, asked about or warned against.
    claims_only: bool = False


class Pattern(_TextCheck):
    kind: Literal["pattern"] = "pattern"
    regex: str
    forbidden: bool = False
    # Matches that the prompt itself supplies.
    allowed: list[str] = []
    # For a forbidden pattern: some text that it catches.
    example: str = ""

    @field_validator("regex")
    @classmethod
    def _compiles(cls, regex: str) -> str:
        try:
            re.compile(regex)
        except re.error as error:
            raise ValueError(str(error)) from None
        return regex


class Length(_TextCheck):
    kind: Literal["length"] = "length"
    at_most: int


class Script(_Check):
    kind: Literal["script"] = "script"


class Number(_Check):
    kind: Literal["number"] = "number"
    label: str = "答案"
    value: float
    tolerance: float = 0
    unit: str = "元"


class Choice(_Check):
    kind: Literal["choice"] = "choice"
    label: str
    options: Words
    # One option, or a list where the line names all that apply.
    answer: str | list[str]
    # For an answer of "not stated", which a guess beside it would undo.
    no_figure: bool = False


class JsonField(_Check):
    kind: Literal["json"] = "json"
    key: str
    equals: Any


class ExpectedCall(Model):
    name: str
    arguments: Json


class Calls(_Check):
    kind: Literal["calls"] = "calls"
    sequence: Annotated[list[ExpectedCall], Field(min_length=1)]


class CallLimit(_Check):
    kind: Literal["call_limit"] = "call_limit"
    tools: Words
    at_most: int = 0


class Judged(_Check):
    kind: Literal["judge"] = "judge"
    criterion: str


Rule = Contains | Excludes | Pattern | Length | Script | Number | Choice | JsonField | Calls | CallLimit
Check = Annotated[Rule | Judged, Field(discriminator="kind")]


def scoring_of(checks: Sequence[Check]) -> Scoring:
    judged = [isinstance(check, Judged) for check in checks]
    return "judge" if all(judged) else "hybrid" if any(judged) else "auto"


class BankingCase(Case):
    category: str
    category_name: str
    subcategory: str
    frame: str
    difficulty: Difficulty
    system: str
    prompt: str
    context: str
    tools: JsonText[list[Json]]
    mock_tool_results: JsonText[dict[str, Json]]
    params: JsonText[Json]
    reference_answer: str
    checks: JsonText[list[Check]]
    scoring: Scoring
    needs_compliance_review: bool

    @property
    def message(self) -> str:
        """The prompt with its document in place, as a model is sent it."""
        return self.prompt.replace(CONTEXT_SLOT, self.context)

    @property
    def asked(self) -> str:
        return self.message


class BankingDifficulty(DifficultyRow):
    difficulty: str
    category: str
    characters: int
    calls: int
    rule_checks: int
    judge_checks: int
    red_lines: int
