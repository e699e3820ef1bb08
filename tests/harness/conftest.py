import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import golddiff
from golddiff.cli.main import main
from tests.conftest import LIBRARY, build_here
from tests.endpoint import Endpoint, References

SUBSETS = ["ebench", "single_turn", "single_turn_hard", "multi_turn", "banking"]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A few cases of every subset."""
    out = tmp_path_factory.mktemp("harness") / "dev"
    build_here(out, "ebench", worlds=[str(LIBRARY)], size=6)
    build_here(out, "twtool", size=16)
    build_here(out, "twbank", size=30)
    return out


@pytest.fixture(scope="session")
def dataset(folder):
    return golddiff.load(folder, worlds=[LIBRARY])


@pytest.fixture(scope="session")
def references(dataset):
    return References(dataset)


@pytest.fixture(scope="session")
def sloppy(dataset):
    """Leaves out the last call of every other case."""
    slips = {case.id for case in dataset.cases()[::2]}
    return References(dataset, edit=lambda case, calls: calls[:-1] if case.id in slips else calls)


@pytest.fixture(autouse=True)
def no_real_endpoint(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "GOLDDIFF_JUDGE_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@dataclass
class Ran:
    status: int
    out: str
    err: str
    folder: Path | None = None
    requests: list | None = None

    @property
    def scores(self):
        return scores_in(self.folder / "score.json")

    @property
    def attempts(self):
        return [json.loads(line) for line in (self.folder / "attempts.jsonl").read_bytes().splitlines()]


def scores_in(path):
    """The first run's scores, by subset."""
    return json.loads(path.read_bytes())["runs"][0]["subsets"]


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `golddiff` in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["golddiff", *map(str, arguments), "--world", str(LIBRARY)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def evaluate(command, folder, tmp_path):
    """Runs `golddiff eval` against a script, once a case unless `runs` says otherwise."""

    def run(script, *options, out="run", runs=1, key=None):
        with Endpoint(script, key) as endpoint:
            where = ("--base-url", endpoint.url, "--out", tmp_path / out)
            ran = command("eval", folder, *where, "--runs", runs, *options)
        ran.folder, ran.requests = tmp_path / out, endpoint.requests
        return ran

    return run
