"""What the tests of the engine, the dataset and the commands share."""

import os
import shutil
import sysconfig
import time
from pathlib import Path

import psutil
import pytest

from golddiff.engine.sandbox import require_sandbox
from golddiff.errors import InputError
from tests.conftest import LIBRARY

GOLDDIFF = str(Path(sysconfig.get_path("scripts"), "golddiff"))


def _sandbox_problem():
    try:
        require_sandbox()
    except InputError as error:
        return str(error)
    return ""


needs_sandbox = pytest.mark.skipif(bool(_sandbox_problem()), reason=_sandbox_problem())


def library_copy(folder, *edits):
    """The example world, with each (file, old, new) replaced. An empty `old` appends."""
    world = shutil.copytree(LIBRARY, folder / "library", ignore=shutil.ignore_patterns("__pycache__"))
    for name, old, new in edits:
        text = (world / name).read_text(encoding="utf-8")
        assert old in text
        (world / name).write_text(text.replace(old, new) if old else f"{text}\n{new}\n", encoding="utf-8")
    return world


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def environment(folder, **more):
    """A user with no Prefect of their own, whose home and temporary files are under `folder`."""
    for name in ("home", "tmp"):
        (folder / name).mkdir(exist_ok=True)
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    return kept | {"HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp")} | more


def processes_in(folder):
    """Found by working directory, since an orphan is nobody's child."""
    found = psutil.process_iter(["cwd", "cmdline"])
    return [process.info["cmdline"] for process in found if process.info["cwd"] == str(folder)]


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()
