"""Checks that edit the reference: wrong or lazy work must fail, and harmless work must pass."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from itertools import groupby
from typing import Any

from golddiff.engine.candidate import Rejected
from golddiff.engine.client import UNKNOWN_ID, TracedCall
from golddiff.engine.ids import Id, marks, naming
from golddiff.schemas.base import Json
from golddiff.validators.trial import Calls, Edit, Trial, call_from, rows_in

# Calls of one tool are alike, and editing every one would cost the square of a task's length.
EDITED_CALLS_PER_TOOL = 6
UNDONE_CALLS_PER_TOOL = 1

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def check_solvable(trial: Trial) -> Json:
    calls = sum(len(solved.trace) for solved in trial.reference)
    return {"calls": calls, "budget": trial.instance.rules.call_budget}


def check_not_idle(trial: Trial) -> Json:
    for turn in trial.acting:
        for description, calls in {"doing nothing": [], "only reading": trial.reference[turn].reads}.items():
            if trial.replay(turn, calls).passed:
                raise Rejected("not idle", f"{description} passes turn {turn + 1}")
    return {"failed": ["doing nothing", "only reading"]}


def check_strict(trial: Trial) -> Json:
    failed = [0] * len(trial.exchanges)
    unchanged = 0
    for turn, exchange in enumerate(trial.exchanges):
        if turn not in trial.acting:
            verdicts = [trial.attempt(turn, stray) for stray in exchange.strays]
            if True in verdicts or False not in verdicts:
                raise Rejected(
                    "strict", f"turn {turn + 1} is not shown to fail a write that nobody asked for"
                )
            failed[turn] = verdicts.count(False)
            continue
        wrong = list(_wrong_edits(trial, turn))
        unedited = Edit(len(trial.reference[turn].writes))
        right, *replays = trial.replay_edits(turn, [unedited, *(edit for _, edit in wrong)])
        for (description, _), played in zip(wrong, replays, strict=True):
            if played.passed and played.state != right.state:
                raise Rejected("strict", f"{description} in turn {turn + 1} changes the state and passes")
            failed[turn] += not played.passed
            unchanged += played.passed
    return {"edits_failed": sum(failed), "edits_failed_by_turn": failed, "edits_with_same_state": unchanged}


def check_fair(trial: Trial) -> Json:
    by_turn = [dict(_harmless_edits(trial, turn)) for turn in range(len(trial.exchanges))]
    descriptions = list(dict.fromkeys(description for edits in by_turn for description in edits))
    for description in descriptions:
        turns = [edits.get(description, trial.reference[turn].writes) for turn, edits in enumerate(by_turn)]
        if not (played := trial.replay(0, *turns, explains=True)).passed:
            raise Rejected("fair", f"the reference fails with {description}. {played.verdict.reason}")
    return {"passed": descriptions}


def check_forgiving(trial: Trial) -> Json:
    """After a write that is taken back, every later result is the reference's, seats and counts included."""
    mistakes = 0
    for turn, solved in enumerate(trial.reference):
        later = [after.trace for after in trial.reference[turn + 1 :]]
        expected = [call.result for after in trial.reference[turn:] for call in after.trace]
        for detour in _detours(trial, turn):
            played = trial.replay(turn, [*detour, *solved.trace], *later)
            if not played.passed or played.results[len(detour) :] != expected:
                raise Rejected(
                    "forgiving", f"{detour[0].name}, taken back in turn {turn + 1}, leaves a trace"
                )
            mistakes += 1
    return {"mistakes_put_right": mistakes}


def _detours(trial: Trial, turn: int) -> Iterator[Calls]:
    exchange, writes = trial.exchanges[turn], trial.reference[turn].writes
    undo = {tool: back for tool, back in exchange.undo.items() if back not in exchange.withheld_tools}
    altered = _alterer(trial)
    for place in _sampled(trial, writes, UNDONE_CALLS_PER_TOOL):
        # With no result, the ids that it makes do not stand in for the reference's.
        right = replace(writes[place], result={})
        if right.name in undo:
            for mistake in [right, trial.rng.choice([*altered(right).values()] or [right])]:
                (result,) = trial.replay(turn, [mistake]).results
                tool = trial.tools[undo[right.name]]
                # A new row's `id` is the `playlist_id` of the tool that deletes it.
                made = {
                    name: result["id"] for name in tool.parameters if "id" in result and name.endswith("_id")
                }
                back = call_from(tool, made | mistake.arguments | result)
                if back and "error" not in result:
                    yield [mistake, back]


