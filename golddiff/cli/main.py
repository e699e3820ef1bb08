"""The `golddiff` command. Each subcommand imports what it needs, so that `--help` is quick."""

import os
import sys
from typing import Annotated

import typer

import golddiff
from golddiff.cli import auditing, building, calibrating, evaluating, exporting, importing, mcp, reading
from golddiff.collecting import collect_seldom
from golddiff.errors import BuildError, InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    importing.init,
    building.build,
    building.holdout,
    building.sample,
    building.serve,
    auditing.audit,
    calibrating.calibrate,
    reading.show,
    reading.play,
    mcp.mcp,
    exporting.export,
):
    app.command()(command)
app.command("eval")(evaluating.evaluate)
app.command()(evaluating.score)


def _print_version(asked: bool) -> None:
    if asked:
        print(golddiff.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Generate benchmarks for tool-using language models, with a proof for every case."""


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        # Under the C locale a Chinese path would not be text, and Prefect could not record it.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(
                encoding="utf-8-sig" if stream is sys.stdin else "utf-8", errors="backslashreplace"
            )
    collect_seldom()
    try:
        app()
    except (InputError, BuildError) as error:
        print(f"golddiff: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
