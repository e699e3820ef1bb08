"""The command that writes a dataset in another project's layout."""

from pathlib import Path
from typing import Annotated

from typer import Option

import golddiff
from golddiff.cli.reading import DatasetArgument


def export(
    dataset: DatasetArgument,
    layout: Annotated[str, Option("--format", help="bfcl or twinkle.")] = "bfcl",
    out: Annotated[
        str | None,
        Option(metavar="DIR", help="A new folder, or an earlier export.", show_default="output/FORMAT"),
    ] = None,
) -> None:
    """Write the single-turn subsets in the layout of BFCL or Twinkle Eval."""
    from golddiff.dataset.export import export as write

    folder = Path(out or f"output/{layout}").expanduser()
    for path, rows in write(golddiff.load(dataset), layout, folder).items():
        print(f"{rows:6,}  {folder / path}")
