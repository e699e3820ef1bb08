"""A transcript as the body of a request: with native tools, or in the text protocol."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from itertools import groupby
from string import Template

from golddiff.engine.arguments import read_arguments
from golddiff.schemas.base import Json

_TOOLS_PROMPT = Template(files("golddiff.models").joinpath("text", "tools.txt").read_text(encoding="utf-8"))


def native_request(messages: Sequence[Json], tools: Sequence[Json]) -> Json:
    sent = [
        message | {"tool_calls": [_acceptable(call) for call in message["tool_calls"]]}
        if "tool_calls" in message
        else message
        for message in messages
    ]
    # llama.cpp allows one call a message unless it is asked for more.
    return {"messages": sent} | ({"tools": tools, "parallel_tool_calls": True} if tools else {})


def text_request(messages: Sequence[Json], tools: Sequence[Json]) -> Json:
    """Roles alternate after one system message, as the strictest chat templates demand."""
    system = [message["content"] for message in messages if message["role"] == "system"]
    if tools:
        listing = "\n".join(json.dumps(tool["function"], ensure_ascii=False) for tool in tools)
        system.append(_TOOLS_PROMPT.substitute(tools=listing).strip())
    sent = [{"role": "system", "content": "\n\n".join(system)}] if system else []
    for role, group in groupby(messages, lambda message: message["role"]):
        if role == "tool":
            results = (f"<tool_response>{message['content']}</tool_response>" for message in group)
            sent.append({"role": "user", "content": "\n".join(results)})
        elif role != "system":
            sent += [{"role": role, "content": message["content"]} for message in group]
    return {"messages": sent}


def _acceptable(call: Json) -> Json:
    """Servers parse the calls in a history, and would refuse every later request over one garbled call."""
    try:
        arguments = read_arguments(call["function"]["arguments"])
    except ValueError:
        arguments = {}
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call["function"]["name"])[:64] or "unnamed"
    return call | {"function": {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}}
