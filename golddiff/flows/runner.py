"""Run a build's jobs as Prefect tasks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from prefect import get_client, task
from prefect.cache_policies import NO_CACHE
from prefect.events.worker import EventsWorker
from prefect.futures import PrefectFuture
from prefect.logging.handlers import APILogWorker

from golddiff.errors import InputError
from golddiff.pipeline.jobs import jobs_ahead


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
    """A task is a thread that waits for a job on a worker. `start` gives the function that waits, for each.

    Prefect's own process pool would import Prefect in every worker, at 3 s and 98 MB each.
    """

    start: Callable[[Sequence[Any]], list[Callable[[], Any]]]
    processes: int

    def __call__(self, jobs: Sequence[Callable[[], Any]]) -> Iterator[Any]:
        ahead = jobs_ahead(self.processes)
        # All at once, so that each worker can choose.
        waits = dict(enumerate(self.start(jobs[:ahead])))

        # Not a task's own result, which Prefect would hold until the flow ends.
        results: dict[int, Any] = {}

        @task(name="job", cache_policy=NO_CACHE, persist_result=False)
        def run(number: int) -> None:
            results[number] = waits.pop(number)()

        def finish(number: int) -> Any:
            running.pop(number).result()
            return results.pop(number)

        running: dict[int, PrefectFuture[None]] = {}
        for number, job in enumerate(jobs):
            if number >= ahead:
                result = finish(number - ahead)
                (waits[number],) = self.start([job])
                yield result
            name = str(job).replace("{", "(").replace("}", ")")
            running[number] = run.with_options(task_run_name=name).submit(number)
        yield from map(finish, list(running))
