"""What a suite gives a build: groups of cases, each filled from numbered slots."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from golddiff.engine.candidate import Rejected
from golddiff.engine.record import Record
from golddiff.engine.seeds import stream
from golddiff.schemas.base import Json, Model
from golddiff.schemas.cases import Case
from golddiff.schemas.manifest import WorldEntry
from golddiff.schemas.settings import BuildSettings

K = TypeVar("K")

NOVEL_SHARE = 1 / 3


@dataclass(frozen=True)
class Group:
    """Cases of one kind, with an exact count. `key` is the suite's own name for the kind."""

    subset: str
    key: tuple[str, ...]
    count: int
    # How many cases may share a mark of each kind. A kind that is not here must be unique.
    caps: Mapping[str, int] = field(default_factory=dict)
    cases_per_slot: int = 1
    # A Prefect task costs milliseconds, so a shard should take a second or more.
    slots_per_shard: int = 12


@dataclass(frozen=True)
class WorldUse:
    """An instance that a case is played on. `source` is the world's installed name, or its path."""

    source: str
    instance: str


@dataclass(frozen=True)
class Proven:
    case: Case
    sidecars: Mapping[str, Model]
    # What keeps a subset varied, by kind: the case's request, its shape.
    marks: Mapping[str, str]
    # Pairs of (section, entry), which the manifest counts under `statistics`.
    tallies: Sequence[tuple[str, str]] = ()
    world: WorldUse | None = None

    def as_novel(self, novel: bool) -> "Proven":
        return replace(self, case=self.case.model_copy(update={"novel": novel}))


@dataclass
class Slot:
    """Cases that are kept or dropped together. With none, every draw was rejected."""

    cases: list[Proven] = field(default_factory=list)
    rejections: Counter[str] = field(default_factory=Counter)
    # The last rejection for each reason, to explain a build that fails.
    examples: dict[str, str] = field(default_factory=dict)

    def reject(self, rejected: Rejected, where: str) -> None:
        self.rejections[rejected.reason] += 1
        self.examples[rejected.reason] = f"{where}: {rejected.detail}"


class Suite(Protocol):
    """Every method depends on its arguments alone, so any process can answer for any slot."""

    def plan(self, settings: BuildSettings) -> list[Group]: ...

    def fill_slot(self, settings: BuildSettings, group: Group, index: int) -> Slot: ...

    def recorded_settings(self, settings: BuildSettings) -> Json:
        """The settings, besides seed and size, that decide this suite's bytes, with no path in them."""

    def checks(self) -> list[str]:
        """The names of the checks that every case has passed."""

    def world(self, settings: BuildSettings, use: WorldUse) -> tuple[str, WorldEntry, Record]:
        """A world's name, its entry in the manifest and the rows of one instance."""
        raise NotImplementedError


def wants_novel(settings: BuildSettings, group: Group, index: int) -> bool:
    """Whether a slot should use a shape or frame that is set aside for holdouts."""
    identity: tuple[str | int, ...] = (settings.entropy, "novel", group.subset, *group.key, index)
    return settings.holdout is not None and stream(*identity).random() < NOVEL_SHARE


def apportion(total: int, weights: Mapping[K, int]) -> dict[K, int]:
    """Whole shares that add up to `total`, by largest remainder. A key whose share is 0 is left out."""
    whole = sum(weights.values())
    shares = {key: total * weight // whole for key, weight in weights.items()}
    by_remainder = sorted(weights, key=lambda key: -(total * weights[key] % whole))
    for key in by_remainder[: total - sum(shares.values())]:
        shares[key] += 1
    return {key: share for key, share in shares.items() if share}
