"""A build replaces the suites that it names, all at once or not at all."""

import errno
import json
import shutil
from pathlib import Path

import pytest

import golddiff
from golddiff.dataset.writer import writing
from golddiff.errors import BuildError, InputError
from golddiff.pipeline.build import Listener, build, plan
from golddiff.schemas.settings import BuildSettings
from tests.conftest import LIBRARY, ROOT, build_here
from tests.support import contents

SMALL = {"worlds": [str(LIBRARY)], "size": 2, "seed": 1}


@pytest.fixture
def out(library_folder, tmp_path):
    return shutil.copytree(library_folder, tmp_path / "dev")


def test_the_manifest_lists_every_file_and_no_file_names_the_machine(library_folder):
    files = contents(library_folder)
    assert json.loads(files["manifest.json"])["files"].keys() == files.keys() - {"manifest.json"}
    assert {
        "README.md",
        "data/ebench.jsonl",
        "data/ebench_difficulty.jsonl",
        "worlds/library/schema.sql",
    } < files.keys()
    for path in (LIBRARY, ROOT / "golddiff", library_folder):
        assert [name for name, content in files.items() if bytes(path) in content] == []


def test_a_build_replaces_only_the_suites_that_it_names(out, tmp_path):
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    build_here(out, "twbank", size=2)
    after = contents(out)
    assert {name for name in before if after[name] != before[name]} == {"README.md", "manifest.json"}

    build_here(out, "ebench", **SMALL)
    build_here(tmp_path / "fresh", "ebench", **SMALL)
    build_here(tmp_path / "fresh", "twbank", size=2)
    assert contents(out) == contents(tmp_path / "fresh") | {"notes.txt": b"mine"}
    assert len(list((out / "worlds" / "library").glob("*/"))) == 1
    assert len(golddiff.load(out).cases()) == 4


@pytest.mark.parametrize("failure", [BuildError, KeyboardInterrupt])
def test_a_build_that_stops_halfway_leaves_the_old_dataset(out, library_folder, failure):
    def fail(subset):
        raise failure

    settings = BuildSettings(**SMALL)
    with pytest.raises(failure):
        build(out, plan(["ebench"], settings), settings, listener=Listener(fail))
    assert contents(out) == contents(library_folder)
    assert {path.name for path in out.parent.glob("*/")} == {out.name, f".{out.name}.golddiff-shards"}


def test_a_failure_between_the_renames_puts_the_old_dataset_back(out, library_folder, monkeypatch):
    rename = Path.rename

    def full_disk(path, target):
        if path.name.endswith("-new"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", full_disk)
    with pytest.raises(BuildError, match=r"left as it was.*No space"):
        build_here(out, "ebench", **SMALL)
    assert contents(out) == contents(library_folder)


def test_the_next_build_recovers_from_one_killed_between_the_renames(out):
    out.rename(out.with_name(".dev.golddiff-old"))
    assert build_here(out, "twbank", size=1).counts == {"ebench": 12, "banking": 1}


def test_rows_that_break_the_contract_are_not_moved_into_place(out, library, library_folder):
    with (
        pytest.raises(BuildError, match="breaks its contract"),
        writing(out, ["ebench"], "dev", force=False) as writer,
    ):
        for _ in range(2):
            writer.add_case("ebench", library.cases()[0], {})
        writer.commit()
    assert contents(out) == contents(library_folder)


def test_two_builds_do_not_write_one_folder(out):
    with writing(out, ["ebench"], "dev", force=False), pytest.raises(InputError, match="Another build"):
        build_here(out, "ebench", **SMALL)


def test_a_folder_that_is_no_dataset_needs_force_and_keeps_its_files(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        build_here(tmp_path, "ebench", **SMALL)
    build_here(tmp_path, "ebench", force=True, **SMALL)
    assert (tmp_path / "thesis.txt").read_text() == "mine"
    assert len(golddiff.load(tmp_path).cases()) == 2


def test_a_damaged_suite_can_be_rebuilt_but_is_never_carried_over(out):
    (out / "data" / "ebench.jsonl").write_text("")
    with pytest.raises(InputError, match=r"ebench\.jsonl was cut short"):
        build_here(out, "twbank", size=1)
    build_here(out, "ebench", **SMALL)
    assert len(golddiff.load(out).cases()) == 2
