"""Matching a prompt to skills, and running trigger tests, by shared words and with no model."""

from collections.abc import Iterable

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.triggers.lexical.ranking import Index, Ranking
from skill_studio.triggers.suite import HOW_TO_ADD, Suite, TriggerReport, run_triggers


class Matcher:
    """Ranks skills for prompts. It indexes a catalog once, however many prompts follow."""

    def __init__(self) -> None:
        self._index: Index | None = None

    def index(self, catalog: Catalog) -> Index:
        index = self._index
        if index is None or index.catalog is not catalog:
            index = self._index = Index(catalog)
        return index

    def ranking(self, catalog: Catalog, prompt: str) -> Ranking:
        return self.index(catalog).match(prompt)


def run_tests(catalog: Catalog, skills: Iterable[Skill], names: Iterable[str]) -> TriggerReport:
    """The results for these skills, or for all if there is none.

    A skill without tests is an error if one of `names` names it outright, or if none has any.
    """
    chosen = {skill.id: skill for skill in skills}
    report = run_triggers(catalog, chosen.values() if chosen else None)
    untested = chosen.keys() - {suite.skill.id for suite in report.suites}
    if report.suites:
        # A glob stands for those of its skills that have tests.
        untested &= {skill.id for name in names for skill in catalog.named(name)}
    if untested:
        listed = ", ".join(sorted(chosen[each].name for each in untested))
        raise StudioError(f"There are no trigger tests for {listed}. {HOW_TO_ADD}")
    return report


def suite_of(catalog: Catalog, skill: Skill) -> Suite | None:
    """The results for one skill, if it has tests."""
    # A skill of another project, opened for its draft, has no rivals here.
    if skill.id not in catalog.by_id:
        return None
    suites = run_triggers(catalog, [catalog.by_id[skill.id]]).suites
    return suites[0] if suites else None
