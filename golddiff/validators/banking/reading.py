"""Read a reply as a person would: past Markdown, full-width forms and the working before an answer."""

import json
import re
import unicodedata
from contextlib import suppress
from itertools import islice

from golddiff.schemas.base import Json

MAX_LINE = 400
MAX_JSON_STARTS = 200

_LOOK_ALIKES = str.maketrans("臺〇◯−–‐‑﹣", "台○○-----", "\u200b\u200c\u200d\u2060\ufeff")
_LATEX = re.compile(r"\\(?:text|textbf|mathbf|mathrm|boxed)\b|\\[,;! ()\[\]]")
_MARKUP = re.compile(r"[*`\\{}]|__|</?(?:b|strong|u|em)>")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_BLANKS = re.compile(r"[^\S\n]+")
_IDLE_SPACE = re.compile(r"(?<![0-9A-Za-z]) | (?![0-9A-Za-z])")
_ASIDE = re.compile(r"\([^()]*\)")
_LEAD_IN = re.compile(r"\A\|?(?:\n[\n>#•-]*)?")
_JSON_START = re.compile(r'\{\s*"')


def folded(text: str) -> str:
    """One spelling for each character and number, with no space that carries nothing."""
    text = unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)
    return _THOUSANDS.sub("", _IDLE_SPACE.sub("", _BLANKS.sub(" ", text))).lower()


def plain(text: str) -> str:
    """`folded`, with no Markdown or LaTeX."""
    return folded(_MARKUP.sub("", _LATEX.sub("", unicodedata.normalize("NFKC", text))))


def section(reply: str, tag: str) -> str | None:
    """The longest text between <tag> and </tag>: a reply may also mention the tags themselves."""
    return max(sections(reply, tag), key=len, default=None)


def sections(reply: str, tag: str) -> list[str]:
    if not tag:
        return [reply]
    marks = rf"(?:\\?[<＜〈]|&lt;) ?(\\?[/／])? ?{re.escape(tag)} ?(?:\\?[>＞〉]|&gt;)"
    found, start = [], None
    for mark in re.finditer(marks, reply):
        if not mark[1]:
            start = mark.end()
        elif start is not None:
            found.append(reply[start : mark.start()].strip())
            start = None
    return found


def answer_line(reply: str, label: str) -> str | None:
    """What follows the last `label：`. A label that opens its line is preferred to one inside a sentence."""
    text, name = plain(reply), re.escape(plain(label))
    mark = rf"{name}[】\]」]?(?:\([^()\n]{{0,20}}\))?"
    for pattern in (
        rf"(?m)^[\W\d]{{0,8}}(?:最終|最後)?{mark}:",
        rf"(?<!「){mark}:",
        rf"(?m)^[\W\d]{{0,8}}{mark}(?:\||$|(?<=】))",
    ):
        if marks := list(re.finditer(pattern, text)):
            return _LEAD_IN.sub("", text[marks[-1].end() :]).partition("\n")[0][:MAX_LINE]
    return None


def without_asides(line: str) -> str:
    """Brackets explain an answer, unless they are the answer or offer a second one."""
    kept = _ASIDE.sub(lambda aside: aside[0] if aside[0].startswith(("(或", "(也可能")) else " ", line)
    return kept if re.search(r"\w", kept) else line


def json_with(reply: str, key: str) -> Json | None:
    """The last object in the reply that has this key, fenced or not."""
    decoder = json.JSONDecoder(strict=False)
    starts = [start.start() for start in _JSON_START.finditer(reply)]
    for start in islice(reversed(starts), MAX_JSON_STARTS):
        with suppress(ValueError, RecursionError):
            found: Json = decoder.raw_decode(reply, start)[0]
            if key in found:
                return found
    return None
