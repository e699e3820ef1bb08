"""What `audit --json` writes."""

from typing import Literal

from golddiff.schemas.base import Model

FORMAT_VERSION = 1

Severity = Literal["error", "warning"]


class Finding(Model):
    id: str | None  # None for the whole dataset
    check: str
    severity: Severity
    message: str
    advice: str


class NotRun(Model):
    check: str
    reason: str


class AuditReport(Model):
    format_version: int = FORMAT_VERSION
    layout: str
    cases: int
    findings: list[Finding]
    not_run: list[NotRun]

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.findings)
