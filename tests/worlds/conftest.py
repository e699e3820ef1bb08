import json

import pytest

import golddiff
from golddiff.engine.record import Record
from golddiff.engine.world import find_world
from tests.conftest import build_here


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """The default build of ebench."""
    out = tmp_path_factory.mktemp("ebench") / "dev"
    build_here(out, "ebench")
    return out


@pytest.fixture(scope="session")
def dataset(folder):
    return golddiff.load(folder)


@pytest.fixture(scope="session")
def measures(folder):
    lines = (folder / "data" / "ebench_difficulty.jsonl").read_bytes().splitlines()
    return {row["id"]: row for row in map(json.loads, lines)}


@pytest.fixture(scope="session")
def records(folder):
    return {
        instance.parent.name: Record.from_parquet(find_world(instance.parent.name).schema, instance)
        for instance in folder.glob("worlds/*/*/")
    }


@pytest.fixture
def cases(dataset, world):
    return [case for case in dataset.cases() if case.world == world]


@pytest.fixture
def call(dataset, cases):
    with dataset.episode(cases[0].id) as episode:
        yield lambda tool, **arguments: episode.call(tool, arguments)


@pytest.fixture
def find(records, world, cases):
    """The first row of a query, as text. $me is the user of `call`."""

    def first_row(sql):
        sql = sql.replace("$me", f"'{cases[0].actor}'")
        return [str(value) for value in records[world].connection.execute(f"{sql} ORDER BY ALL").fetchone()]

    return first_row
