"""What a reader must know before trusting a score."""

from golddiff.harness.grading import GradedSubset, Grading
from golddiff.schemas.scores import SubsetScore

CALLS_AS_TEXT = (
    "the server returned tool calls as plain text, so they were not run. "
    "Turn on its tool parser, or use --no-native-tools."
)
OWN_JUDGE = "The judge is the model under test, and models favour their own replies."


def subset_warnings(subset: GradedSubset, score: SubsetScore) -> list[str]:
    last = {outcome.failure.kind: outcome.failure.message for outcome in subset.outcomes if outcome.failure}
    lost = score.endpoint_errors + score.overflows
    found = []
    if score.calls_as_text:
        found.append(f"In {counted(score.calls_as_text, 'attempt')} {CALLS_AS_TEXT}")
    if score.not_run:
        found.append(f"The run is incomplete: it lacks {counted(score.not_run, 'attempt')}.")
    if score.endpoint_errors:
        found.append(
            f"Not scored: {counted(score.endpoint_errors, 'attempt')} that the endpoint failed. {last['endpoint']}"
        )
        if "tool" in last["endpoint"].lower():
            found.append("If the server has no native tool calls, use --no-native-tools.")
    if score.overflows:
        found.append(
            f"Not scored: {counted(score.overflows, 'attempt')} that overflowed the context. {last['overflow']}"
        )
    if lost and score.statuses["pass"]:
        share = score.statuses["pass"] / (score.attempts + lost)
        found.append(f"Had all that the endpoint lost been wrong, {share:.1%} of attempts would have passed.")
    if score.cut_off:
        found.append(
            f"In {counted(score.cut_off, 'attempt')} a reply was cut off at its token limit, and was graded as it "
            "stood. --param max_tokens=N sets the limit."
        )
    if score.unscored:
        left_out = counted(score.unscored_attempts, "attempt")
        found.append(
            f"Provisional: no verdict from a judge (--judge-model) on {counted(score.unscored, 'check')}."
            + (f" Not scored: {left_out} with no other check." if score.unscored_attempts else "")
        )
    return found


def judge_warnings(grading: Grading) -> list[str]:
    found = [OWN_JUDGE] if grading.judge.name == grading.run.file.setup.model else []
    if grading.judge.last_failure:
        found.append(f"The judge failed on some checks, which stay unscored. {grading.judge.last_failure}")
    return found


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
