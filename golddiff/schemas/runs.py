"""The files of a saved run."""

from typing import Annotated, Literal

from pydantic import Field

from golddiff.schemas.base import Json, Model

FORMAT_VERSION = 1
MAX_RUNS = 1000


class Setup(Model):
    """What all the attempts of a run must share for their scores to be added up."""

    content_id: str
    model: str
    native_tools: bool
    code: bool
    params: Json


class Plan(Model):
    """The attempts that a run is to make on one subset."""

    runs: Annotated[int, Field(ge=1, le=MAX_RUNS)]
    ids: list[str]


class RunFile(Model):
    format_version: int = FORMAT_VERSION
    dataset: str
    setup: Setup
    plans: dict[str, Plan]


class PlayedCall(Model):
    name: str
    arguments: str
    in_code: bool = False


class PlayedTurn(Model):
    calls: list[PlayedCall]
    reply: str | None


class Failure(Model):
    kind: Literal["endpoint", "overflow"]
    message: str


class Usage(Model):
    calls: int
    calls_in_code: int
    turns: int  # assistant messages
    prompt_tokens: int
    completion_tokens: int


class Function(Model):
    name: str
    arguments: str


class MessageCall(Model, extra="allow"):
    id: str
    function: Function


class Message(Model, extra="allow"):
    role: str
    content: str
    tool_calls: list[MessageCall] = []
    tool_call_id: str = ""


class Attempt(Model):
    """`played` is what reached the episode, and is replayed to grade it. `messages` is what the model saw."""

    id: str
    run: int
    failure: Failure | None
    usage: Usage
    cut_off: bool
    calls_as_text: bool
    played: list[PlayedTurn]
    messages: list[Message]


class Judgement(Model):
    judge: str
    question: str  # a hash of the prompt
    answer: str
