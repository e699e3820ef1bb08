"""Plan a run, and make the attempts that it still lacks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golddiff.dataset.folder import challenges
from golddiff.dataset.reader import Dataset
from golddiff.errors import BuildError, InputError
from golddiff.harness.attempt import attempt
from golddiff.harness.sampling import sample
from golddiff.harness.saved import SavedRun
from golddiff.harness.threads import as_they_end
from golddiff.models.client import Chat
from golddiff.schemas.manifest import Manifest
from golddiff.schemas.runs import Attempt, Plan
from golddiff.schemas.subsets import SUBSETS

# So many failures in a row mean that the endpoint is down, or refuses every request.
FAILURES_IN_A_ROW = 16


class Job(NamedTuple):
    subset: str
    id: str
    run: int


def plan(
    dataset: Dataset, manifest: Manifest, names: Sequence[str], runs: int, limit: int | None
) -> dict[str, Plan]:
    """`names` are subsets, challenges or suites. With none, every subset is run."""
    known = {subset: (subset, SUBSETS[subset].suite) for subset in manifest.counts}
    narrowed = {subset: name for name, subset in challenges(manifest).items()}
    choices = dict.fromkeys([*(name for both in known.values() for name in both), *narrowed.values()])
    if unknown := [name for name in names if name not in choices]:
        raise InputError(f"The dataset has no subset or suite {unknown[0]!r}. It has: {', '.join(choices)}.")
    chosen = {
        subset: sample(dataset.cases(subset), limit)
        for subset, both in known.items()
        if not names or set(both) & set(names)
    }
    for subset, name in narrowed.items():
        if name in names and subset not in chosen:
            chosen[subset] = sample(dataset.cases(name), limit)
    # A world that cannot be played is better found before any token is paid for.
    for case in {getattr(case, "instance", ""): case for cases in chosen.values() for case in cases}.values():
        with dataset.episode(case.id):
            pass
    return {subset: Plan(runs=runs, ids=[case.id for case in cases]) for subset, cases in chosen.items()}


def unfinished(run: SavedRun, subsets: Sequence[str]) -> list[Job]:
    """Attempts that failed at the endpoint come last, so that they cannot hold up the rest again."""
    failed = {(saved.id, saved.run): saved.failure is not None for saved in run.attempts}
    jobs = [
        Job(subset, case_id, number)
        for subset in subsets
        for number in range(1, run.file.plans[subset].runs + 1)
        for case_id in run.file.plans[subset].ids
        if failed.get((case_id, number), True)
    ]
    return sorted(jobs, key=lambda job: (job.id, job.run) in failed)


def make_attempts(
    dataset: Dataset, run: SavedRun, chat: Chat, jobs: Sequence[Job], concurrency: int
) -> Iterator[tuple[Job, Attempt]]:
    """Saves each attempt as it ends. One that the endpoint fails gets a second chance after the others."""

    def work(job: Job) -> tuple[Job, Attempt]:
        return job, attempt(dataset, dataset.case(job.id), job.run, chat, run.file.setup)

    for last_chance in (False, True):
        again, in_a_row = [], 0
        with as_they_end(work, jobs, concurrency) as ended:
            for job, made in ended:
                run.attempts.append(made)
                failure = made.failure if made.failure and made.failure.kind == "endpoint" else None
                in_a_row = in_a_row + 1 if failure else 0
                if failure and in_a_row == FAILURES_IN_A_ROW:
                    raise BuildError(
                        f"Stopped, since the endpoint failed {in_a_row} attempts in a row: {failure.message}"
                    )
                if failure and not last_chance:
                    again.append(job)
                else:
                    yield job, made
        jobs = again
