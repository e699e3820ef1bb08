"""The build flows: one for each suite's deployment, and one for `golddiff build`."""

from prefect import flow, get_run_logger
from prefect.artifacts import create_table_artifact

from golddiff.dataset.folder import expanded
from golddiff.flows.cluster import job_runner
from golddiff.flows.runner import one_flow_run
from golddiff.pipeline.build import Listener, build, plan, summary
from golddiff.schemas.manifest import Manifest
from golddiff.schemas.settings import (
    DEFAULT_OUT,
    Against,
    BuildSettings,
    Dask,
    Difficulty,
    Force,
    Lang,
    Models,
    Out,
    Scale,
    Seed,
    Size,
    Split,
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
    split: Split = "dev",
    against: Against = None,
    models: Models = None,
    dask: Dask = None,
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
        split=split,
        against=tuple(against or ()),
        models=models,
        dask=dask,
    )
    build_in_flow(out, ["ebench"], settings)


@flow(name="build-twtool")
def build_twtool(
    out: Out = DEFAULT_OUT,
    seed: Seed = 0,
    size: Size = None,
    workers: Workers = None,
    force: Force = False,
    split: Split = "dev",
    against: Against = None,
    models: Models = None,
    dask: Dask = None,
) -> None:
    """Build the twtool suite: Taiwanese tool calling, in one turn and in conversations."""
    settings = BuildSettings(
        seed=seed,
        size=size,
        workers=workers,
        force=force,
        split=split,
        against=tuple(against or ()),
        models=models,
        dask=dask,
    )
    build_in_flow(out, ["twtool"], settings)


@flow(name="build-twbank")
def build_twbank(
    out: Out = DEFAULT_OUT,
    seed: Seed = 0,
    size: Size = None,
    workers: Workers = None,
    force: Force = False,
    split: Split = "dev",
    against: Against = None,
    models: Models = None,
    dask: Dask = None,
) -> None:
    """Build the twbank suite: the daily work of a Taiwanese retail bank."""
    settings = BuildSettings(
        seed=seed,
        size=size,
        workers=workers,
        force=force,
        split=split,
        against=tuple(against or ()),
        models=models,
        dask=dask,
    )
    build_in_flow(out, ["twbank"], settings)


def run_build(out: str, suites: list[str], settings: BuildSettings, listener: Listener) -> Manifest:
    # The listener stays out of the flow's parameters, which Prefect stores.
    @flow(name="build", persist_result=False)
    def build_suites(out: str, suites: list[str], settings: BuildSettings) -> Manifest:
        return build_in_flow(out, suites, settings, listener)

    with one_flow_run():
        return build_suites(out, suites, settings)


def build_in_flow(
    out: str, suites: list[str], settings: BuildSettings, listener: Listener | None = None
) -> Manifest:
    planned = plan(suites, settings)
    listener = listener or Listener(warn=get_run_logger().warning)
    with job_runner(settings) as runner:
        manifest = build(expanded(out), planned, settings, runner, listener)
    create_table_artifact(summary(manifest, planned), key="cases-and-rejections", description=f"Built {out}")
    return manifest
