"""Checks that a user's messages say enough, and no more."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from golddiff.engine.candidate import Rejected
from golddiff.engine.client import TracedCall, texts
from golddiff.engine.conversation import Exchange
from golddiff.engine.ids import leaves
from golddiff.engine.instance import Copy
from golddiff.engine.schema import quoted
from golddiff.engine.seeds import id_pattern
from golddiff.engine.tool import Tool
from golddiff.schemas.base import Json
from golddiff.schemas.cases import Change
from golddiff.schemas.ebench import COMPUTED_VALUE
from golddiff.validators.integer_ids import unshown_ids
from golddiff.validators.trial import Trial

# Worked out from the request and the clock, so neither an id nor a name.
_DATE_OR_TIME = re.compile(r"(\d{4}-\d\d(-\d\d)?)?((^|[ T])\d\d:\d\d(:\d\d)?)?")
_NAME_COLUMN = re.compile(r"(.+_)?(name|title)|.*(Name|Title)")
_ID_PARAMETER = re.compile(r"(?i:(.+_)?ids?)|.*[a-z]I[dD]s?")
_ANY_ID = id_pattern(["[a-z]{1,4}"])
_PAGING = ("page", "pages", "total")


def check_grounded(trial: Trial) -> Json:
    """Each text that is passed to a tool, and each number that is an id, was said or shown before."""
    known: set[str | int] = set()
    checked = 0
    for turn, (exchange, solved) in enumerate(zip(trial.exchanges, trial.reference, strict=True)):
        _check_said(trial.exchanges, turn, known)
        known.update(chain(*(_atoms(said.value) for said in exchange.values.values() if said.text)))
        for call in solved.trace:
            for value in _needing_grounds(trial.tools[call.name], call, exchange):
                checked += 1
                if value not in known and not _worked_out(value, trial.conversation.system, exchange, known):
                    raise Rejected("grounded", f"nothing told the solver {value!r}, passed to {call.name}")
            known.update(_atoms([value for field, value in call.result.items() if field not in _PAGING]))
            known.update(call.shown)
    _check_integer_ids(trial)
    return {"values": checked}


def _check_integer_ids(trial: Trial) -> None:
    """Each must have been shown as an id of its own table."""
    turns = (
        (exchange.message, exchange.gold.sql, solved.trace)
        for exchange, solved in zip(trial.exchanges, trial.reference, strict=True)
    )
    for unknown in unshown_ids(trial.instance, trial.tools, trial.conversation.actor, trial.world.now, turns):
        raise Rejected("grounded", f"nothing told the solver {unknown}")


def _check_said(exchanges: Sequence[Exchange], turn: int, known: set[str | int]) -> None:
    exchange = exchanges[turn]
    unfinished = turn > 0 and exchanges[turn - 1].expects in ("ask", "decline")
    request = "\n".join(asked.message for asked in exchanges[turn - unfinished : turn + 1])
    for name, said in exchange.values.items():
        if said.text not in request:
            raise Rejected("grounded", f"the gold of {exchange.move} uses a {name} that is never said")
        if said.carried and (unknown := {text for text in texts(said.value) if text not in known}):
            raise Rejected("grounded", f"{exchange.move} refers back to {min(unknown)!r}, which is new")


def _needing_grounds(tool: Tool, call: TracedCall, exchange: Exchange) -> Iterator[str | int]:
    for name, value in call.arguments.items():
        field = tool.parameters.get(name, {})
        offered = {field.get("default"), field.get("const")} if exchange.handed else tool.listed_values[name]
        for atom in () if name in tool.open_parameters else _atoms(value):
            if atom not in offered and (isinstance(atom, str) or _ID_PARAMETER.fullmatch(name)):
                yield atom


def _atoms(value: object) -> list[str | int]:
    """Every text and whole number inside a JSON value."""
    return [each for each in leaves(value, (str, int)) if type(each) is not bool]


def _worked_out(value: str | int, system: str, exchange: Exchange, known: set[str | int]) -> bool:
    if exchange.handed:
        return False
    text = str(value)
    told = f"{system}\n{exchange.message}"
    if text.isdigit():
        # The digits of the call budget, of a step, or of a date, a time or a decimal name no row.
        told = re.sub(r"\d+([-.,:/]\d+)+", "", _without_step_numbers(exchange.message))
    if _DATE_OR_TIME.fullmatch(text) or as_word(text).search(told):
        return True
    if COMPUTED_VALUE not in exchange.tags or isinstance(value, int) or text.replace(" ", "").isdigit():
        return False
    # The request's own words or a space, around numbers and one earlier result: "Gym (2024)", "Gym 2024".
    shown = [one for one in known if isinstance(one, str) and one and one in text]
    found = max(shown, key=lambda one: (len(one), one), default="0")
    pieces = re.split(r"\d+", text.replace(found, "0"))
    return any(pieces) and all(piece.strip() in told for piece in pieces)


def check_no_leak(trial: Trial) -> Json:
    by_turn = [secrets_of(trial, turn) for turn in range(len(trial.exchanges))]
    for exchange, secrets in zip(trial.exchanges, by_turn, strict=True):
        secrets.check(exchange.message)
    return {"derived_values": sum(len(secrets.derived) for secrets in by_turn)}


@dataclass(frozen=True)
class Secrets:
    """What a request may not give away, however it is worded. `stated` are the values that it must give."""

    ids: re.Pattern[str]
    stated: Sequence[str]
    derived: Sequence[str]

    def check(self, request: str) -> None:
        if found := self.ids.search(request):
            raise Rejected("no leak", f"the request holds the id {found[0]}")
        unstated = request
        for text in sorted(self.stated, key=len, reverse=True):
            unstated = as_word(text).sub("…", unstated)
        unstated = _without_step_numbers(unstated)
        for text in self.derived:
            if text in unstated and as_word(text).search(unstated):
                raise Rejected("no leak", f"the request holds {text!r}, which the solver should derive")


def secrets_of(trial: Trial, turn: int) -> Secrets:
    exchange, gold, targets = trial.exchanges[turn], trial.gold[turn], trial.rehearsal[turn].targets
    if exchange.handed:
        # It is handed all that is said, so whatever else it writes, such as a train's number, it found out.
        stated = [said.text for said in exchange.values.values() if said.text]
        written = [text for call in trial.reference[turn].writes for text in texts(call.arguments)]
        return Secrets(_ANY_ID, stated, written)
    values = {value for row in [*chain(*targets), *(change.row for change in gold)] for value in row.values()}
    with trial.instance.copy() as copy:
        derived = [*sorted(set(_names(values, gold, copy))), *map(str, [*map(len, targets), len(gold)])]
    return Secrets(id_pattern(trial.instance.rules.id_prefixes.values()), exchange.stated, derived)


def as_word(text: str) -> re.Pattern[str]:
    """Chinese has no spaces, so only a Latin letter or a digit can run on into a longer word."""
    before = "(?<![A-Za-z0-9])" if re.match("[A-Za-z0-9]", text) else ""
    after = "(?![A-Za-z0-9])" if re.match("[A-Za-z0-9]", text[-1:]) else ""
    return re.compile(before + re.escape(text) + after)


def _without_step_numbers(request: str) -> str:
    return re.sub(r"(?m)^\d+\. ", "", request)


def _names(values: set[object], gold: Sequence[Change], copy: Copy) -> Iterator[str]:
    """The names and titles of the rows whose ids are among these values, or that the gold's rows refer to."""
    schema, found = copy.instance.schema, defaultdict(set)
    for name, prefix in copy.instance.rules.id_prefixes.items():
        found[name] = {value for value in values if isinstance(value, str) and value.startswith(f"{prefix}_")}
    # An automatic key has no prefix, so only its column says whose it is.
    for name in {change.table for change in gold}:
        for column in schema.tables[name].columns:
            for parent, theirs in schema.origins(name, column):
                if schema.tables[parent].columns[theirs].automatic:
                    found[parent] |= {change.row[column] for change in gold if change.table == name}
    for name, keys in found.items():
        table, ids = schema.tables[name], list(keys)
        columns = [column for column in table.columns if _NAME_COLUMN.fullmatch(column)]
        if columns and ids:
            where = f"{quoted(*table.key)} IN ({', '.join('?' * len(ids))})"
            yield from texts(copy.rows(f"SELECT {quoted(*columns)} FROM {quoted(name)} WHERE {where}", ids))
