"""Findings, and the explanation that they are part of."""

from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.present.lines import (
    Run,
)

SEVERITY_STYLES = {Severity.ERROR: "bad", Severity.WARNING: "warn", Severity.HINT: "accent"}


def finding_title(finding: Finding) -> list[Run]:
    style = SEVERITY_STYLES[finding.severity]
    return [(f" {finding.severity} ", f"{style} on-{style} bold"), (f" {finding.code} ", style)]
