"""Write a dataset beside its folder, and move it into place only when it is whole."""

import os
import shutil
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic_core import to_json

from golddiff.dataset.card import render_card
from golddiff.dataset.difficulty import compared
from golddiff.dataset.folder import (
    CARD,
    CHALLENGE_MANIFEST,
    MANIFEST,
    content_id,
    read_manifest,
    sha256,
    verify,
)
from golddiff.errors import BuildError, InputError
from golddiff.schemas.base import Json, Model
from golddiff.schemas.cases import Case
from golddiff.schemas.contracts import check_subset
from golddiff.schemas.manifest import FORMAT_VERSION, Calibration, Manifest, WorldEntry
from golddiff.schemas.subsets import SUBSETS


@dataclass(frozen=True)
class SuiteReport:
    """A suite's share of the manifest."""

    settings: Json
    versions: dict[str, str]
    rejections: dict[str, int]
    validators: list[str]
    models: Json
    statistics: dict[str, dict[str, int]]


class DatasetWriter:
    def __init__(self, out: Path, earlier: Manifest | None, suites: Collection[str], split: str) -> None:
        self.reports: dict[str, SuiteReport] = {}
        self.calibration: dict[str, Calibration] = {}
        self._out = out
        self._split = split
        self._compared: dict[str, Json] = {}
        self._new = beside(out, "new")
        self._counts: Counter[str] = Counter()
        self._worlds: dict[str, WorldEntry] = {}
        self._written: set[str] = set()
        self._kept: dict[str, str] = {}
        self._replaced: set[str] = set()
        if earlier:
            self._keep_other_suites(earlier, suites)

    def add_case(self, subset: str, case: Case, sidecars: Mapping[str, Model]) -> None:
        self._counts[subset] += 1
        for sidecar, row in [(None, case), *sidecars.items()]:
            with self._path(SUBSETS[subset].path(sidecar)).open("ab") as file:
                file.write(row.model_dump_json().encode() + b"\n")

    def replace_rows(self, name: str, rows: Iterable[Model]) -> None:
        """With no rows there is no file, since `datasets` cannot load an empty one."""
        self._replaced.add(name)
        self._kept.pop(name, None)
        if lines := [row.model_dump_json().encode() + b"\n" for row in rows]:
            self._path(name).write_bytes(b"".join(lines))

    def add_world(self, name: str, entry: WorldEntry, files: Mapping[str, bytes]) -> None:
        known = self._worlds.get(name)
        if known and known.suite != entry.suite:
            raise InputError(f"{known.suite} has a world named {name} already. Give yours another name.")
        instances = [*(known.instances if known else ()), *entry.instances]
        self._worlds[name] = entry.model_copy(update={"instances": instances})
        for path, content in files.items():
            self._path(path).write_bytes(content)

    def commit(self, dev: Path | None = None) -> Manifest:
        """`dev` is the dataset to compare a holdout's difficulty with."""
        for subset in SUBSETS.values():
            if subset.path() in self._written:
                check_subset(self._new, subset, self._counts[subset.name])
                if dev:
                    self._compared[subset.name] = compared(subset, dev, self._new)
        calibration = {name: self.calibration[name] for name in SUBSETS if name in self.calibration}
        if calibration:
            pools = {"format_version": FORMAT_VERSION, "subsets": calibration}
            self._path(CHALLENGE_MANIFEST).write_bytes(to_json(pools, indent=2) + b"\n")
        files = self._kept | {name: sha256(self._new / name) for name in self._written}
        by_suite = {
            part.name: {suite: getattr(report, part.name) for suite, report in sorted(self.reports.items())}
            for part in fields(SuiteReport)
        }
        manifest = Manifest(
            content_id=content_id(files, self._counts, self._worlds),
            split=self._split,
            calibration=calibration,
            difficulty_beside_dev={name: self._compared[name] for name in SUBSETS if name in self._compared},
            counts={subset: self._counts[subset] for subset in SUBSETS if self._counts[subset]},
            worlds=dict(sorted(self._worlds.items())),
            files=files,
            **by_suite,  # type: ignore[arg-type]
        )
        self._path(CARD).write_bytes(render_card(manifest).encode())
        files[CARD] = sha256(self._new / CARD)
        manifest = manifest.model_copy(update={"files": dict(sorted(files.items()))})
        self._path(MANIFEST).write_bytes(manifest.model_dump_json(indent=2).encode() + b"\n")
        self._move_into_place()
        return manifest

    def _keep_other_suites(self, earlier: Manifest, suites: Collection[str]) -> None:
        self._kept = _files_of_other_suites(earlier, suites)
        self._replaced = set(earlier.files) - set(self._kept)
        self._counts.update(
            {name: n for name, n in earlier.counts.items() if SUBSETS[name].suite not in suites}
        )
        self.calibration |= {
            name: found for name, found in earlier.calibration.items() if SUBSETS[name].suite not in suites
        }
        self._compared |= earlier.difficulty_beside_dev
        self._worlds |= {name: entry for name, entry in earlier.worlds.items() if entry.suite not in suites}
        for suite in earlier.settings.keys() - suites:
            parts = {part.name: getattr(earlier, part.name).get(suite) for part in fields(SuiteReport)}
            self.reports[suite] = SuiteReport(**parts)

    def _path(self, name: str) -> Path:
        path = self._new / name
        if name not in self._written:
            self._written.add(name)
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _move_into_place(self) -> None:
        old = beside(self._out, "old")
        if self._out.exists():
            # Whatever else is there stays: other suites, a .git folder, someone's notes.
            gone = {self._out / name for name in self._replaced | self._written}
            shutil.copytree(
                self._out,
                self._new,
                symlinks=True,
                ignore=lambda folder, names: [name for name in names if Path(folder, name) in gone],
                dirs_exist_ok=True,
            )
            emptied = {self._new / folder for name in self._replaced for folder in Path(name).parents}
            for folder in sorted(emptied, reverse=True):
                if folder.is_dir() and not any(folder.iterdir()):
                    folder.rmdir()
            self._out.rename(old)
        self._new.rename(self._out)


