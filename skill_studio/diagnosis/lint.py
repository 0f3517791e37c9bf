"""Every cause for every skill."""

from skill_studio.agents.catalog import Catalog
from skill_studio.diagnosis.finding import Finding, Severity


def lint(catalog: Catalog) -> list[Finding]:
    """In the catalog's order, after the faults that belong to no one skill."""
    problems = catalog.survey.problems
    return [Finding(each.code, Severity.WARNING, each.text, "", "", path=each.path) for each in problems]
