"""Progress bars on a terminal, and a few lines in a log."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


@contextmanager
def progress_bars(totals: Mapping[str, int]) -> Iterator[Callable[[str], None]]:
    """Gives a function that moves the named bar on by one."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    bars = {name: progress.add_task(name, total=total) for name, total in totals.items()}
    done: Counter[str] = Counter()

    def advance(name: str) -> None:
        done[name] += 1
        progress.advance(bars[name])
        # A log has no bar, so it gets a line for each quarter.
        if not console.is_terminal and done[name] * 4 % totals[name] < 4:
            print(f"{name}: {done[name]} of {totals[name]}", file=sys.stderr)

    with progress:
        yield advance


def warn(message: str) -> None:
    print(f"golddiff: warning: {message}", file=sys.stderr)
