"""Grade a saved run from its attempts and its dataset."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from golddiff.dataset.folder import read_manifest
from golddiff.dataset.reader import Dataset
from golddiff.engine.episode import Verdict
from golddiff.errors import InputError
from golddiff.harness.attempt import regrade
from golddiff.harness.excerpts import Excerpt, excerpts
from golddiff.harness.judging import SavedJudge
from golddiff.harness.saved import Log, SavedRun
from golddiff.schemas.cases import Case
from golddiff.schemas.runs import Attempt, Failure, Plan, Usage
from golddiff.schemas.subsets import SUBSETS
from golddiff.validators.banking.scoring import says_something


@dataclass(frozen=True)
class Outcome:
    """A graded attempt. It has a verdict, or else the endpoint's failure."""

    case: Case
    run: int
    verdict: Verdict | None
    failure: Failure | None
    usage: Usage
    cut_off: bool
    calls_as_text: bool
    # Kept only for an attempt that did not pass, and shortened: a run's transcripts can fill a gigabyte.
    excerpts: list[Excerpt]


@dataclass(frozen=True)
class GradedSubset:
    name: str
    plan: Plan
    outcomes: list[Outcome]
    # Rows of the files beside the cases, by suffix and id.
    sidecars: dict[str, dict[str, Any]]

    @property
    def scored(self) -> list[tuple[Outcome, Verdict]]:
        """The attempts that count toward a rate."""
        return [
            (outcome, outcome.verdict)
            for outcome in self.outcomes
            if outcome.verdict and says_something(outcome.verdict)
        ]


class Grading:
    def __init__(self, run: SavedRun, dataset: Dataset, folder: Path, judge_name: str | None) -> None:
        self._manifest = read_manifest(folder)
        if self._manifest.content_id != run.file.setup.content_id:
            raise InputError(
                f"{run.folder} was run on another dataset than the one now in {folder}. Give that one with --dataset."
            )
        self.run = run
        self.judge = SavedJudge(run, judge_name)
        self._dataset = dataset
        self._folder = folder
        self._cases = {
            case.id: (subset, case)
            for subset, plan in run.file.plans.items()
            for case in _planned(dataset.cases(subset), plan, run)
        }

    def find_questions(self) -> int:
        """Let the judge note the prompts that it has no saved answer to, and count them."""
        for attempt in self._attempts():
            if not attempt.failure and getattr(self._cases[attempt.id][1], "scoring", "auto") != "auto":
                regrade(self._dataset, attempt.id, attempt.played, self.judge)
        return len(self.judge.unanswered)

    def subsets(self) -> list[GradedSubset]:
        # A later line replaces an earlier one that failed at the endpoint.
        outcomes = {(attempt.id, attempt.run): self._outcome(attempt) for attempt in self._attempts()}
        graded = []
        for name in SUBSETS:
            if plan := self.run.file.plans.get(name):
                keys = [(case_id, number + 1) for case_id in plan.ids for number in range(plan.runs)]
                made = [outcomes[key] for key in keys if key in outcomes]
                graded.append(GradedSubset(name, plan, made, self._sidecars(name)))
        return graded

    def _attempts(self) -> Iterator[Attempt]:
        plans = self.run.file.plans
        for attempt in self.run.attempts:
            if attempt.id in self._cases and attempt.run <= plans[self._cases[attempt.id][0]].runs:
                yield attempt

    def _outcome(self, attempt: Attempt) -> Outcome:
        verdict = None if attempt.failure else regrade(self._dataset, attempt.id, attempt.played, self.judge)
        return Outcome(
            self._cases[attempt.id][1],
            attempt.run,
            verdict,
            attempt.failure,
            attempt.usage,
            attempt.cut_off,
            attempt.calls_as_text,
            excerpts(attempt) if verdict and not verdict.passed else [],
        )

    def _sidecars(self, name: str) -> dict[str, dict[str, Any]]:
        subset = SUBSETS[name]
        logs: dict[str, Log[Any]] = {
            suffix: Log(self._folder / subset.path(suffix), row) for suffix, row in subset.sidecars.items()
        }
        return {suffix: {row.id: row for row in log} for suffix, log in logs.items()}


def _planned(cases: list[Case], plan: Plan, run: SavedRun) -> list[Case]:
    wanted = set(plan.ids)
    if unknown := wanted - {case.id for case in cases}:
        raise InputError(f"{run.folder} plans the case {min(unknown)!r}, which its dataset does not have.")
    return [case for case in cases if case.id in wanted]
