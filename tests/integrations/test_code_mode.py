import json

import pytest

from golddiff.engine import code_mode
from golddiff.engine.code_mode import CodeMode
from tests.support import needs_sandbox

pytestmark = needs_sandbox


@pytest.fixture
def case(library):
    return library.cases("ebench")[0]


def test_code_solves_a_task_after_code_that_failed(library, library_folder, case):
    calls = case.reference[0].calls
    with CodeMode(library.episode(case.id)) as episode:
        assert episode.tools[-1]["function"]["name"] == "exec_code"
        for code in (f"open('{library_folder}/data/ebench.jsonl')", "bytearray(2**31)"):
            assert "error" in episode.call("exec_code", {"code": code})
        episode.call(calls[0].name, calls[0].arguments)
        assert not episode.grade().passed
        code = "\n".join(f"{call.name}(**{call.arguments!r})" for call in calls[1:])
        assert "error" not in episode.call("exec_code", json.dumps({"code": code}))
        assert episode.end_turn("Done.") is None
        assert episode.grade().passed
    assert [(name, json.loads(text)) for name, text in episode.calls_in_code] == [
        (call.name, call.arguments) for call in calls[1:]
    ]
    shown = [
        call["function"]["name"] for message in episode.messages for call in message.get("tool_calls", ())
    ]
    assert shown == ["exec_code", "exec_code", calls[0].name, "exec_code"]


@pytest.mark.parametrize("arguments", [None, '{"code": ', {"code": 5}, {"code": "1", "language": "c"}])
def test_bad_arguments_get_an_error(library, case, arguments):
    with CodeMode(library.episode(case.id)) as episode:
        assert list(episode.call("exec_code", arguments)) == ["error"]
        assert not episode.done


def test_calls_in_code_spend_the_budget(library, case):
    first = case.reference[0].calls[0]
    with CodeMode(library.episode(case.id)) as episode:
        result = episode.call("exec_code", {"code": f"while True: {first.name}(**{first.arguments!r})"})
        assert "budget is spent" in result["error"]
        assert episode.done and episode.truncated


def test_runs_have_a_budget(library, case, monkeypatch):
    monkeypatch.setattr(code_mode, "RUN_BUDGET", 1)
    with CodeMode(library.episode(case.id)) as episode:
        assert episode.call("exec_code", {"code": "1"}) == {"output": "1\n"}
        assert "episode is over" in episode.call("exec_code", {"code": "1"})["error"]
        assert episode.done and episode.truncated
