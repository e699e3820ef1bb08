"""Turn a pool of saved runs into each case's measured difficulty, and challenge subsets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from golddiff.dataset.folder import read_manifest
from golddiff.dataset.reader import Dataset
from golddiff.dataset.writer import writing
from golddiff.errors import InputError
from golddiff.harness.grading import Grading
from golddiff.harness.metrics import tallies
from golddiff.harness.sampling import twin_group
from golddiff.harness.saved import SavedRun
from golddiff.registry import CHALLENGE, SUBSETS
from golddiff.schemas.manifest import Calibration, PoolMember


@dataclass
class _Pool:
    """The runs that cover one subset."""

    members: list[PoolMember] = field(default_factory=list)
    tried: Counter[str] = field(default_factory=Counter)
    solved: Counter[str] = field(default_factory=Counter)


def calibrate(
    folder: Path, dataset: Dataset, runs: Sequence[SavedRun], force: bool
) -> dict[str, Calibration]:
    """Each run is one model of the pool. It replaces the calibration of the subsets that the runs cover."""
    manifest = read_manifest(folder)
    for run in runs:
        if run.file.setup.content_id != manifest.content_id:
            raise InputError(f"{run.folder} is a run of another dataset than {folder}.")
    pools: dict[str, _Pool] = {}
    for run in runs:
        plans = sorted(Grading(run, dataset, folder).subsets(), key=lambda graded: len(graded.cases))
        for name, graded in {graded.subset: graded for graded in plans}.items():
            # Tried is a case whose unscored attempts could not change whether it is solved.
            by_case = {
                case_id: tally
                for case_id, tally in tallies(graded).items()
                if (tally.rate > 1 / 2) == (tally.at_most > 1 / 2)
            }
            if by_case:
                pool = pools.setdefault(name, _Pool())
                pool.tried.update(by_case.keys())
                pool.solved.update(case_id for case_id, tally in by_case.items() if tally.rate > 1 / 2)
                member = PoolMember(
                    run=run.folder.resolve().name,
                    **run.file.setup.model_dump(exclude={"content_id", "api"}),
                    runs=graded.plan.runs,
                    missing_attempts=manifest.counts[name] * graded.plan.runs - len(graded.scored),
                )
                pool.members.append(member)
    if not pools:
        raise InputError("Those runs hold no scored attempt.")

    with writing(folder, (), manifest.split, force=False) as writer:
        current = read_manifest(folder)
        if current.content_id != manifest.content_id:
            raise InputError(f"{folder} was built again while the runs were being graded.")
        if not force:
            _require_earlier_models(current.calibration, pools)
        for name, pool in pools.items():
            subset, cases = SUBSETS[name], dataset.cases(name)
            lines = (folder / subset.path("difficulty")).read_bytes().splitlines()
            rows = map(subset.sidecars["difficulty"].model_validate_json, lines)
            counted = (
                row.model_copy(
                    update={"models_solved": pool.solved[case.id], "models_tried": pool.tried[case.id]}
                )
                for row, case in zip(rows, cases, strict=True)
            )
            writer.replace_rows(subset.path("difficulty"), counted)
            # A case that some model never tried is not known to be easy.
            kept = {twin_group(case) for case in cases if pool.solved[case.id] < len(pool.members)}
            challenge = [case for case in cases if twin_group(case) in kept]
            writer.replace_rows(subset.path(CHALLENGE), challenge)
            writer.calibration[name] = Calibration(
                pool=pool.members,
                challenge_cases=len(challenge),
                solved_by_none=[
                    case.id for case in cases if pool.tried[case.id] and not pool.solved[case.id]
                ],
            )
        return {name: found for name, found in writer.commit().calibration.items() if name in pools}


def _require_earlier_models(earlier: Mapping[str, Calibration], pools: Mapping[str, _Pool]) -> None:
    """A model's run may be gone, and the calibration is then all that is left of it."""
    for name in sorted(earlier.keys() & pools.keys()):
        dropped = Counter(member.model for member in earlier[name].pool)
        dropped -= Counter(member.model for member in pools[name].members)
        if dropped:
            raise InputError(
                f"This would drop {', '.join(dropped.elements())} from the calibration of {name}. "
                "Give the earlier runs too, or use --force."
            )
