"""Running skills' own trigger tests against the prompt matcher."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from skill_studio.core.skill import Skill, State
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import ActivationState
from skill_studio.sources.evals import EVALS_FOLDER, EvalsFault, Trigger, read_triggers
from skill_studio.triggers.lexical.ranking import Index, Rank

HOW_TO_ADD = (
    f"Put a JSON file in a skill's {EVALS_FOLDER}/ folder, such as "
    '[{"query": "write the changelog", "should_trigger": true}].'
)


class TriggerResult(NamedTuple):
    """One trigger test, judged by shared words."""

    trigger: Trigger
    rank: Rank

    @property
    def passed(self) -> bool:
        return self.rank.fires == self.trigger.should_trigger


class Suite(NamedTuple):
    """One skill's trigger tests, with their results."""

    skill: Skill
    results: tuple[TriggerResult, ...]
    faults: tuple[EvalsFault, ...]
    note: str = ""
    """What the skill's state means for these tests."""

    @property
    def misses(self) -> list[TriggerResult]:
        return [result for result in self.results if not result.passed]

    @property
    def passed(self) -> int:
        return len(self.results) - len(self.misses)


@dataclass(frozen=True, slots=True)
class TriggerReport:
    suites: tuple[Suite, ...]

    @property
    def total(self) -> int:
        return sum(len(suite.results) for suite in self.suites)

    @property
    def missed(self) -> int:
        return sum(len(suite.misses) for suite in self.suites)

    @property
    def is_passing(self) -> bool:
        return not self.missed and not any(suite.faults for suite in self.suites)


def run_triggers(catalog: Catalog, skills: Iterable[Skill] | None = None) -> TriggerReport:
    """The results of the tests of these skills, or of every one that is listed or may wake.

    Each competes with all that are listed.
    """
    if skills is None:
        skills = (
            skill for skill in catalog.skills if skill.state.is_listed or skill.state.can_wake
        )
    tested = []
    for skill in skills:
        found = list(read_triggers(skill.folder)) if skill.folder else []
        if found:
            tested.append((skill, found))

    @cache
    def index_for(must_wake: bool) -> Index:
        return Index(_woken(catalog, [each for each, _ in tested]) if must_wake else catalog)

    suites = []
    for skill, found in tested:
        index = index_for(skill.state.can_wake)
        target = index.catalog.by_id[skill.id]
        triggers = dict.fromkeys(each for each in found if isinstance(each, Trigger))
        results = tuple(TriggerResult(each, index.rank(each.prompt, target)) for each in triggers)
        faults = tuple(each for each in found if isinstance(each, EvalsFault))
        suites.append(Suite(skill, results, faults, _note(skill, target)))
    return TriggerReport(tuple(suites))


def _woken(catalog: Catalog, skills: list[Skill]) -> Catalog:
    """The catalog as if the files that these skills wait for had been touched."""
    folders = frozenset(skill.root.scope for skill in skills if skill.state is State.UNDISCOVERED)
    progress = ActivationState(
        catalog.progress.discovered | folders,
        catalog.progress.woken.union(each.id for each in skills),
    )
    return catalog.advanced(catalog.survey, progress)


def _note(skill: Skill, target: Skill) -> str:
    if skill.state.can_wake and target.state is State.ACTIVE:
        return "Tested as if a file had woken it."
    return target.reason.text if target.reason else ""
