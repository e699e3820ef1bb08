"""Fill a suite's groups: take slots in order, drop repeats, and ask for more until each count is met."""

from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass, field

from golddiff.engine.seeds import digest
from golddiff.errors import BuildError
from golddiff.pipeline.jobs import Runner, Shard
from golddiff.pipeline.suite import Group, Proven, Slot
from golddiff.schemas.settings import BuildSettings

# A group gives up after this many slots in a row have added nothing.
PATIENCE = 24


@dataclass
class _Progress:
    group: Group
    kept: int = 0
    next_slot: int = 0
    fruitless: int = 0
    # Since the last slot that was kept.
    rejections: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    @property
    def missing(self) -> int:
        return self.group.count - self.kept


class Selection:
    """Which slots are asked for never depends on the number of workers, so neither do the cases."""

    def __init__(
        self, suite: str, settings: BuildSettings, groups: list[Group], taken: Set[str] = frozenset()
    ) -> None:
        """`taken` are the requests of the datasets to stay apart from."""
        self._taken = taken
        self.rejections: Counter[str] = Counter()
        self._suite = suite
        self._settings = settings
        self._groups = [_Progress(group) for group in groups]
        self._marks: Counter[str] = Counter()

    def cases(self, run: Runner) -> Iterator[tuple[str, Proven]]:
        """Each case, with its subset."""
        while shards := [(progress, shard) for progress in self._groups for shard in self._shards(progress)]:
            for (progress, _), slots in zip(shards, run([shard for _, shard in shards]), strict=True):
                for slot in slots:
                    for proven in self._keep(progress, slot):
                        yield progress.group.subset, proven

    def _shards(self, progress: _Progress) -> Iterator[Shard]:
        group, start = progress.group, progress.next_slot
        if progress.missing:
            # Asking for more after a miss bounds the number of rounds.
            progress.next_slot += -(-progress.missing // group.cases_per_slot) + progress.fruitless
        for first in range(start, progress.next_slot, group.slots_per_shard):
            slots = range(first, min(first + group.slots_per_shard, progress.next_slot))
            yield Shard(self._suite, self._settings, group, slots)

    def _keep(self, progress: _Progress, slot: Slot) -> list[Proven]:
        if not progress.missing:
            return []
        group = progress.group
        marks = {
            digest(group.subset, *mark): mark[0] for proven in slot.cases for mark in proven.marks.items()
        }
        repeated = [kind for mark, kind in marks.items() if self._marks[mark] >= group.caps.get(kind, 1)]
        if any(proven.case.asked in self._taken for proven in slot.cases):
            repeated.insert(0, "from another dataset")
        rejections = slot.rejections + Counter(f"repeated {kind}" for kind in repeated[:1])
        self.rejections += rejections
        if slot.cases and not repeated:
            kept = slot.cases[: progress.missing]
            self._marks.update(marks.keys())
            progress.kept += len(kept)
            progress.fruitless = 0
            progress.rejections.clear()
            return kept
        progress.fruitless += 1
        progress.rejections += Counter([f"repeated {repeated[0]}"]) if repeated else slot.rejections
        progress.examples |= slot.examples
        if progress.fruitless >= PATIENCE:
            raise BuildError(_shortfall(progress))
        return []


def _shortfall(progress: _Progress) -> str:
    group = progress.group
    (reason, count), *_ = ranked = progress.rejections.most_common()
    lines = [
        f"{group.subset} ({', '.join(group.key)}) reached {progress.kept} of {group.count} cases. "
        f"The check {reason!r} rejected most: {count} of the last {progress.rejections.total()} candidates."
    ]
    lines += [
        f"  {reason} ({count}): {progress.examples.get(reason, 'too like an earlier case')}"
        for reason, count in ranked
    ]
    return "\n".join(lines)
