"""The build flows: one for each suite's deployment, and one for `golddiff build`."""

from collections.abc import Callable

from prefect import flow, get_run_logger
from prefect.artifacts import create_table_artifact
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

from golddiff.dataset.folder import expanded
from golddiff.flows.runner import PrefectRunner, reachable_server
from golddiff.pipeline.build import build, plan, summary
from golddiff.pipeline.select import Warn
from golddiff.pipeline.workers import worker_pool
from golddiff.schemas.manifest import Manifest
from golddiff.schemas.settings import (
    DEFAULT_OUT,
    BuildSettings,
    Difficulty,
    Force,
    Lang,
    Out,
    Scale,
    Seed,
    Size,
    Workers,
    Worlds,
)


@flow(name="build-ebench")
def build_ebench(
    out: Out = DEFAULT_OUT,
    seed: Seed = 0,
    size: Size = None,
    lang: Lang = "en",
    worlds: Worlds = None,
    world_scale: Scale = 1.0,
    difficulty: Difficulty = None,
    workers: Workers = None,
    force: Force = False,
) -> None:
    """Build the ebench suite: stateful product tasks, graded on their database diff."""
    settings = BuildSettings(
        seed=seed,
        size=size,
        lang=lang,
        worlds=tuple(worlds or ()),
        world_scale=world_scale,
        difficulty=difficulty,
        workers=workers,
        force=force,
    )
    _build(out, ["ebench"], settings)


@flow(name="build-twtool")
def build_twtool(
    out: Out = DEFAULT_OUT,
    seed: Seed = 0,
    size: Size = None,
    workers: Workers = None,
    force: Force = False,
) -> None:
    """Build the twtool suite: Taiwanese tool calling, in one turn and in conversations."""
    _build(out, ["twtool"], BuildSettings(seed=seed, size=size, workers=workers, force=force))


@flow(name="build-twbank")
def build_twbank(
    out: Out = DEFAULT_OUT,
    seed: Seed = 0,
    size: Size = None,
    workers: Workers = None,
    force: Force = False,
) -> None:
    """Build the twbank suite: the daily work of a Taiwanese retail bank."""
    _build(out, ["twbank"], BuildSettings(seed=seed, size=size, workers=workers, force=force))


DEPLOYED = [build_ebench, build_twtool, build_twbank]


def run_build(
    out: str, suites: list[str], settings: BuildSettings, on_case: Callable[[str], None], warn: Warn
) -> Manifest:
    # The callbacks stay out of the flow's parameters, which Prefect stores.
    @flow(name="build", persist_result=False)
    def build_suites(out: str, suites: list[str], settings: BuildSettings) -> Manifest:
        return _build(out, suites, settings, on_case, warn)

    reachable_server()
    try:
        return build_suites(out, suites, settings)
    finally:
        # Left until exit, these would retry for over a minute against a server that has stopped.
        APILogWorker.drain_all()
        EventsWorker.drain_all()


def _build(
    out: str,
    suites: list[str],
    settings: BuildSettings,
    on_case: Callable[[str], None] = lambda subset: None,
    warn: Warn | None = None,
) -> Manifest:
    planned = plan(suites, settings)
    with worker_pool(settings.processes) as pool:
        run = PrefectRunner(pool, settings.processes)
        manifest = build(expanded(out), planned, settings, run, on_case, warn or get_run_logger().warning)
    create_table_artifact(summary(manifest, planned), key="cases-and-rejections", description=f"Built {out}")
    return manifest
