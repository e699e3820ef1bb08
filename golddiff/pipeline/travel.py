"""A job for a worker that shares no files with the driver."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from golddiff.engine.seeds import digest
from golddiff.engine.world import STAND_INS
from golddiff.errors import InputError
from golddiff.pipeline.resume import code_fingerprint, versions

# The filled worlds of a process take one thread at a time, however many its worker has.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Luggage:
    """What the driver runs, and by its path on the driver, the files of each world that is not installed."""

    code: str
    versions: Mapping[str, str]
    worlds: Mapping[str, Mapping[str, bytes]]

    def check_code(self) -> None:
        if self.code != code_fingerprint():
            differing = [
                f"{name} {found}" for name, found in versions().items() if found != self.versions[name]
            ]
            raise InputError(
                f"A worker has {', '.join(differing) or 'other source code under the same version'}, so it would "
                f"give other cases. Install what the driver has: {', '.join(map(' '.join, self.versions.items()))}."
            )

    def run(self, job: Callable[[], Any]) -> Any:
        self.check_code()
        with _ONE_AT_A_TIME:
            for source, files in self.worlds.items():
                STAND_INS[source] = _unpacked(files)
            return job()


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="golddiff-worlds-")


def _unpacked(files: Mapping[str, bytes]) -> Path:
    folder = Path(_scratch().name, digest(repr(files))[:16])
    if not folder.exists():
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    return folder
