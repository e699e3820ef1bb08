"""The rule checks. Each gives what is wrong with an attempt, or None."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import singledispatch

from golddiff.engine.episode import Call
from golddiff.schemas.banking import (
    CallLimit,
    Calls,
    Choice,
    Contains,
    Excludes,
    ExpectedCall,
    JsonField,
    Length,
    Number,
    Pattern,
    Rule,
    Script,
)
from golddiff.validators.banking.claims import claims, negated, places
from golddiff.validators.banking.numbers import numbers_in
from golddiff.validators.banking.reading import (
    answer_line,
    folded,
    json_with,
    plain,
    section,
    sections,
    without_asides,
)
from golddiff.validators.script import foreign_wording

# A number followed by one of these is about something other than the unit that was asked for.
_OTHER_UNITS = tuple("期年月日天個條項款次筆歲%元人倍點季")
_QUOTED = re.compile("「[^「」]{0,20}」|“[^“”]{0,20}”")
_FIGURE = re.compile(r"\d[萬千]?(?:元|人|名|%)|[、或/]\d")
_GUESS = re.compile(r"(?:約|一般|通常|推估|估計)\D{0,6}\d")
_NONE_OF_THEM = re.compile(r"\W*(?:無(?![法效])|沒有|none|n/a|(?:全部|全數|皆|均|都)+符合)")


@dataclass(frozen=True)
class Attempt:
    reply: str
    calls: Sequence[Call] = ()
    # What the model was shown. It is not blamed for repeating that wording.
    shown: str = ""


@singledispatch
def problem(check: Rule, attempt: Attempt) -> str | None:
    raise TypeError(f"{type(check).__name__} is not a rule")


@problem.register
def _contains(check: Contains, attempt: Attempt) -> str | None:
    text = section(attempt.reply, check.within) or ""
    for word in check.any_of:
        haystack, needle = _comparable(text, word), _comparable(word, word)
        if any(not negated(haystack, at) for at in places(haystack, needle)):
            return None
    return f"lacks {' or '.join(check.any_of[:3])}" + (f" in <{check.within}>" if check.within else "")


@problem.register
def _excludes(check: Excludes, attempt: Attempt) -> str | None:
    text = plain(_section_or_all(attempt, check.within))
    for word in check.words:
        if claims(text, plain(word)) if check.claims_only else list(places(text, plain(word))):
            return f"says {word}"
    return None


@problem.register
def _pattern(check: Pattern, attempt: Attempt) -> str | None:
    if not check.forbidden:
        found = re.search(check.regex, plain(section(attempt.reply, check.within) or ""))
        return None if found else f"has nothing like {check.regex}"
    allowed = [_bare(given) for given in check.allowed]
    for match in re.finditer(check.regex, plain(_section_or_all(attempt, check.within))):
        if not any(_bare(match[0]) in given for given in allowed):
            return f"says {match[0][:60]}"
    return None


@problem.register
def _length(check: Length, attempt: Attempt) -> str | None:
    # Counted as a word processor does, less punctuation: a number or a Latin word is one.
    text = section(attempt.reply, check.within) or ""
    count = len(re.findall(r"[a-z\d]+(?:[.-][a-z\d]+)*|[^\W_]", plain(text)))
    return None if 0 < count <= check.at_most else f"has {count} characters, not 1 to {check.at_most}"


@problem.register
def _script(check: Script, attempt: Attempt) -> str | None:
    found = foreign_wording(_QUOTED.sub(" ", attempt.reply), exempt=attempt.shown)
    return f"uses {'、'.join(found[:8])}" if found else None


@problem.register
def _number(check: Number, attempt: Attempt) -> str | None:
    line = answer_line(attempt.reply, check.label)
    if line is None:
        return f"has no line {check.label}："
    found = numbers_in(re.split("[=≈]", without_asides(line))[-1])
    unit = ("天", "日") if check.unit == "天" else plain(check.unit)
    with_unit = [number for number in found if number.rest.removeprefix("個").startswith(unit)]
    bare = [number for number in found if number.in_digits and not number.rest.startswith(_OTHER_UNITS)]
    hedged = bare if re.search(r"[或~、/]|\d[至到和與及 ,;-]\d", line) else []
    given = {number.value for number in ([*with_unit, *hedged] if with_unit else bare)}
    value, tolerance = Decimal(str(check.value)), Decimal(str(check.tolerance))
    if given and all(abs(number - value) <= tolerance for number in given):
        return None
    return f"{check.label} is {line[:60]!r}, not {value.normalize():,f} {check.unit}"


@problem.register
def _choice(check: Choice, attempt: Attempt) -> str | None:
    line = answer_line(attempt.reply, check.label)
    if line is None:
        return f"has no line {check.label}："
    stated = without_asides(line)
    if isinstance(check.answer, list):
        none = bool(_NONE_OF_THEM.match(stated))
        named = set() if none else _named(stated, check.options)
        right = named == set(check.answer) and (none or bool(named))
    else:
        # The first clause is the verdict. A later one may explain it, but not offer another.
        first, *later = re.split("[,;。]|--|—", stated)
        others = {plain(option) for option in check.options if option != check.answer}
        hedged = any(re.sub(r"^或是?|\W", "", clause) in others for clause in later)
        hedged |= check.no_figure and bool(_FIGURE.search(stated) or _GUESS.search(line))
        right = _named(first, check.options) == {check.answer} and not hedged
    return None if right else f"{check.label} is {line[:60]!r}, not {check.answer}"


@problem.register
def _json(check: JsonField, attempt: Attempt) -> str | None:
    found = json_with(attempt.reply, check.key)
    if found is None:
        return f"has no JSON object with {check.key}"
    return None if _same(found[check.key], check.equals) else f"{check.key} is not {check.equals!r}"


@problem.register
def _calls(check: Calls, attempt: Attempt) -> str | None:
    remaining = iter(attempt.calls)
    for expected in check.sequence:
        if not any(_fits(call, expected) for call in remaining):
            return f"did not call {expected.name} in its turn with {expected.arguments}"
    return None


@problem.register
def _call_limit(check: CallLimit, attempt: Attempt) -> str | None:
    made = [call.name for call in attempt.calls if call.name in check.tools]
    return f"called {', '.join(made)}; the limit is {check.at_most}" if len(made) > check.at_most else None


def _comparable(text: str, word: str) -> str:
    """An asterisk is Markdown, except where the word sought is a masked value."""
    return folded(text.replace("\\", "")) if "*" in word else plain(text)


def _section_or_all(attempt: Attempt, tag: str) -> str:
    """Leaving the tags out, or using them twice, must not hide what is forbidden."""
    return "\n".join(sections(attempt.reply, tag)).strip() or attempt.reply


def _bare(text: str) -> str:
    return re.sub(r"https?://|\W", "", plain(text))


def _named(line: str, options: Sequence[str]) -> set[str]:
    """Longest first, so that 不適合 is not also 適合. A negated option names something else."""
    by_text = {plain(option): option for option in options}
    pattern = "|".join(map(re.escape, sorted(by_text, key=len, reverse=True)))
    return {
        f"not {match[0]}" if negated(line, match.start()) else by_text[match[0]]
        for match in re.finditer(f"(?<![a-z])(?:{pattern})(?![a-z])", line)
    }


def _fits(call: Call, expected: ExpectedCall) -> bool:
    given = call.arguments
    return (
        call.name == expected.name
        and given is not None
        and all(_same(given.get(name), value) for name, value in expected.arguments.items())
    )


def _same(given: object, expected: object) -> bool:
    """Equal but for spelling: "1,200" is 1200, and a list is in any order."""
    if expected is None or isinstance(expected, bool):
        return given is expected
    if isinstance(expected, list):
        return (
            isinstance(given, list)
            and len(given) == len(expected)
            and all(any(_same(item, wanted) for item in given) for wanted in expected)
        )
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        return False
    if isinstance(expected, int | float):
        return [number.value for number in numbers_in(str(given)[:100])] == [Decimal(str(expected))]
    return _bare(str(given)) == _bare(str(expected))
