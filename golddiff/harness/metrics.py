"""From graded attempts to rates."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from golddiff.engine.episode import Verdict
from golddiff.harness.caveats import subset_warnings
from golddiff.harness.grading import GradedSubset
from golddiff.harness.intervals import paired, wilson
from golddiff.harness.sampling import twin_group
from golddiff.schemas.cases import Case
from golddiff.schemas.runs import Usage
from golddiff.schemas.scores import BaitRate, Gap, Interval, Rates, RedLine, SubsetScore
from golddiff.schemas.single_turn import Bait, SingleTurnCase
from golddiff.validators.calls import canonical

ALL_TRAPS = "all"
_EASIEST_FIRST = {"easy": 1, "medium": 2, "hard": 3, "易": 1, "中": 2, "難": 3}


@dataclass(frozen=True)
class Tally:
    """A case, and the verdicts of its attempts that count."""

    case: Case
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return fmean(verdict.passed for verdict in self.verdicts)


def tallies(subset: GradedSubset) -> dict[str, Tally]:
    found: dict[str, Tally] = {}
    for outcome, verdict in subset.scored:
        found.setdefault(outcome.case.id, Tally(outcome.case)).verdicts.append(verdict)
    return found


def subset_score(subset: GradedSubset) -> SubsetScore:
    k, scored, by_case = subset.plan.runs, subset.scored, tallies(subset)
    graded = [(outcome, outcome.verdict) for outcome in subset.outcomes if outcome.verdict]
    failures = Counter(outcome.failure.kind for outcome in subset.outcomes if outcome.failure)
    scores = [[verdict.score for verdict in tally.verdicts] for tally in by_case.values()]
    crossed = [
        RedLine(id=outcome.case.id, run=outcome.run, problem=check["problem"])
        for outcome, verdict in scored
        for check in verdict.details.get("checks", ())
        if check["level"] == "red_line" and check["passed"] is False
    ]
    score = SubsetScore(
        **dict(rates(by_case.values(), k)),
        k=k,
        attempts=len(scored),
        not_run=len(subset.plan.ids) * k - len(subset.outcomes),
        endpoint_errors=failures["endpoint"],
        overflows=failures["overflow"],
        unscored=sum(verdict.details.get("unscored", 0) for _, verdict in graded),
        unscored_attempts=len(graded) - len(scored),
        cut_off=sum(outcome.cut_off for outcome, _ in graded),
        calls_as_text=sum(outcome.calls_as_text for outcome, _ in graded),
        mean_score=_mean(map(fmean, scores)),
        worst_score=_mean(map(min, scores)),
        run_scores=[
            _mean(verdict.score for outcome, verdict in scored if outcome.run == run)
            for run in range(1, k + 1)
        ],
        statuses={
            status: sum(verdict.status == status for _, verdict in scored)
            for status in ("pass", "warn", "fail")
        },
        red_lines=len(crossed),
        red_lines_crossed=crossed,
        usage={
            name: _mean(getattr(outcome.usage, name) for outcome, _ in graded) or 0.0
            for name in Usage.model_fields
        },
        by=_breakdowns(subset, by_case.values()),
        twin_gap=_twin_gaps(by_case),
        bait=_bait_rate(subset, by_case.values()),
        warnings=[],
    )
    return score.model_copy(update={"warnings": subset_warnings(subset, score)})


def rates(cases: Collection[Tally], k: int) -> Rates:
    # With an attempt missing, Pass@k would come out too low and Pass^k too high.
    whole = [tally for tally in cases if len(tally.verdicts) == k]
    avg, avg_interval = _estimate([(tally, tally.rate) for tally in cases])
    at_k, at_k_interval = _estimate([(tally, tally.rate > 0) for tally in whole])
    hat_k, hat_k_interval = _estimate([(tally, tally.rate == 1) for tally in whole])
    return Rates(
        cases=len(cases),
        avg=avg,
        avg_interval=avg_interval,
        pass_at_k=at_k,
        pass_at_k_interval=at_k_interval,
        pass_hat_k=hat_k,
        pass_hat_k_interval=hat_k_interval,
    )


def gap(pairs: Sequence[tuple[Tally, Tally]]) -> Gap:
    differences = [first.rate - second.rate for first, second in pairs]
    return Gap(
        pairs=len(pairs),
        first=fmean(first.rate for first, _ in pairs),
        second=fmean(second.rate for _, second in pairs),
        gap=fmean(differences),
        interval=paired(differences),
    )


def _estimate(values: Sequence[tuple[Tally, float]]) -> tuple[float, Interval] | tuple[None, None]:
    if not values:
        return None, None
    rate = fmean(value for _, value in values)
    # Twins pass and fail together too often to count as two cases.
    return rate, wilson(rate, len({twin_group(tally.case) for tally, _ in values}))


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None


def _breakdowns(subset: GradedSubset, cases: Iterable[Tally]) -> dict[str, dict[str, Rates]]:
    groups: defaultdict[str, defaultdict[str, list[Tally]]] = defaultdict(lambda: defaultdict(list))
    has_novel = any(outcome.case.novel for outcome in subset.outcomes)
    for tally in cases:
        case = tally.case
        structure = subset.sidecars["difficulty"].get(case.id)
        facets = {
            "world": [getattr(case, "world", None)],
            "capability": getattr(case, "capabilities", None) or getattr(case, "mechanisms", []),
            "category": [getattr(case, "category", None)],
            "difficulty": [getattr(structure, "difficulty", None)],
            "turns": [getattr(structure, "turns", None)],
            "novel": ["novel" if case.novel else "familiar"] * has_novel,
        }
        for facet, values in facets.items():
            for value in filter(None, values):
                groups[facet][str(value)].append(tally)
    return {
        facet: {
            value: rates(members[value], subset.plan.runs)
            for value in sorted(members, key=lambda value: (_EASIEST_FIRST.get(value, 0), value))
        }
        for facet, members in groups.items()
    }


def _twin_gaps(by_case: Mapping[str, Tally]) -> dict[str, Gap]:
    """The plain twin's rate less the trapped one's, over all traps and then by kind."""
    pairs: defaultdict[str, list[tuple[Tally, Tally]]] = defaultdict(list)
    for trapped in by_case.values():
        case = trapped.case
        if isinstance(case, SingleTurnCase) and case.traps and (plain := by_case.get(case.twin_id or "")):
            for kind in (ALL_TRAPS, case.traps[0].kind):
                pairs[kind].append((plain, trapped))
    return {kind: gap(pairs[kind]) for kind in sorted(pairs, key=lambda kind: (kind != ALL_TRAPS, kind))}


def _bait_rate(subset: GradedSubset, cases: Iterable[Tally]) -> BaitRate | None:
    rows = subset.sidecars.get("bait", {})
    shares = [
        fmean(_swallowed(verdict, rows[tally.case.id].bait) for verdict in tally.verdicts)
        for tally in cases
        if tally.case.id in rows
    ]
    if not shares:
        return None
    return BaitRate(cases=len(shares), rate=fmean(shares), interval=wilson(fmean(shares), len(shares)))


def _swallowed(verdict: Verdict, baits: Sequence[Bait]) -> bool:
    """Whether a wrong call gave a bait's value to its parameter, be it as a number or as text."""
    return any(
        canonical(str((call["arguments"] or {}).get(bait.parameter))) == canonical(str(bait.value))
        for call in verdict.details["extra"]
        for bait in baits
    )
