"""The music world's default build, and what small builds of it have in common."""

import json
import os
import subprocess
import sys
from statistics import mean

import datasets
import pytest

import golddiff
from golddiff.engine.record import Record
from golddiff.engine.world import find_world
from golddiff.generators.family import Family
from golddiff.generators.populate import populate
from golddiff.schemas.ebench import CAPABILITIES
from golddiff.validators.contracts import check_world
from golddiff.validators.proof import CHECKS
from tests.conftest import build_here, replay
from tests.support import contents

MUSIC = find_world("music")

BUILD_IN_WORKERS = """
import pathlib, sys
from golddiff.pipeline.build import build, plan
from golddiff.pipeline.workers import worker_pool
from golddiff.schemas.settings import BuildSettings
settings = BuildSettings(worlds=["music"], size=6, seed=1, workers=2)
with worker_pool(2) as pool:
    run = lambda jobs: (future.result() for future in [pool.submit(job) for job in jobs])
    build(pathlib.Path(sys.argv[1]), plan(["ebench"], settings), settings, run)
"""


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("music") / "dev"
    build_here(out, "ebench", worlds=["music"])
    return out


@pytest.fixture(scope="session")
def dataset(folder):
    return golddiff.load(folder)


@pytest.fixture(scope="session")
def record(folder):
    (instance,) = (folder / "worlds" / "music").glob("*/")
    return Record.from_parquet(MUSIC.schema, instance)


@pytest.fixture(scope="session")
def seed_1(tmp_path_factory):
    out = tmp_path_factory.mktemp("music") / "small"
    build_here(out, "ebench", worlds=["music"], size=6, seed=1)
    return out


def row_counts(record):
    return {name: len(record.tuples(table)) for name, table in record.schema.tables.items()}


def test_104_rows_load_in_datasets(folder, tmp_path):
    cases, difficulty = (
        datasets.load_dataset(str(folder), name, split="dev", cache_dir=str(tmp_path))
        for name in ("ebench", "ebench_difficulty")
    )
    assert len(cases) == 104
    assert list(cases["id"]) == list(difficulty["id"])


def test_the_world_is_large_enough(record):
    tables, counts = record.schema.tables, row_counts(record)
    assert len(tables) >= 12
    assert sum(len(table.columns) for table in tables.values()) >= 72
    assert len(record.schema.foreign_keys) >= 16
    assert sum(counts.values()) >= 28_321
    assert counts["users"] >= 54
    assert min(counts.values()) > 0
    assert len(MUSIC.tools) >= 27


def test_the_data_has_hits_a_long_tail_and_namesakes(record):
    query = record.connection.execute
    plays = [
        count
        for (count,) in query("SELECT count(*) n FROM plays GROUP BY track_id ORDER BY n DESC").fetchall()
    ]
    assert sum(plays[: len(plays) // 10]) > sum(plays) / 3
    for table, column in {"users": "name", "artists": "name", "tracks": "title"}.items():
        assert query(f"SELECT 1 FROM {table} GROUP BY {column} HAVING count(*) > 1").fetchone(), table


def test_lists_page_at_20_rows_or_more(dataset):
    sizes = []
    for case in dataset.cases():
        with dataset.episode(case.id) as episode:
            results = [episode.call(call.name, call.arguments) for call in case.reference[0].calls]
        sizes += [
            len(result["items"]) for result in results if result.get("page", 0) < result.get("pages", 0)
        ]
    assert min(sizes) >= 20


def test_the_tasks_are_varied(dataset):
    cases = dataset.cases()
    assert len({case.request for case in cases}) == 104
    assert len({case.family for case in cases}) >= 10
    assert len({case.shape for case in cases}) >= 50
    assert {capability for case in cases for capability in case.capabilities} == set(CAPABILITIES)
    sizes = [len(case.gold_diff) for case in cases]
    assert 5 <= min(sizes) <= max(sizes) <= 80
    assert mean(sizes) == pytest.approx(16, abs=3)


def test_some_shapes_are_kept_for_holdouts(dataset):
    families = [value for value in vars(MUSIC.module("tasks")).values() if isinstance(value, Family)]
    kept = {shape.name for family in families for shape in family.shapes if shape.for_holdout}
    assert kept
    assert not kept & {case.shape for case in dataset.cases()}


def test_every_table_is_read_or_written_by_some_task(dataset, record):
    named = {table for case in dataset.cases() for table in record.tables_named_in(case.gold_sql)}
    assert named == set(record.schema.tables)


def test_every_case_went_through_the_whole_proof(dataset, folder):
    assert {tuple(case.proof) for case in dataset.cases()} == {CHECKS}
    assert json.loads((folder / "manifest.json").read_bytes())["validators"] == {"ebench": list(CHECKS)}


def test_the_stored_sql_gives_the_stored_gold_on_the_stored_world(dataset, record):
    for case in dataset.cases()[::8]:
        with record.applied(case.gold_sql) as changes:
            assert changes == case.gold_diff, case.id


def test_every_reference_passes(dataset):
    assert [case.id for case in dataset.cases() if not replay(dataset, case).passed] == []


@pytest.mark.parametrize(
    "keep", [lambda calls: [], lambda calls: calls[: len(calls) // 2]], ids=["nothing", "half"]
)
def test_less_than_the_reference_passes_none(dataset, keep):
    assert [case.id for case in dataset.cases() if replay(dataset, case, keep).passed] == []


def test_bytes_do_not_depend_on_workers_or_hashing(seed_1, tmp_path):
    other = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    command = [sys.executable, "-c", BUILD_IN_WORKERS, tmp_path / "dev"]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": other}, check=True)
    assert contents(tmp_path / "dev") == contents(seed_1)


def test_neighbouring_seeds_share_no_request_or_id(dataset, seed_1):
    cases = [*dataset.cases(), *golddiff.load(seed_1).cases()]
    assert len({case.request for case in cases}) == len({case.id for case in cases}) == 110


def test_world_scale_multiplies_rows(record):
    doubled = populate(MUSIC, "scale", scale=2)
    check_world(MUSIC, doubled)
    before, after = row_counts(record), row_counts(doubled)
    assert after["users"] == pytest.approx(2 * before["users"], rel=0.1)
    assert sum(after.values()) == pytest.approx(2 * sum(before.values()), rel=0.2)
