"""A whole build: plan, prove, export the worlds, and move the dataset into place."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

from golddiff.dataset.writer import DatasetWriter, SuiteReport, writing
from golddiff.pipeline.apart import Apart, check_against, kept_apart
from golddiff.pipeline.jobs import Runner, WorldExport, run_here
from golddiff.pipeline.select import Selection
from golddiff.pipeline.suite import Group, WorldUse
from golddiff.pipeline.suites import SUITES, suite_named
from golddiff.schemas.base import Json
from golddiff.schemas.cases import Case
from golddiff.schemas.manifest import Manifest
from golddiff.schemas.settings import BuildSettings
from golddiff.schemas.subsets import subset_named

# The packages whose version can change a dataset's bytes.
RECORDED_VERSIONS = ("golddiff", "apsw", "duckdb", "faker")

Plan = dict[str, list[Group]]


def plan(suites: Iterable[str], settings: BuildSettings) -> Plan:
    """The groups of these suites, or of all. Raises `InputError` for whatever is wrong before any work."""
    chosen = {name: suite_named(name) for name in suites} or SUITES
    check_against(settings, chosen)
    return {name: suite.plan(settings) for name, suite in SUITES.items() if name in chosen}


def build(
    out: Path,
    planned: Plan,
    settings: BuildSettings,
    run: Runner = run_here,
    on_case: Callable[[str], None] = lambda subset: None,
) -> Manifest:
    apart = kept_apart(settings)
    with writing(out, list(planned), settings.split_name, force=settings.force) as writer:
        for suite, groups in planned.items():
            _build_suite(writer, suite, groups, settings, apart, run, on_case)
        return writer.commit(Path(settings.holdout.like) if settings.holdout else None)


def sample(subset: str, settings: BuildSettings) -> Iterator[Case]:
    suite = subset_named(subset).suite
    groups = [group for group in SUITES[suite].plan(settings) if group.subset == subset]
    return (proven.case for _, proven in Selection(suite, settings, groups).cases(run_here))


def _build_suite(
    writer: DatasetWriter,
    suite: str,
    groups: list[Group],
    settings: BuildSettings,
    apart: Apart,
    run: Runner,
    on_case: Callable[[str], None],
) -> None:
    selection = Selection(suite, settings, groups, apart.requests)
    statistics: defaultdict[str, Counter[str]] = defaultdict(Counter)
    uses: dict[WorldUse, None] = {}
    for subset, proven in selection.cases(run):
        writer.add_case(subset, proven.case, proven.sidecars)
        for section, tally in proven.tallies:
            statistics[section][tally] += 1
        if proven.case.novel:
            statistics["novel"][subset] += 1
        if proven.world:
            uses[proven.world] = None
        on_case(subset)
    for name, entry, files in run([WorldExport(suite, settings, use) for use in uses]):
        writer.add_world(name, entry, files)
    writer.reports[suite] = SuiteReport(
        settings=settings.origin
        | SUITES[suite].recorded_settings(settings)
        | {"apart_from": apart.content_ids},
        versions={package: version(package) for package in RECORDED_VERSIONS},
        rejections=dict(sorted(selection.rejections.items())),
        validators=SUITES[suite].checks(),
        statistics={section: dict(sorted(counts.items())) for section, counts in sorted(statistics.items())},
    )


def summary(manifest: Manifest, suites: Iterable[str]) -> list[Json]:
    """The table that ends a build."""
    rows: list[Json] = []
    for suite in suites:
        for subset, count in manifest.counts.items():
            if subset_named(subset).suite == suite:
                rows.append({"suite": suite, "outcome": f"cases in {subset}", "count": count})
        for reason, count in Counter(manifest.rejections[suite]).most_common():
            rows.append({"suite": suite, "outcome": f"rejected: {reason}", "count": count})
    return rows
