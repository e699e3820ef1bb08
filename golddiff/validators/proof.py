"""Derive a candidate's gold and prove it. Cheap checks run first, since most candidates fail one."""

from dataclasses import dataclass

import apsw

from golddiff.engine.candidate import Candidate, Rejected
from golddiff.engine.client import TracedCall
from golddiff.engine.diff import Differ
from golddiff.engine.instance import Instance
from golddiff.engine.record import Record
from golddiff.engine.seeds import stream
from golddiff.engine.world import World
from golddiff.schemas.base import Json
from golddiff.schemas.cases import FULL_RETRIEVAL, Change
from golddiff.validators import replay_checks, request_checks, sql_checks
from golddiff.validators.trial import Trial

CHECKS = (
    "solvable",
    "grounded",
    "unique",
    "not idle",
    "sensitive",
    "not guessable",
    "strict",
    "fair",
    "intact",
    "no leak",
)

# Bad luck in a draw fails the other checks. Failing one of these means a fault in the world's code.
FAULTS = ("solvable", "grounded", "strict", "fair", "intact")


@dataclass(frozen=True)
class Proof:
    gold: list[Change]
    reference: list[TracedCall]
    evidence: Json  # by check


class Prover:
    def __init__(self, world: World, record: Record, instance: Instance) -> None:
        self._world = world
        self._record = record
        self._instance = instance
        self._differ = Differ(instance.schema, instance.rules)

    def prove(self, candidate: Candidate) -> Proof:
        """Raises `Rejected` at the first check that does not hold."""
        evidence: Json = {}
        with self._instance.copy() as copy:
            evidence["unique"] = sql_checks.check_unique(candidate, copy)
            sql_checks.check_targets_differ(candidate, copy)
        rehearsed = self._rehearse(candidate)
        sql_checks.check_diffs_differ(candidate, self._instance, self._differ, rehearsed)
        failing = list(candidate.misreadings)

        gold, evidence["intact"] = self._gold(candidate)
        # The misreadings were tried on SQLite, which shows nothing unless it reads this SQL as DuckDB does.
        if not self._differ.compare(gold, rehearsed).equal:
            raise Rejected("solvable", "the SQL gives different diffs on DuckDB and SQLite")
        with self._instance.copy() as copy:
            evidence["no leak"] = request_checks.check_no_leak(candidate, gold, copy)

        trial = Trial(self._world, self._instance, self._differ, candidate, gold)
        reference = replay_checks.check_solvable(trial)
        evidence["solvable"] = {"calls": len(reference.trace), "budget": self._instance.rules.call_budget}
        evidence["grounded"] = request_checks.check_grounded(candidate, reference.trace, self._world.tools)
        evidence["not idle"] = replay_checks.check_not_idle(trial, reference)
        if FULL_RETRIEVAL in candidate.capabilities:
            replay_checks.check_first_pages_fail(trial)
            failing.append("on first pages alone")
        evidence["sensitive"] = {"fails": failing}
        evidence["not guessable"] = replay_checks.check_not_guessable(trial)
        rng = stream("edits", candidate.request)
        evidence["strict"] = replay_checks.check_strict(trial, reference, rng)
        evidence["fair"] = replay_checks.check_fair(trial, reference, rng)
        return Proof(gold, reference.trace, {check: evidence[check] for check in CHECKS})

    def _rehearse(self, candidate: Candidate) -> list[Change]:
        try:
            changes = sql_checks.rehearse(candidate.gold, self._instance)
        except apsw.ConstraintError as error:
            raise Rejected("intact", f"the gold breaks the schema: {error}") from None
        if not changes:
            raise Rejected("not idle", "the gold changes nothing")
        least, most = self._world.settings.diff_rows
        if not least <= len(changes) <= most:
            raise Rejected("diff size", f"{len(changes)} rows, outside {least} to {most}")
        return changes

    def _gold(self, candidate: Candidate) -> tuple[list[Change], Json]:
        with self._record.applied(candidate.gold.sql) as gold:
            tables = list(dict.fromkeys(change.table for change in gold))
            if broken := self._record.violations(self._world.settings.invariants, tables):
                raise Rejected("intact", f"after the gold, this does not hold: {broken[0]}")
        return gold, {"tables": tables}
