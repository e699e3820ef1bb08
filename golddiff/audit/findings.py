"""What an audit collects as it goes."""

import tomllib
from pathlib import Path

from golddiff.engine.arguments import storable
from golddiff.schemas.audit import AuditReport, Finding, NotRun, Severity

ADVICE: dict[str, str] = tomllib.loads((Path(__file__).parent / "text" / "advice.toml").read_text("utf-8"))
MAX_MESSAGE = 600


class Findings:
    def __init__(self) -> None:
        self._found: dict[Finding, None] = {}
        self._not_run: dict[NotRun, None] = {}

    def error(self, check: str, case_id: str | None, message: str) -> None:
        """Only for what is certain."""
        self._add("error", check, case_id, message)

    def warning(self, check: str, case_id: str | None, message: str) -> None:
        self._add("warning", check, case_id, message)

    def not_run(self, check: str, reason: str) -> None:
        self._not_run[NotRun(check=check, reason=_plain(reason))] = None

    def report(self, layout: str, cases: int) -> AuditReport:
        findings = sorted(self._found, key=lambda finding: (finding.severity, finding.check))
        return AuditReport(layout=layout, cases=cases, findings=findings, not_run=list(self._not_run))

    def _add(self, severity: Severity, check: str, case_id: str | None, message: str) -> None:
        finding = Finding(
            id=case_id and _plain(case_id),
            check=check,
            severity=severity,
            message=_plain(message),
            advice=ADVICE[check],
        )
        self._found[finding] = None


def _plain(text: str) -> str:
    """A dataset's own words reach a terminal, where a control character would act."""
    return "".join(mark if mark.isprintable() else " " for mark in storable(text[:MAX_MESSAGE]))
