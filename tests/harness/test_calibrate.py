import json
import shutil

import datasets
import pytest

import golddiff
from golddiff.audit.run import audit
from golddiff.errors import InputError
from tests.conftest import LIBRARY, build_here, scores_in
from tests.endpoint import Endpoint, References
from tests.support import contents

OPTIONS = ("--subset", "ebench", "--subset", "single_turn")


@pytest.fixture
def folder(sampler_folder, tmp_path):
    return shutil.copytree(sampler_folder, tmp_path / "dev")


def failing(dataset, *cases):
    ids = {case.id for case in cases}
    return References(dataset, edit=lambda case, calls: calls[:-1] if case.id in ids else calls)


def test_a_pool_gives_difficulty_and_challenges(folder, dataset, evaluate, command, tmp_path):
    never, once, *easy = dataset.cases("ebench")
    twin = next(case for case in dataset.cases("single_turn") if case.twin_id)
    one = evaluate(failing(dataset, never, once, twin), *OPTIONS, "--model", "one", out="one")
    two = evaluate(failing(dataset, never), *OPTIONS, "--model", "two", out="two")
    ran = command("calibrate", folder, one.folder, two.folder)
    assert (ran.status, ran.err) == (0, "") and f"read their gold: {never.id}\n" in ran.out

    lines = (folder / "data/ebench_difficulty.jsonl").read_bytes().splitlines()
    assert [json.loads(line)["models_solved"] for line in lines] == [0, 1, *(2 for _ in easy)]
    for name, ids in {"ebench": {never.id, once.id}, "single_turn": {twin.id, twin.twin_id}}.items():
        rows = datasets.load_dataset(
            str(folder), f"{name}_challenge", split="dev", cache_dir=str(tmp_path / "hf")
        )
        assert set(rows["id"]) == ids
    frozen = json.loads((folder / "data/challenge_manifest.json").read_bytes())["subsets"]["ebench"]
    assert [member["model"] for member in frozen["pool"]] == ["one", "two"]

    assert command("score", one.folder, "--json", tmp_path / "again.json").status == 0
    assert scores_in(tmp_path / "again.json") == one.scores
    assert audit(str(folder), worlds=[str(LIBRARY)]).findings == []
    ran = evaluate(failing(dataset), "--subset", "ebench_challenge", "--model", "one", out="one")
    assert (ran.requests, ran.scores["ebench"]) == ([], one.scores["ebench"])
    assert (ran.scores["ebench_challenge"]["cases"], ran.scores["ebench_challenge"]["avg"]) == (2, 0)


def test_a_build_erases_a_calibration_only_by_force(folder, dataset, evaluate, command):
    command("calibrate", folder, evaluate(failing(dataset, *dataset.cases()), *OPTIONS).folder)
    with pytest.raises(InputError, match="erase the calibration of ebench"):
        build_here(folder, "ebench", worlds=[str(LIBRARY)], size=2)
    manifest = build_here(folder, "ebench", worlds=[str(LIBRARY)], size=2, force=True)
    assert (
        list(manifest.calibration) == ["single_turn"]
        and not (folder / "data/ebench_challenge.jsonl").exists()
    )
    assert golddiff.load(folder).cases("single_turn_challenge")


def test_a_model_leaves_a_pool_only_by_force(folder, references, evaluate, command):
    one = evaluate(references, *OPTIONS, "--model", "one", out="one")
    two = evaluate(references, "--subset", "ebench", "--model", "two", out="two")

    def pools():
        subsets = json.loads((folder / "data/challenge_manifest.json").read_bytes())["subsets"]
        return {name: [member["model"] for member in found["pool"]] for name, found in subsets.items()}

    command("calibrate", folder, one.folder)
    before = contents(folder)
    ran = command("calibrate", folder, two.folder)
    assert ran.status == 2 and "drop one from the calibration of ebench" in ran.err
    assert contents(folder) == before
    assert command("calibrate", folder, one.folder, two.folder).status == 0
    assert pools() == {"ebench": ["one", "two"], "single_turn": ["one"]}
    assert command("calibrate", folder, two.folder, "--force").status == 0
    assert pools() == {"ebench": ["two"], "single_turn": ["one"]}


def test_an_incomplete_run_is_named_and_drops_no_case_that_it_did_not_try(
    folder, references, evaluate, command
):
    whole = evaluate(references, "--subset", "ebench", out="whole")
    command("calibrate", folder, whole.folder)
    assert "ebench_challenge" not in (folder / "README.md").read_text("utf-8")
    part = evaluate(references, "--subset", "ebench", "--limit", 2, out="part")
    ran = command("calibrate", folder, whole.folder, part.folder)
    assert "part is incomplete: 4 attempts" in ran.err and "whole is incomplete" not in ran.err
    assert len(golddiff.load(folder).cases("ebench_challenge")) == 4


def test_a_run_of_another_dataset_is_refused(folder, library, library_folder, command, tmp_path):
    with Endpoint(References(library)) as endpoint:
        command("eval", library_folder, "--base-url", endpoint.url, "--limit", 1, "--out", tmp_path / "other")
    before = contents(folder)
    ran = command("calibrate", folder, tmp_path / "other")
    assert ran.status == 2 and "another dataset" in ran.err and contents(folder) == before
