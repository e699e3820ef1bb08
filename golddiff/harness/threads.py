"""Wait on several model requests at once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.pool import ThreadPool
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


@contextmanager
def as_they_end(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> Iterator[Iterator[Result]]:
    """Leaving drops the jobs that have not begun.

    Unlike an executor's, these threads do not hold up the exit, so Ctrl-C waits for no reply.
    """
    with ThreadPool(threads) as pool:
        yield pool.imap_unordered(work, jobs)
