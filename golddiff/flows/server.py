"""A loopback Prefect server that lasts as long as its caller.

Prefect reads its settings when it is first imported, so only the server's own process imports it here.
"""

import asyncio
import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from golddiff.collecting import collect_seldom
from golddiff.errors import BuildError, InputError

# A first start with no compiled bytecode took 42 s on two cores.
START_SECONDS = 180
STOP_SECONDS = 10


@contextmanager
def prefect_api(state: Path, *, lasting: bool, meanwhile: Callable[[], None] = lambda: None) -> Iterator[str]:
    """The user's server if they have set `PREFECT_API_URL`, or else a new one that keeps its files in `state`.

    A lasting server has the UI and the scheduler, which a single build does without. `meanwhile` is called while
    it starts, and may import Prefect.
    """
    # Prefect's client reports usage too, from this process and its children, whoever runs the server.
    os.environ["DO_NOT_TRACK"] = "1"
    if theirs := os.environ.get("PREFECT_API_URL"):
        yield theirs
        return
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/api"
    os.environ.update(
        PREFECT_API_URL=url,
        PREFECT_HOME=str(state),
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(state / "ui"),
        # A proxy could not reach this machine's loopback.
        no_proxy=",".join(
            filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"])
        ),
    )
    options = ["--ui"] if lasting else ["--no-ui", "--no-services"]
    command = ["server", "start", "--host", "127.0.0.1", "--port", str(port), "--analytics-off", *options]
    log = state / "server.log"
    try:
        state.mkdir(parents=True, exist_ok=True)
        output = log.open("wb")
    except OSError as error:
        raise InputError(f"Cannot keep Prefect's state in {state}: {error.strerror}.") from None
    with (
        output,
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *command],
            env=None if lasting else os.environ | _for_one_build(state),
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Ctrl-C must not take the server away from a flow that is still ending
        ) as server,
    ):
        try:
            meanwhile()
            _wait_until_healthy(url, server, log)
            yield url
        finally:
            if not lasting:
                server.kill()


def _for_one_build(state: Path) -> dict[str, str]:
    """Migrating an empty database and registering blocks would take more than half of the server's start."""
    return {
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{state / 'prefect.db'}",
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    }


async def _create_tables() -> None:
    from prefect.server.database import provide_database_interface
    from sqlalchemy.schema import CreateIndex, CreateTable

    database = provide_database_interface()
    engine = await database.engine()
    async with engine.begin() as connection:
        # `create_all` stops at an index that Prefect declares twice, and one run needs only the unique ones.
        for table in database.Base.metadata.tables.values():
            await connection.execute(CreateTable(table))
            for index in table.indexes:
                if index.unique:
                    await connection.execute(CreateIndex(index, if_not_exists=True))
    await engine.dispose()


def _wait_until_healthy(url: str, server: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=5):
            return
        time.sleep(0.1)
    raise BuildError(f"Prefect's server did not start. It said:\n{log.read_text(errors='replace')[-2000:]}")


def _stop_with_caller() -> None:
    """Standard input closes when the caller ends, however it ends."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_caller, daemon=True).start()
    collect_seldom()
    if "--no-services" in sys.argv:
        asyncio.run(_create_tables())
    runpy.run_module("prefect", run_name="__main__")
