"""Loading a dataset, and finding the code of its worlds."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import golddiff
from tests.conftest import LIBRARY, build_here, replay
from tests.support import library_copy

PLAY = """
import sys, golddiff
from golddiff.cli.main import app
dataset = golddiff.load(sys.argv[1], worlds=[sys.argv[2]])
for case in dataset.cases():
    with dataset.episode(case.id) as episode:
        for turn in case.reference:
            for call in turn.calls:
                episode.call(call.name, call.arguments)
            episode.end_turn(turn.reply)
        assert episode.grade().status != "fail"
for command in ("show", "play"):
    app([command, sys.argv[1], case.id], standalone_mode=False)
print(sorted({"prefect", "faker", "pandera"} & set(sys.modules)))
"""


def test_loading_and_playing_import_no_prefect_faker_or_pandera(library_folder, tmp_path):
    out = shutil.copytree(library_folder, tmp_path / "dev")
    build_here(out, "twtool", "twbank", size=1)
    world = library_copy(tmp_path)
    (world / "populate.py").unlink()
    done = subprocess.run([sys.executable, "-c", PLAY, out, world], input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1] == "[]"


def test_threads_share_a_dataset(library):
    def passes(number):
        case = library.cases()[number // 2 % 12]
        return replay(library, case, lambda calls: calls[:-1] if number % 2 else calls).passed

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(passes, range(96))) == [True, False] * 48


def test_a_moved_dataset_with_an_edited_card_still_plays(library_folder, tmp_path):
    out = shutil.copytree(library_folder, tmp_path / "資料 [v=1]*")
    (out / "README.md").write_text("# Ours")
    dataset = golddiff.load(out, worlds=[LIBRARY])
    assert replay(dataset, dataset.cases()[0]).passed


def test_a_subset_that_the_dataset_lacks(library):
    with pytest.raises(golddiff.InputError, match=r"no subset 'banking'. It has: ebench"):
        library.cases("banking")


def test_a_dataset_keeps_its_own_rules(library_folder, tmp_path):
    stricter = library_copy(tmp_path, ("world.toml", "[rules]", "[rules]\nversion = 2\ncall_budget = 1"))
    dataset = golddiff.load(library_folder, worlds=[stricter])
    assert replay(dataset, dataset.cases()[0]).passed


def test_a_world_older_than_the_dataset_is_refused(tmp_path):
    newer = library_copy(tmp_path, ("world.toml", "[rules]", "[rules]\nversion = 2"))
    build_here(tmp_path / "dev", "ebench", worlds=[str(newer)], size=1)
    dataset = golddiff.load(tmp_path / "dev", worlds=[LIBRARY])
    with pytest.raises(golddiff.InputError, match="needs version 2 of the world library"):
        dataset.episode(dataset.cases()[0].id)


def test_a_world_that_lacks_a_tool_is_refused(library_folder, tmp_path):
    dataset = golddiff.load(library_folder, worlds=[library_copy(tmp_path, ("tools.py", "", "del browse"))])
    with pytest.raises(golddiff.InputError, match="the tool browse"):
        dataset.episode(dataset.cases()[0].id)
