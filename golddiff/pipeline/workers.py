"""Worker processes that never outlive a build."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait


@contextmanager
def worker_pool(processes: int) -> Iterator[ProcessPoolExecutor]:
    # Forking would copy the threads of Prefect and DuckDB in whatever state they are.
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    with ProcessPoolExecutor(processes, context, _watch, (lifeline,)) as pool, lifeline, held:
        try:
            yield pool
        except BaseException:
            held.close()  # do not wait for shards whose results nobody wants
            raise
        pool.shutdown()


def _watch(lifeline: Connection) -> None:
    """The pipe closes when the driver ends, however it ends."""

    def leave_with_driver() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_driver, daemon=True).start()