def _wrong_edits(trial: Trial, turn: int) -> Iterator[tuple[str, Edit]]:
    writes, altered = trial.reference[turn].writes, _alterer(trial)
    for place in _sampled(trial, writes, EDITED_CALLS_PER_TOOL):
        call = writes[place]
        yield f"dropping a call of {call.name}", Edit(place)
        yield f"repeating a call of {call.name}", Edit(len(writes), call)
        for parameter, wrong in altered(call).items():
            yield f"altering {parameter} of {call.name}", Edit(place, wrong)
            yield f"an extra call of {call.name}", Edit(len(writes), wrong)


def _sampled(trial: Trial, writes: Calls, per_tool: int) -> Iterator[int]:
    for name in dict.fromkeys(call.name for call in writes):
        places = [place for place, call in enumerate(writes) if call.name == name]
        yield from trial.rng.sample(places, min(len(places), per_tool))


def _alterer(trial: Trial) -> Callable[[TracedCall], dict[str, TracedCall]]:
    """Gives a call with each argument in turn made wrong, in a way that the tool is likely to accept."""
    trace = [call for solved in trial.reference for call in solved.trace]
    used = {
        value for call in trace if call.writes for value in call.arguments.values() if _is_id(trial, value)
    }
    spare_ids = defaultdict(list)
    for text in sorted({text for call in trace for text in call.shown if "_" in text} - used):
        if _is_id(trial, text):
            spare_ids[text.partition("_")[0]].append(text)
    written = marks([call.arguments for call in trace if call.writes])
    spare_numbers = defaultdict(list)
    for each in naming([call.result for call in trace]) if trial.instance.schema.integer_ids else ():
        if isinstance(each, Id) and each.mark not in written:
            spare_numbers[each.table].append(each)

    rows = cache(lambda: list(rows_in([call.result for call in trace])))

    def another(name: str, value: Any, listed: list[Any]) -> Any:
        match value:
            case _ if others := [option for option in listed if option != value]:
                return trial.rng.choice(others)
            case bool():
                return not value
            case Id():
                # Its neighbour may be a new row just like it, which would be no mistake.
                return trial.rng.choice(spare_numbers[value.table] or [value + 1_000_000])
            case int() | float():
                return value - 1 if value > 1 else value + 1
            case list():
                return value[1:]
            case str() if _DAY.fullmatch(value):
                return (date.fromisoformat(value) + timedelta(days=1)).isoformat()
        shown = (row.get(name) for row in rows())
        others = spare_ids.get(str(value).partition("_")[0]) or [one for one in shown if one and one != value]
        return trial.rng.choice(others or [str(value)[:-1] + ("2" if str(value).endswith("1") else "1")])

    def altered(call: TracedCall) -> dict[str, TracedCall]:
        tool = trial.tools[call.name]
        wrong = {
            name: another(name, value, tool.parameters[name].get("enum", []))
            for name, value in call.arguments.items()
            if name not in tool.open_parameters
        }
        return {name: replace(call, arguments=call.arguments | {name: wrong[name]}) for name in wrong}

    return altered


def _harmless_edits(trial: Trial, turn: int) -> Iterator[tuple[str, Calls]]:
    writes, reads = trial.reference[turn].writes, trial.reference[turn].reads
    middle = (len(writes) + 1) // 2
    yield "extra reads", [*writes[:middle], *reads, *writes[middle:], *trial.reference[turn - 1].reads]

    def after_refusals(call: TracedCall) -> Iterator[TracedCall]:
        refused = replace(call, result={})
        yield replace(refused, name="no_such_tool")
        yield replace(refused, arguments=call.arguments | {"no_such_parameter": 1})
        if unknown := {name: UNKNOWN_ID for name, value in call.arguments.items() if _is_id(trial, value)}:
            yield replace(refused, arguments=call.arguments | unknown)
        yield call

    nowhere = TracedCall("no_such_tool", {}, {}, writes=False, step=0)
    yield "refused calls", [edit for call in writes for edit in after_refusals(call)] or [nowhere]

    steps = [list(calls) for _, calls in groupby(writes, key=lambda call: call.step)]
    yield "independent writes reversed", [call for calls in steps for call in reversed(calls)]
    if any(len(calls) > 2 for calls in steps):
        shuffled = [call for calls in steps for call in trial.rng.sample(calls, len(calls))]
        yield "independent writes shuffled", shuffled

    def reworded(call: TracedCall) -> TracedCall:
        free = dict.fromkeys(trial.tools[call.name].open_parameters, "Some other words")
        return replace(call, arguments=call.arguments | free)

    if any(trial.tools[call.name].open_parameters for call in writes):
        yield "other open values", [reworded(call) for call in writes]


def _is_id(trial: Trial, value: object) -> bool:
    return isinstance(value, str) and value.partition("_")[0] in trial.instance.rules.id_prefixes.values()
