"""What a build must not share with the datasets that it is made against."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from golddiff.dataset.folder import read_manifest
from golddiff.dataset.reader import Dataset
from golddiff.errors import InputError
from golddiff.schemas.settings import BuildSettings


@dataclass(frozen=True)
class Apart:
    content_ids: list[str]
    requests: frozenset[str]


def check_against(settings: BuildSettings, suites: Collection[str]) -> None:
    """World instances follow from the split and the seed, so only a dataset with both can share one."""
    for folder in settings.against:
        manifest = read_manifest(Path(folder).expanduser())
        seeds = [recorded.get("seed") for recorded in manifest.settings.values()]
        if manifest.split == settings.split_name and settings.seed in seeds:
            raise InputError(
                f"{folder} is a {manifest.split} set of seed {settings.seed}. Give another --seed."
            )
        if manifest.split == settings.split_name == "dev" and "twbank" in manifest.settings.keys() & suites:
            raise InputError(
                f"{folder} is a dev set, and all of those share the anchor items. Add --split train."
            )


def kept_apart(settings: BuildSettings) -> Apart:
    folders = [Path(folder).expanduser() for folder in settings.against]
    return Apart(
        sorted({read_manifest(folder).content_id for folder in folders}),
        frozenset(case.asked for folder in folders for case in Dataset(folder).cases()),
    )
