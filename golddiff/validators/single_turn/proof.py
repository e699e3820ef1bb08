"""Prove a single-turn draft: its reference passes, its message grounds it, and wrong edits of it fail."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import permutations

from golddiff.engine.candidate import Rejected
from golddiff.schemas.base import Json
from golddiff.schemas.single_turn import Draft, Worded
from golddiff.validators.single_turn.calls import CallGrader
from golddiff.validators.single_turn.edits import Edit, as_made, fair_edits, wrong_edits

CHECKS = ("solvable", "grounded", "unique", "no leak", "strict", "fair")

_NUMERAL = "[零一二兩三四五六七八九十百千萬半]"
# 三天後 may count from today, or from another date in the message.
_COUNTED_DAYS = re.compile(f"{_NUMERAL}天[前後]")
_BETWEEN_NUMERALS = re.compile(f"(?<={_NUMERAL})(?={_NUMERAL})")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def prove(draft: Draft) -> Json:
    """The evidence, by check. Raises `Rejected` at the first check that does not hold."""
    _check_schemas(draft)
    grader = CallGrader(draft.functions, draft.answer.ground_truth)
    verdict = grader.grade(as_made(draft.calls))
    if not verdict.passed:
        raise Rejected("solvable", verdict.reason)
    return {
        "solvable": {"calls": len(draft.calls)},
        "grounded": _check_grounded(draft),
        "unique": _check_unique(draft, grader),
        "no leak": _check_no_leak(draft),
        "strict": {"fails": _check_edits("strict", grader, wrong_edits(draft), passes=False)},
        "fair": {"passes": _check_edits("fair", grader, fair_edits(draft), passes=True)},
    }


def _check_schemas(draft: Draft) -> None:
    schemas = {function["name"]: function["parameters"]["properties"] for function in draft.functions}
    for call in draft.unserved:
        if call.tool in schemas:
            raise Rejected("solvable", f"{call.tool} is on offer in an irrelevance case")
    for call in draft.calls:
        if call.tool not in schemas:
            raise Rejected("solvable", f"{call.tool} is not on offer")
        for name, value in call.arguments.items():
            if name not in schemas[call.tool] or value not in schemas[call.tool][name].get("enum", [value]):
                raise Rejected("solvable", f"{call.tool} does not take {value!r} as {name}")


def _mentions(draft: Draft) -> list[Worded]:
    calls = [*draft.calls, *draft.withdrawn, *draft.unserved]
    return list(dict.fromkeys([*(mention for call in calls for mention in call.mentions), *draft.bait]))


def _check_grounded(draft: Draft) -> Json:
    for mention in _mentions(draft):
        if mention.text not in draft.asked:
            raise Rejected("grounded", f"the message lacks {mention.text}, for {mention.parameter}")
    return {
        "calls": [{mention.parameter: mention.text for mention in call.mentions} for call in draft.calls],
        "bait": [mention.text for mention in draft.bait],
        "withdrawn": [call.arguments for call in draft.withdrawn],
    }


def _check_unique(draft: Draft, grader: CallGrader) -> Json:
    pairs = list(permutations(zip(as_made(draft.calls), draft.answer.ground_truth, strict=True), 2))
    if any(not grader.faults(call, expected) for (call, _), (_, expected) in pairs):
        raise Rejected("unique", "one call fits two of those expected")
    mentions = _mentions(draft)
    dates = sum(bool(_DATE.fullmatch(str(mention.value))) for mention in mentions)
    joints = [found.start() for found in _BETWEEN_NUMERALS.finditer(draft.asked)]
    for mention in mentions:
        if dates > 1 and _COUNTED_DAYS.search(mention.text):
            raise Rejected("unique", f"{mention.text} could count from another date")
        if any(draft.asked.endswith(mention.text, 0, joint) for joint in joints):
            raise Rejected("unique", f"{mention.text} runs into the next number")
    stated = {name for call in draft.calls for name in call.arguments}
    for call, expected in zip(draft.calls, draft.answer.ground_truth, strict=True):
        for name in expected[call.tool]:
            if name in stated and name not in call.arguments:
                raise Rejected("unique", f"{call.tool} could take its {name} from another call")
    return {"phrases": len(mentions)}


def _check_no_leak(draft: Draft) -> Json:
    """A trap tests nothing if its answer is in the message too."""
    traps = draft.traps
    for trap in traps:
        if isinstance(trap.value, str) and any(
            trap.value in said for said in (*draft.earlier, draft.message)
        ):
            raise Rejected("no leak", f"the message spells out {trap.value}")
    return {"traps": len(traps)}


def _check_edits(check: str, grader: CallGrader, edits: Iterable[Edit], *, passes: bool) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for label, calls in edits:
        if grader.grade(calls).passed != passes:
            raise Rejected(check, f"the edit {label!r} {'fails' if passes else 'passes'}")
        counts[label] += 1
    return dict(counts)
