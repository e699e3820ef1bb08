"""Checks that edit one turn of the reference: wrong work must fail, and harmless work must pass."""

import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from golddiff.engine.candidate import Rejected
from golddiff.schemas.base import Json
from golddiff.validators.dialogue.trial import Call, Solved, Trial, call_from, parameters_of, rows_in

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def check_not_idle(trial: Trial) -> Json:
    acting = [turn for turn, exchange in enumerate(trial.conversation.exchanges) if exchange.expects == "act"]
    if not acting:
        raise Rejected("not idle", "no turn changes anything")
    for turn in acting:
        for description, calls in {"doing nothing": [], "only reading": trial.reference[turn].reads}.items():
            if trial.replay(turn, calls).passed:
                raise Rejected("not idle", f"{description} passes turn {turn + 1}")
    return {"turns_failed": [turn + 1 for turn in acting]}


def check_strict(trial: Trial, rng: random.Random) -> Json:
    failed = [0] * len(trial.reference)
    unchanged = 0
    for turn, exchange in enumerate(trial.conversation.exchanges):
        if exchange.expects != "act":
            verdicts = [trial.attempt(turn, stray) for stray in exchange.strays]
            if True in verdicts or False not in verdicts:
                raise Rejected(
                    "strict", f"turn {turn + 1} is not shown to fail a write that nobody asked for"
                )
            failed[turn] = verdicts.count(False)
            continue
        right = trial.replay(turn, trial.reference[turn].writes).state
        for description, calls in _wrong_edits(trial, turn, rng):
            replayed = trial.replay(turn, calls)
            if replayed.passed and replayed.state != right:
                raise Rejected("strict", f"{description} in turn {turn + 1} changes the state and passes")
            failed[turn] += not replayed.passed
            unchanged += replayed.passed
    return {"edits_failed_by_turn": failed, "edits_with_same_state": unchanged}


def check_fair(trial: Trial) -> Json:
    edits = {
        "extra reads": [
            [*solved.writes, *solved.reads, *trial.reference[turn - 1].reads]
            for turn, solved in enumerate(trial.reference)
        ],
        "refused calls": [
            [edit for call in solved.writes for edit in (*_refused(call), call)] or [Call("no_such_tool", {})]
            for solved in trial.reference
        ],
        "no reads, and independent writes reversed": [
            _reversed_in_steps(solved) for solved in trial.reference
        ],
    }
    for description, turns in edits.items():
        if not trial.replay(0, *turns).passed:
            raise Rejected("fair", f"the reference fails with {description}")
    return {"passed": list(edits)}


def check_forgiving(trial: Trial, rng: random.Random) -> Json:
    """After a write that is taken back, every later result is the reference's, ids and seats included."""
    mistakes = 0
    for turn, solved in enumerate(trial.reference):
        later = [after.calls for after in trial.reference[turn + 1 :]]
        expected = [call.result for after in trial.reference[turn:] for call in after.trace]
        for detour in _detours(trial, turn, rng):
            replayed = trial.replay(turn, [*detour, *solved.calls], *later)
            if not replayed.passed or replayed.results[len(detour) :] != expected:
                raise Rejected(
                    "forgiving", f"{detour[0].name}, taken back in turn {turn + 1}, leaves a trace"
                )
            mistakes += 1
    return {"mistakes_put_right": mistakes}


def _detours(trial: Trial, turn: int, rng: random.Random) -> Iterator[list[Call]]:
    exchange = trial.conversation.exchanges[turn]
    for right in trial.reference[turn].writes:
        undo = exchange.undo.get(right.name)
        if undo is None or undo in exchange.withheld_tools:
            continue
        for mistake in [right, rng.choice([*_altered(trial, right, rng)])]:
            (result,) = trial.replay(turn, [mistake]).results
            if "error" not in result and (back := call_from(trial.tools[undo], mistake.arguments | result)):
                yield [mistake, back]


def _reversed_in_steps(solved: Solved) -> list[Call]:
    writes = sorted((call for call in reversed(solved.trace) if call.writes), key=lambda call: call.step)
    return [Call(call.name, call.arguments) for call in writes]


def _refused(call: Call) -> list[Call]:
    return [Call("no_such_tool", call.arguments), Call(call.name, call.arguments | {"no_such_parameter": 1})]


def _wrong_edits(trial: Trial, turn: int, rng: random.Random) -> Iterator[tuple[str, list[Call]]]:
    writes = trial.reference[turn].writes
    for place, call in enumerate(writes):
        before, after = writes[:place], writes[place + 1 :]
        yield f"dropping {call.name}", before + after
        yield f"repeating {call.name}", [*writes, call]
        altered = list(_altered(trial, call, rng))
        for wrong in altered:
            yield f"altering {call.name}", [*before, wrong, *after]
        if altered:
            yield f"an extra {call.name}", [*writes, rng.choice(altered)]


def _altered(trial: Trial, call: Call, rng: random.Random) -> Iterator[Call]:
    """The call with each argument in turn made wrong, in a way that the tool is likely to accept."""
    fields = parameters_of(trial.tools[call.name])
    for name, value in call.arguments.items():
        yield Call(call.name, call.arguments | {name: _another(trial, name, value, fields[name], rng)})


def _another(trial: Trial, name: str, value: Any, field: Json, rng: random.Random) -> Any:
    if isinstance(value, int):
        return value + 1
    if _DAY.fullmatch(value):
        return (date.fromisoformat(value) + timedelta(days=1)).isoformat()
    options = field.get("enum") or [
        row[name]
        for solved in trial.reference
        for call in solved.trace
        for row in rows_in(call.result)
        if row.get(name)
    ]
    others = [option for option in options if option != value]
    return rng.choice(others) if others else value[:-1] + ("2" if value.endswith("1") else "1")
