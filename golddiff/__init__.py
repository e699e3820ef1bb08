"""Benchmarks for tool-using language models, with a proof for every case."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from golddiff.errors import InputError

if TYPE_CHECKING:
    from golddiff.dataset.reader import Dataset

__all__ = ["InputError", "load"]
__version__ = "0.1.0"


def load(path: str | PathLike[str], *, worlds: Iterable[str | PathLike[str]] = ()) -> Dataset:
    """Open a dataset folder. `worlds` are the folders of any of its worlds that are not installed.

    Raises `InputError` if the folder is not a dataset, was changed since its build, or has a newer format.
    """
    # Imported here so that `golddiff --help` does not wait for the database engines.
    from golddiff.dataset.reader import Dataset

    return Dataset(path, worlds)
