from pathlib import Path

import pytest

import golddiff
from golddiff.pipeline.build import build, plan
from golddiff.schemas.settings import BuildSettings

ROOT = Path(__file__).parent.parent
LIBRARY = ROOT / "examples" / "library"


def build_here(out, *suites, **settings):
    """A build in this process, without Prefect."""
    settings = BuildSettings(**settings)
    return build(Path(out), plan(suites, settings), settings)


def replay(dataset, case, keep=lambda calls: calls):
    """The verdict on a case's reference, with each turn's calls passed through `keep`."""
    with dataset.episode(case.id) as episode:
        for turn in case.reference:
            for call in keep(turn.calls):
                episode.call(call.name, call.arguments)
            episode.end_turn(turn.reply)
        return episode.grade()


@pytest.fixture(scope="session")
def library_folder(tmp_path_factory):
    """A small dataset. Copy it before changing it."""
    out = tmp_path_factory.mktemp("library") / "dev"
    build_here(out, "ebench", worlds=[str(LIBRARY)])
    return out


@pytest.fixture(scope="session")
def library(library_folder):
    return golddiff.load(library_folder, worlds=[LIBRARY])
