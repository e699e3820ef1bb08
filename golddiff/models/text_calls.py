"""Find tool calls in a reply's text."""

import json
import re
from collections.abc import Collection

from golddiff.engine.arguments import as_text
from golddiff.models.reply import ToolCall, read_call

# A block that was cut off, or never closed, runs to the next one or to the end.
_BLOCK = re.compile(r"<tool_call>(.*?)(?=</?tool_call>|\Z)", re.DOTALL)
_FENCE = re.compile(r"\A\s*```\w*|```\s*\Z")
_NAME = re.compile(r"""(?:["']name["']\s{0,9}:\s{0,9}["']|<function=|\A\[?(?=[\w.-]+\(\w*[=)]))([\w.-]+)""")
# What the chat templates of the main model families put before a call, and a call as bare JSON.
_SIGNS = re.compile(
    r"<tool_call>|<function=|<function_calls>|\[TOOL_CALLS\]|<\|python_tag\|>|<[|｜]tool[_▁]call|to=functions\."
    r"""|["']name["']\s{0,9}:\s{0,9}["'][\w.-]+["']\s{0,9},\s{0,20}["'](?:argu|param)"""
)


def calls_in(text: str, offered: Collection[str]) -> list[ToolCall]:
    """The calls that a text attempts. One in a form that cannot be read is given garbled, never dropped."""
    if blocks := _BLOCK.findall(text):
        return [call for block in blocks for call in _read(block)]
    named = _NAME.search(text)
    return _read(text) if _SIGNS.search(text) or (named and named[1] in offered) else []


def _read(block: str) -> list[ToolCall]:
    try:
        found = json.loads(_FENCE.sub("", block), strict=False)
    except (ValueError, RecursionError):
        named = _NAME.search(block)
        return [ToolCall(name=named[1] if named else "", arguments=as_text(f"<tool_call>{block}"))]
    return [read_call(call) for call in (found if isinstance(found, list) else [found])]
