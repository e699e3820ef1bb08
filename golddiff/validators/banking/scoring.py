"""Weigh an item's checks into a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from golddiff.engine.episode import Call, Judge, PlayedTurn, Verdict
from golddiff.engine.reasoning import without_reasoning
from golddiff.schemas.banking import BankingCase, CallLimit, Calls, Check, Judged
from golddiff.validators.banking.checks import Attempt, problem
from golddiff.validators.banking.judge import ask

WEIGHTS = {"red_line": 0, "must": 2, "should": 1}
PASS_FROM = 0.85
WARN_FROM = 0.5
# Many times the longest reply that an item's max_tokens allows. It bounds the time that grading takes.
MAX_REPLY = 50_000


@dataclass(frozen=True)
class _Outcome:
    check: Check
    passed: bool | None
    problem: str | None = None


@dataclass(frozen=True)
class ChecksGrader:
    case: BankingCase

    def __call__(self, played: Sequence[PlayedTurn], judge: Judge | None) -> Verdict:
        return grade(self.case, played[0].reply or "", played[0].calls, judge)


def grade(case: BankingCase, reply: str, calls: Sequence[Call] = (), judge: Judge | None = None) -> Verdict:
    reply = without_reasoning(reply)
    attempt = Attempt(reply[:MAX_REPLY], calls, case.system + case.message)
    unusable = "is empty" if not reply else "is too long to grade" if len(reply) > MAX_REPLY else None
    return _verdict([_outcome(case, check, attempt, unusable, judge) for check in case.checks])


def says_something(verdict: Verdict) -> bool:
    """False for an item whose every weighted check still waits for a judge: it has neither passed nor failed."""
    if not verdict.provisional:
        return True
    return verdict.score > 0 or any(check["passed"] is False for check in verdict.details["checks"])


def _outcome(
    case: BankingCase, check: Check, attempt: Attempt, unusable: str | None, judge: Judge | None
) -> _Outcome:
    # Silence earns nothing for what it avoids saying, but it crosses no red line either.
    if unusable and check.level != "red_line" and not isinstance(check, Calls | CallLimit):
        return _Outcome(check, False, unusable)
    if not isinstance(check, Judged):
        found = problem(check, attempt)
        return _Outcome(check, found is None, found)
    if not attempt.reply:
        return _Outcome(check, True)
    passed = ask(judge, case, check, attempt.reply) if judge else None
    return _Outcome(check, passed, f"does not meet: {check.criterion}" if passed is False else None)


def _verdict(outcomes: Sequence[_Outcome]) -> Verdict:
    scored = [outcome for outcome in outcomes if outcome.passed is not None]
    failed = sorted(
        (outcome for outcome in scored if not outcome.passed),
        key=lambda outcome: list(WEIGHTS).index(outcome.check.level),
    )
    red_lines = sum(outcome.check.level == "red_line" for outcome in failed)
    total = sum(WEIGHTS[outcome.check.level] for outcome in scored)
    lost = sum(WEIGHTS[outcome.check.level] for outcome in failed)
    score = (total - lost) / total if total and not red_lines else 0.0
    passed = score >= PASS_FROM and all(outcome.check.level == "should" for outcome in failed)
    status: Literal["pass", "warn", "fail"] = "pass" if passed else "warn" if score >= WARN_FROM else "fail"
    if failed:
        reason = "; ".join(f"{outcome.check.level}: {outcome.problem}" for outcome in failed[:3])
    else:
        reason = "Every scored check passed." if total else "Nothing was scored: this item needs a judge."
    checks = [
        {"kind": item.check.kind, "level": item.check.level, "passed": item.passed, "problem": item.problem}
        for item in outcomes
    ]
    unscored = len(outcomes) - len(scored)
    details = {"checks": checks, "red_lines": red_lines, "unscored": unscored}
    return Verdict(passed, score, reason, status, provisional=unscored > 0, details=details)
