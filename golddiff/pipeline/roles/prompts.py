"""What the roles are told, and how their answers are read."""

import re
import tomllib
from pathlib import Path
from string import Template

LANGUAGES = {"en": "English", "zh-TW": "Traditional Chinese as written in Taiwan"}
SHORTEST_REQUEST = 10
LONGEST_REQUEST = 4000

_PROMPTS = tomllib.loads((Path(__file__).parent / "text" / "prompts.toml").read_text(encoding="utf-8"))


def prompt(name: str, **values: object) -> str:
    return Template(_PROMPTS[name]).substitute(values)


def tagged_request(reply: str) -> str | None:
    """The last one, if it is fit to show to a solver."""
    _, opened, rest = reply.rpartition("<request>")
    text, closed, _ = rest.partition("</request>")
    readable = opened and closed and SHORTEST_REQUEST <= len(text.strip()) <= LONGEST_REQUEST
    return text.strip() if readable and not re.search(r"[\x00-\x08\x0b-\x1f\ufffd]", text) else None
