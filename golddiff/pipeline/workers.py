"""Worker processes that never outlive a build. A job goes to the one that has filled its instance."""

import math
import multiprocessing
import os
import signal
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, Protocol, Self

from golddiff.collecting import collect_seldom
from golddiff.errors import BuildError
from golddiff.pipeline.shelf import ROOM, SHELF


class PoolJob(Protocol):
    @property
    def uses(self) -> Sequence[Hashable]:
        """The instances that it fills, unless its process has them."""

    @property
    def load(self) -> float:
        """In whole shards, each of which takes about as long as filling an instance."""

    def __call__(self) -> Any: ...


@dataclass(eq=False)
class _Waiting:
    job: PoolJob
    uses: Sequence[Hashable]
    result: Future[Any] = field(default_factory=Future)


class WorkerPool:
    """A process starts with its first job. Leaving `with` stops them all, and may be done twice."""

    def __init__(self, processes: int) -> None:
        # Forking would copy the threads of Prefect and DuckDB in whatever state they are.
        context = multiprocessing.get_context("spawn")
        self._lifeline, self._held = context.Pipe(duplex=False)
        self._room = max(2, math.ceil(ROOM / processes))
        self._waiting: list[_Waiting] = []
        self._shelves: list[list[Hashable]] = [[] for _ in range(processes)]
        self._changed = threading.Condition()
        self._stopped = False
        self._threads = []
        for shelf in self._shelves:
            process = ProcessPoolExecutor(1, context, _prepare, (self._lifeline, self._room))
            self._threads.append(threading.Thread(target=self._feed, args=(process, shelf), daemon=True))
            self._threads[-1].start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        with self._changed:
            self._stopped = True
            for waiting in self._waiting:
                waiting.result.set_exception(BuildError("The build was stopped."))
            self._waiting.clear()
            self._changed.notify_all()
        with self._lifeline, self._held:
            if error:
                self._held.close()  # do not wait for shards whose results nobody wants
            for thread in self._threads:
                thread.join()

    def start(self, jobs: Sequence[PoolJob]) -> list[Callable[[], Any]]:
        """Gives a function for each job, which waits for its result."""
        added = [_Waiting(job, job.uses) for job in jobs]
        with self._changed:
            self._waiting += added
            self._changed.notify_all()
        return [waiting.result.result for waiting in added]

    def _feed(self, process: ProcessPoolExecutor, shelf: list[Hashable]) -> None:
        with process:
            while waiting := self._take(shelf):
                try:
                    waiting.result.set_result(process.submit(waiting.job).result())
                except BrokenProcessPool:
                    died = BuildError("A worker process died. If memory ran out, try fewer --workers.")
                    waiting.result.set_exception(died)
                except BaseException as error:
                    waiting.result.set_exception(error)

    def _take(self, shelf: list[Hashable]) -> _Waiting | None:
        with self._changed:
            self._changed.wait_for(lambda: self._stopped or self._best_for(shelf))
            if best := self._best_for(shelf):
                self._waiting.remove(best)
                shelf[:] = [*(use for use in shelf if use not in best.uses), *best.uses][-self._room :]
                self._changed.notify_all()
            return best

    def _best_for(self, shelf: list[Hashable]) -> _Waiting | None:
        """Work on its own instances, or else on one that nobody has, or else on one with work enough for two."""
        if own := [each for each in self._waiting if not each.uses or each.uses[0] in shelf]:
            # The driver waits for an export before it goes on.
            return min(own, key=lambda each: each.job.load > 0)
        taken = {use for other in self._shelves for use in other}
        loads: defaultdict[Hashable, float] = defaultdict(float)
        for each in self._waiting:
            if each.uses[0] not in taken:
                return each
            loads[each.uses[0]] += each.job.load
        return next((each for each in self._waiting if loads[each.uses[0]] > 1), None)


def _prepare(lifeline: Connection, room: int) -> None:
    """The pipe closes when the driver ends, however it ends."""

    def leave_with_driver() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_driver, daemon=True).start()
    collect_seldom()
    SHELF.room = room