def check_target(out: Path, suites: Collection[str], split: str, *, force: bool) -> Manifest | None:
    """Refuse a folder that a build must not replace. Gives the manifest of the dataset in it."""
    try:
        out = out.resolve()
        if out.exists() and not out.is_dir():
            raise InputError(f"{out} is a file. --out takes a folder.")
        if Path.cwd().is_relative_to(out):
            raise InputError(f"A build replaces {out}, so it cannot run from inside it. Name another folder.")
        nearest = next(folder for folder in out.parents if folder.exists())
        for folder in [nearest, out] if out.exists() else [nearest]:
            if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
                raise InputError(f"Cannot write {out}: {folder} is not a writable folder.")
        if not out.exists() or not any(out.iterdir()):
            return None
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot write {out}: {error}") from None
    try:
        earlier = read_manifest(out)
        verify(out, _files_of_other_suites(earlier, suites))
    except InputError as error:
        if force:
            return None
        raise InputError(f"{error} Use --force to build there anyway.") from None
    if earlier.split != split:
        raise InputError(
            f"{out} holds a {earlier.split} set, and this is a {split} set. Name another folder."
        )
    if not force and (erased := [name for name in earlier.calibration if SUBSETS[name].suite in suites]):
        raise InputError(f"This would erase the calibration of {erased[0]} in {out}. Use --force to do so.")
    return earlier


@contextmanager
def writing(out: Path, suites: Collection[str], split: str, *, force: bool) -> Iterator[DatasetWriter]:
    """Nothing in `out` changes unless the writer's `commit` is called, and succeeds."""
    check_target(out, suites, split, force=force)
    out = out.resolve()
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        held = FileLock(beside(out, "lock")).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another build is writing {out}.") from None
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from None
    with held:
        try:
            _tidy(out)
            yield DatasetWriter(out, check_target(out, suites, split, force=force), suites, split)
        except OSError as error:
            raise BuildError(f"Could not write {out}, which is left as it was: {error}") from error
        finally:
            _tidy(out)


def _tidy(out: Path) -> None:
    """Also puts a dataset back if a build was killed between its two renames."""
    old = beside(out, "old")
    if old.exists() and not out.exists():
        old.rename(out)
    shutil.rmtree(old, ignore_errors=True)
    shutil.rmtree(beside(out, "new"), ignore_errors=True)


def beside(out: Path, role: str) -> Path:
    return out.with_name(f".{out.name}.golddiff-{role}")


def _files_of_other_suites(manifest: Manifest, suites: Collection[str]) -> dict[str, str]:
    starts = [f"data/{name}" for name in manifest.counts if SUBSETS[name].suite not in suites]
    starts += [f"worlds/{name}/" for name, entry in manifest.worlds.items() if entry.suite not in suites]
    return {name: code for name, code in manifest.files.items() if name.startswith(tuple(starts))}
