"""The command that measures difficulty from a pool of runs."""

from collections import Counter
from typing import Annotated

from typer import Argument, Option

import golddiff
from golddiff.cli.reading import DatasetArgument, WorldsOption

IDS_SHOWN = 20


def calibrate(
    dataset: DatasetArgument,
    runs: Annotated[list[str], Argument(metavar="RUN...", help="Runs' folders, one for each model.")],
    worlds: WorldsOption = None,
    force: Annotated[bool, Option("--force", help="Drop models that an earlier calibration has.")] = False,
) -> None:
    """Write how many models solved each case, and challenge subsets without the cases that all solved."""
    from golddiff.cli.bars import warn
    from golddiff.dataset.folder import CHALLENGE_MANIFEST, expanded
    from golddiff.harness import calibration
    from golddiff.harness.saved import SavedRun

    folder = expanded(dataset)
    loaded = golddiff.load(folder, worlds=worlds or ())
    saved = [SavedRun(path) for path in {expanded(run).resolve(): expanded(run) for run in runs}.values()]
    for subset, found in calibration.calibrate(folder, loaded, saved, force).items():
        models = Counter(member.model for member in found.pool)
        print(
            f"{subset}: {found.challenge_cases:,} of {len(loaded.cases(subset)):,} cases are in the challenge. "
            f"The pool: {', '.join(models.elements())}."
        )
        if unsolved := found.solved_by_none:
            more = f", and {len(unsolved) - IDS_SHOWN} more" * (len(unsolved) > IDS_SHOWN)
            print(f"  No model solved these, so read their gold: {', '.join(unsolved[:IDS_SHOWN])}{more}")
        for run in saved:
            if subset not in run.file.plans:
                warn(f"{run.folder} is incomplete: it has no {subset}, and is not in that pool.")
        for member in found.pool:
            if member.missing_attempts:
                warn(
                    f"{member.run} is incomplete: {member.missing_attempts:,} attempts at {subset} have no score."
                )
        for model in (model for model, count in models.items() if count > 1):
            warn(f"Several runs of {subset} are of {model}, and each counts as a model.")
    print(f"Wrote {folder}. {CHALLENGE_MANIFEST} has the pool and the lists.")
