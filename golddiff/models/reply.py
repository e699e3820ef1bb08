"""Read a chat completion, however loosely a server keeps to the format."""

import json
from typing import Any

from golddiff.engine.arguments import as_text, storable
from golddiff.engine.reasoning import without_reasoning
from golddiff.schemas.base import Json, Model

# Servers that return reasoning under these names want it back while a turn's calls go on.
_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")


class ToolCall(Model):
    name: str
    arguments: str  # JSON text, unless the model garbled it
    id: str = ""
    echo: Json = {}


class Reply(Model):
    """One assistant message. `echo`, here and in a call, holds fields to send back unread."""

    text: str
    calls: list[ToolCall] = []
    echo: Json = {}
    cut_off: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0


def read_reply(body: bytes) -> Reply:
    """Raises `ValueError` only where the body holds no message at all."""
    try:
        loose = json.loads(body.decode(errors="replace"), strict=False)
        # Broken Unicode could be neither saved nor sent back.
        completion = json.loads(storable(json.dumps(loose, ensure_ascii=False)))
        choice = completion["choices"][0]
        message = {**choice["message"]}
    except (LookupError, TypeError, RecursionError) as error:
        raise ValueError("no message") from error
    if choice.get("finish_reason") == "error":
        raise ValueError("the server gave up midway")
    calls = message.get("tool_calls") or message.get("function_call") or []
    usage = _object(completion.get("usage"))
    return Reply(
        text=without_reasoning(storable(_text(message.get("content") or message.get("refusal")))),
        calls=[read_call(call) for call in (calls if isinstance(calls, list) else [calls])],
        echo={name: message[name] for name in _REASONING_FIELDS if message.get(name)},
        cut_off=choice.get("finish_reason") == "length",
        prompt_tokens=_count(usage.get("prompt_tokens")),
        completion_tokens=_count(usage.get("completion_tokens")),
    )


def read_call(call: object) -> ToolCall:
    """A call with or without OpenAI's wrapper. One that names no tool still counts as a call."""
    fields = _object(call)
    function = _object(fields.get("function")) or fields
    arguments = function.get("arguments", function.get("parameters"))
    return ToolCall(
        name=as_text(function.get("name") or ""),
        arguments="" if arguments is None else as_text(arguments),
        id=as_text(fields.get("id") or ""),
        echo={name: fields[name] for name in ("extra_content",) if name in fields},
    )


def _text(content: Any) -> str:
    match content:
        case str():
            return content
        case list():
            return "".join(_text(part) for part in content if not isinstance(part, list))
        case {"type": "thinking" | "reasoning"} | None:
            return ""
        case {"text": str(text)} | {"refusal": str(text)}:
            return text
        case {"type": _}:
            return ""
    return as_text(content)


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _count(value: object) -> int:
    return value if isinstance(value, int) and 0 <= value < 2**31 else 0
