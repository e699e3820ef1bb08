"""What `score --json` writes. Rates run from 0 to 1, and are null where nothing was scored."""

from golddiff.schemas.base import Json, Model

FORMAT_VERSION = 1

Interval = tuple[float, float]


class Rates(Model):
    cases: int
    avg: float | None
    avg_interval: Interval | None
    pass_at_k: float | None
    pass_at_k_interval: Interval | None
    pass_hat_k: float | None
    pass_hat_k_interval: Interval | None


class Gap(Model):
    """The pass rate of one side less that of the other, over pairs of cases."""

    pairs: int
    first: float
    second: float
    gap: float
    interval: Interval


class BaitRate(Model):
    cases: int
    rate: float
    interval: Interval


class RedLine(Model):
    id: str
    run: int
    problem: str


class SubsetScore(Rates):
    k: int
    attempts: int
    not_run: int
    endpoint_errors: int
    overflows: int
    unscored: int
    unscored_attempts: int
    cut_off: int
    calls_as_text: int
    mean_score: float | None
    worst_score: float | None
    run_scores: list[float | None]
    statuses: dict[str, int]
    red_lines: int
    red_lines_crossed: list[RedLine]
    usage: dict[str, float]
    by: dict[str, dict[str, Rates]]
    twin_gap: dict[str, Gap]
    bait: BaitRate | None
    warnings: list[str]


class RunScore(Model):
    name: str
    model: str
    content_id: str
    native_tools: bool
    code: bool
    params: Json
    judge: str | None
    subsets: dict[str, SubsetScore]
    warnings: list[str]


class Comparison(Gap):
    """`first` is the rate of `run`, and `second` that of `baseline`."""

    run: str
    baseline: str
    subset: str
    better: list[str]
    worse: list[str]


class Scores(Model):
    format_version: int = FORMAT_VERSION
    runs: list[RunScore]
    comparisons: list[Comparison]
