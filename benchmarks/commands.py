"""Time whole commands, as a user runs them."""

import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

GOLDDIFF = str(Path(sysconfig.get_path("scripts"), "golddiff"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s, {self.gigabytes:.2f} GB"


def build(*arguments: object) -> Cost:
    """Memory is the peak of the summed resident sizes: the driver, its workers and Prefect's server."""
    command = [GOLDDIFF, "build", *map(str, arguments)]
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(each.memory_info().rss for each in [root, *root.children(recursive=True)])
                )
            time.sleep(0.5)
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{process.communicate()[1]}")
    return Cost(time.perf_counter() - started, peak / 1e9)


def seconds_to_run(*command: object, times: int = 5) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return time.perf_counter() - started

    return median(once() for _ in range(times))
