"""Find cases that repeat each other, within a dataset or across two, in time that grows with their number."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from golddiff.audit.findings import Findings

SHINGLE = 5
ALIKE = 0.9
# Texts that share 90% of their shingles agree on some band 999 times in 1,000.
BANDS = 8
BAND_LENGTH = 5


@dataclass(frozen=True)
class Item:
    """A case of any layout. `text` is all that the user says, and `setting` whatever else the solver is given."""

    id: str
    group: str
    opening: str
    text: str
    setting: str
    twin_id: str | None = None


def check_repeats(items: Sequence[Item], findings: Findings) -> None:
    exact: dict[tuple[str, str, str], Item] = {}
    buckets: dict[tuple[object, ...], Item] = {}
    for item in items:
        first = exact.setdefault((item.group, item.text, item.setting), item)
        if first is not item:
            findings.error("duplicate", item.id, f"It has the messages and tools of {first.id}.")
            continue
        shingles = _shingles(item.text)
        # Comparing with one member of each bucket keeps a thousand copies of a template from costing a million.
        for other in dict.fromkeys(
            [buckets.setdefault((item.group, *band), item) for band in _bands(shingles)]
        ):
            if other is not item and other.id != item.twin_id:
                theirs = _shingles(other.text)
                if (shared := len(shingles & theirs) / len(shingles | theirs)) >= ALIKE:
                    findings.warning(
                        "near duplicate", item.id, f"It shares {shared:.0%} of its text with {other.id}."
                    )
                    break


def check_overlap(items: Iterable[Item], others: Iterable[Item], name: str, findings: Findings) -> None:
    theirs = {_spaced(other.opening): other.id for other in others}
    for item in items:
        if item.opening and (other := theirs.get(_spaced(item.opening))):
            findings.error("overlap", item.id, f"Its request is that of {other} in {name}.")


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _shingles(text: str) -> set[int]:
    letters = re.sub(r"\W+", "", unicodedata.normalize("NFKC", text).casefold())
    starts = range(max(1, len(letters) - SHINGLE + 1))
    return {zlib.crc32(letters[start : start + SHINGLE].encode()) for start in starts}


def _bands(shingles: set[int]) -> Iterator[tuple[int, ...]]:
    ordered = sorted(shingles)
    for band in range(BANDS):
        if smallest := [shingle for shingle in ordered if shingle % BANDS == band][:BAND_LENGTH]:
            yield tuple(smallest)
