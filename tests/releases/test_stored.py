"""`format_1` is a dataset and a run as the first release wrote them. Never write them again."""

from pathlib import Path

import golddiff
from tests.conftest import LIBRARY, replay, scores_in

STORED = Path(__file__).parent / "format_1"


def test_the_dataset_opens_whole_and_its_references_pass():
    dataset = golddiff.load(STORED / "dataset", worlds=[LIBRARY])
    assert [len(dataset.cases(subset)) for subset in dataset.subsets] == [3, 4, 4, 4, 4]
    assert [case.id for case in dataset.cases() if not replay(dataset, case).passed] == []


def test_the_run_scores_as_it_did(command, tmp_path):
    ran = command("score", STORED / "run", "--dataset", STORED / "dataset", "--json", tmp_path / "now.json")
    assert ran.status == 0
    now, then = scores_in(tmp_path / "now.json"), scores_in(STORED / "run" / "score.json")
    for subset, figures in then.items():
        assert {name: now[subset][name] for name in figures if name != "warnings"}.items() <= figures.items()
    assert 0 < now["ebench"]["avg"] < 1
