"""What a check of skills found, and what its fixes mend."""

from collections.abc import Iterable, Iterator

from skill_studio.diagnosis.finding import Finding
from skill_studio.present.findings import finding_record, report_lines, summary
from skill_studio.present.layout import passed_over_lines
from skill_studio.present.lines import Line, line
from skill_studio.services.lint import FixProposal, LintReport
from skill_studio.sources.layout import LayoutStatus


def lint_lines(report: LintReport, *, is_whole: bool) -> Iterator[Line]:
    yield from report_lines(report.catalog, report.findings, is_whole=is_whole)
    yield from closing_lines(report)


def closing_lines(report: LintReport) -> list[Line]:
    """What was not checked in full, and then the counts."""
    advice = "Name a skill's folder to check it in full."
    if any(entry.status is LayoutStatus.SET_ASIDE for entry in report.passed_over):
        advice = f"Those set aside get only hints. {advice}"
    counts = line(summary(report.findings, report.checked))
    return [*passed_over_lines(report.passed_over, advice), counts]


def lint_record(report: LintReport) -> dict[str, object]:
    return {"findings": _records(report, report.findings), "skills": report.checked}


def fixes_record(report: LintReport, proposal: FixProposal) -> dict[str, object]:
    return {"fixes": _records(report, proposal.fixed), "findings": _records(report, proposal.left)}


def _records(report: LintReport, findings: Iterable[Finding]) -> list[dict[str, object]]:
    return [finding_record(report.catalog, found) for found in findings]
