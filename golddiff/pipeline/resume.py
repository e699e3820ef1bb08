"""Keep each finished job's result on disk, so that a build that was stopped goes on where it was."""

import hashlib
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import golddiff
from golddiff.engine.seeds import digest
from golddiff.pipeline.jobs import Runner, Shard, WorldExport

# The packages whose version can change a dataset's bytes.
RECORDED_VERSIONS = ("golddiff", "apsw", "duckdb", "faker")


def versions() -> dict[str, str]:
    return {package: version(package) for package in RECORDED_VERSIONS} | {"golddiff": golddiff.__version__}


def source_files(folder: Path) -> dict[str, bytes]:
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    kept = (path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts))
    return {path.as_posix(): (folder / path).read_bytes() for path in kept}


@cache
def fingerprint(folder: Path) -> str:
    return digest(
        *(name + hashlib.sha256(content).hexdigest() for name, content in source_files(folder).items())
    )


def code_fingerprint() -> str:
    return digest(fingerprint(Path(golddiff.__file__).parent), *versions().values())


@dataclass(frozen=True)
class Resuming:
    """A runner. An edit to golddiff or to one of `worlds` makes every saved result stale."""

    run: Runner
    folder: Path
    worlds: Iterable[Path]

    def __call__(self, jobs: Sequence[Callable[[], Any]]) -> Iterator[Any]:
        code = digest(code_fingerprint(), *map(fingerprint, self.worlds))
        paths = [self.folder / digest(code, _identity(job)) for job in jobs]
        saved = [path.exists() for path in paths]
        fresh = self.run([job for job, done in zip(jobs, saved, strict=True) if not done])
        self.folder.mkdir(mode=0o700, exist_ok=True)
        for job, path, done in zip(jobs, paths, saved, strict=True):
            yield self._read(job, path) if done else self._saved(next(fresh), path)

    def _read(self, job: Callable[[], Any], path: Path) -> Any:
        with suppress(pickle.UnpicklingError, EOFError):  # a kill or a full disk cut it short
            return pickle.loads(path.read_bytes())
        return self._saved(next(self.run([job])), path)

    def _saved(self, result: Any, path: Path) -> Any:
        path.write_bytes(pickle.dumps(result))
        return result


def _identity(job: Callable[[], Any]) -> str:
    assert isinstance(job, Shard | WorldExport)
    settings = job.settings.model_copy(update={"workers": None, "dask": None, "force": False, "models": None})
    return repr(replace(job, settings=settings)) + settings.entropy
