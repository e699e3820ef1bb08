"""The commands that generate cases."""

import os
import shlex
import sys
import sysconfig
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Argument, Option

SeedOption = Annotated[int, Option(help="The same seed and settings give the same bytes.")]
LangOption = Annotated[str, Option(help="ebench: en or zh-TW.")]
WorldsOption = Annotated[
    list[str] | None,
    Option(
        "--world",
        metavar="NAME|PATH",
        help="ebench: use this world. Repeat it for several.",
        show_default="all installed",
    ),
]
DifficultyOption = Annotated[
    str | None, Option(help="ebench: easy, medium or hard.", show_default="a third of each")
]


def build(
    suites: Annotated[list[str] | None, Argument(help="The suites to build.", show_default="all")] = None,
    out: Annotated[str, Option(metavar="DIR", help="The dataset's folder.")] = "output/dev",
    seed: SeedOption = 0,
    size: Annotated[int | None, Option(help="Cases in each subset.", show_default="the suite's own")] = None,
    workers: Annotated[
        int | None, Option(help="Worker processes.", show_default="one a core, up to 4")
    ] = None,
    lang: LangOption = "en",
    worlds: WorldsOption = None,
    world_scale: Annotated[float, Option(help="ebench: multiply each world's rows.")] = 1.0,
    difficulty: DifficultyOption = None,
    force: Annotated[bool, Option("--force", help="Build into a folder that is not a dataset.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the settings and print the plan.")] = False,
) -> None:
    """Build a dataset. Only the suites named are replaced, all at once or not at all."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress
    from rich.table import Column, Table

    from golddiff.dataset.folder import expanded
    from golddiff.dataset.writer import check_target
    from golddiff.flows.server import prefect_api
    from golddiff.pipeline.build import plan, summary
    from golddiff.schemas.settings import BuildSettings

    settings = BuildSettings.checked(
        seed=seed,
        size=size,
        lang=lang,
        worlds=worlds or (),
        world_scale=world_scale,
        difficulty=difficulty,
        workers=workers,
        force=force,
    )
    planned = plan(suites or (), settings)
    check_target(expanded(out), list(planned), force=force)
    totals: Counter[str] = Counter()
    for group in (group for groups in planned.values() for group in groups):
        totals[group.subset] += group.count
    for subset, total in totals.items():
        print(f"{'Would build' if dry_run else 'Building'} {total:,} cases of {subset} in {out}", flush=True)
    if dry_run:
        return

    # A failure is reported once, by the command, and not also as a traceback in Prefect's log.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    console = Console(stderr=True)
    progress = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    bars = {subset: progress.add_task(subset, total=total) for subset, total in totals.items()}
    done: Counter[str] = Counter()

    def on_case(subset: str) -> None:
        done[subset] += 1
        progress.advance(bars[subset])
        # A log has no bar, so it gets a line for each quarter.
        if not console.is_terminal and done[subset] * 4 % totals[subset] < 4:
            print(f"{subset}: {done[subset]} of {totals[subset]}", file=sys.stderr)

    def warn(message: str) -> None:
        print(f"golddiff: warning: {message}", file=sys.stderr)

    with progress, TemporaryDirectory(prefix="golddiff-") as state, prefect_api(Path(state), lasting=False):
        from golddiff.flows.build import run_build

        manifest = run_build(out, list(planned), settings, on_case, warn)

    table = Table("suite", "outcome", Column("count", justify="right"))
    for row in summary(manifest, planned):
        table.add_row(row["suite"], row["outcome"], f"{row['count']:,}")
    Console().print(table)
    print(f"Wrote {out}")


def sample(
    subset: Annotated[str, Argument(help="The subset to draw from.")] = "ebench",
    count: Annotated[int, Option("-n", min=1, max=1000, help="How many cases.")] = 3,
    seed: Annotated[
        int | None, Option(help="Give one to see the same cases again.", show_default="random")
    ] = None,
    lang: LangOption = "en",
    worlds: WorldsOption = None,
    difficulty: DifficultyOption = None,
) -> None:
    """Print fresh, proven cases, without Prefect and without writing anything."""
    import secrets

    from golddiff.cli.previews import preview
    from golddiff.pipeline import build as pipeline
    from golddiff.schemas.settings import BuildSettings

    seed = secrets.randbelow(10**6) if seed is None else seed
    settings = BuildSettings.checked(
        seed=seed, size=count, lang=lang, worlds=worlds or (), difficulty=difficulty
    )
    for case in pipeline.sample(subset, settings):
        print(preview(case), end="\n\n", flush=True)
    print(f"Drawn with --seed {seed}", file=sys.stderr)


def serve() -> None:
    """Serve the Prefect deployments, on a loopback server unless PREFECT_API_URL names yours."""
    from golddiff.flows.server import prefect_api

    state = Path(".golddiff/prefect").absolute()
    with prefect_api(state, lasting=True) as url:
        from golddiff.flows.serve import serve as serve_deployments

        prefect = Path(sysconfig.get_path("scripts"), "prefect")
        ours = os.environ.get("PREFECT_HOME") == str(state)
        variables = {"PREFECT_API_URL": url} | (
            {"PREFECT_HOME": str(state), "DO_NOT_TRACK": "1"} if ours else {}
        )
        start = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())

        def announce(names: list[str]) -> None:
            if ours:
                typer.echo(f"Prefect's UI is at {url.removesuffix('/api')}")
            typer.echo("Ctrl-C stops serving. To start a build from another terminal:\n")
            for name in names:
                typer.echo(f"  {start} {shlex.quote(str(prefect))} deployment run {name} --watch")

        serve_deployments(announce)
