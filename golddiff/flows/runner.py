"""Run a build's jobs as Prefect tasks."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from prefect import get_client, task
from prefect.cache_policies import NO_CACHE
from prefect.events.worker import EventsWorker
from prefect.futures import PrefectFuture
from prefect.logging.handlers import APILogWorker

from golddiff.errors import BuildError, InputError


def reachable_server() -> None:
    """Without this, a wrong `PREFECT_API_URL` ends in a traceback."""
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise InputError(
                f"Prefect does not answer at PREFECT_API_URL ({error}). Unset it to let golddiff start its own server."
            )


@contextmanager
def one_flow_run() -> Iterator[None]:
    """For a command, whose server stops as soon as its flow has."""
    reachable_server()
    try:
        yield
    finally:
        # Left until exit, these would retry for over a minute against a server that has stopped.
        APILogWorker.drain_all()
        EventsWorker.drain_all()


@dataclass(frozen=True)
class PrefectRunner:
    """A task is a thread that waits for `execute` to run a job on a worker.

    Prefect's own process pool would import Prefect in every worker, at 3 s and 98 MB each.
    """

    execute: Callable[[Callable[[], Any]], Any]
    processes: int

    def __call__(self, jobs: Sequence[Callable[[], Any]]) -> Iterator[Any]:
        @task(name="job", cache_policy=NO_CACHE, persist_result=False)
        def run(number: int) -> Any:
            try:
                return self.execute(jobs[number])
            except BrokenProcessPool:
                raise BuildError("A worker process died. If memory ran out, try fewer --workers.") from None

        # A window keeps the workers busy, without holding every result in memory.
        running: deque[PrefectFuture[Any]] = deque()
        for number, job in enumerate(jobs):
            running.append(
                run.with_options(task_run_name=str(job).replace("{", "(").replace("}", ")")).submit(number)
            )
            if len(running) > 4 * self.processes:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
