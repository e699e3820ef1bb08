"""A build's memory must not grow with its size."""

import subprocess
import sys

import pytest

# In a process of its own, since Prefect reads its server's address on import.
SCRIPT = """
import gc, sys, weakref
from pathlib import Path
from golddiff.flows.server import prefect_api

class Result:
    alive = weakref.WeakSet()

    def __init__(self, number):
        self.number = number
        self.alive.add(self)

with prefect_api(Path(sys.argv[1]), lasting=False):
    from prefect import flow
    from golddiff.flows.runner import PrefectRunner, one_flow_run

    @flow
    def use_results():
        jobs = [lambda number=number: [Result(number)] for number in range(60)]
        assert [each.number for (each,) in PrefectRunner(list, 1)(jobs)] == list(range(60))
        gc.collect()
        print(len(Result.alive))

    with one_flow_run():
        use_results()
"""


@pytest.mark.slow
def test_a_flow_holds_no_result_that_has_been_used(tmp_path, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    ran = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (0, "0\n"), ran.stderr[-2000:]
