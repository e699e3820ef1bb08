"""Serve the deployments."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from prefect.runner import Runner
from prefect.types.entrypoint import EntrypointType

from golddiff.flows.build import DEPLOYED
from golddiff.flows.runner import reachable_server


def serve(announce: Callable[[list[str]], None]) -> None:
    """Runs until it is interrupted. `announce` gets the deployments' names once they can be run."""
    # One run at a time, as a build uses every core.
    runner = Runner(name="golddiff", limit=1, query_seconds=2)

    async def register_and_run() -> None:
        for flow in DEPLOYED:
            await runner.aadd_flow(flow, name="default", entrypoint_type=EntrypointType.MODULE_PATH)
        announce([f"{flow.name}/default" for flow in DEPLOYED])
        await runner.start()

    reachable_server()
    with suppress(KeyboardInterrupt):
        asyncio.run(register_and_run())
