"""Trying levels and a larger budget: the result without writing, and the plan that makes it so."""

from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from skill_studio.changes.edits.settings import settings_plan
from skill_studio.changes.plan import Plan
from skill_studio.changes.switches.levels import LEVEL_STATES
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import ON
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import JsonFile
from skill_studio.sources.settings import Settings

_OVERRIDE_CAUSES = (Cause.OVERRIDDEN, Cause.OVERRIDE_IGNORED)

Levels = Mapping[str, str]
"""By skill id, one of the rule set's `levels`."""


def what_if(
    catalog: Catalog, levels: Levels, budget: int | None = None, scope: Tier = Tier.PROJECT
) -> Catalog:
    """The catalog as it would be.

    A level that the agent cannot set raises; `unmet` names what has no effect.
    """
    return Catalog.of(catalog.rules, survey_with(catalog, levels, budget, scope), catalog.reader)


def survey_with(catalog: Catalog, levels: Levels, budget: int | None, scope: Tier) -> Survey:
    return _Draft(catalog, levels, budget, scope).survey


def edits_for(
    catalog: Catalog, levels: Levels, budget: int | None, scope: Tier
) -> list[SettingEdit]:
    return _Draft(catalog, levels, budget, scope).edits


def what_if_plan(
    catalog: Catalog, levels: Levels, budget: int | None = None, scope: Tier = Tier.PROJECT
) -> Plan:
    draft = _Draft(catalog, levels, budget, scope)
    after = Catalog.of(catalog.rules, draft.survey, catalog.reader)
    parts = []
    if levels:
        parts.append(f"switch {plural(len(levels), 'skill')}")
    if after.listing.budget != catalog.listing.budget:
        parts.append("raise the budget")
    title = (" and ".join(parts) or "leave the listing as it is").capitalize()
    plan = settings_plan(title, draft.edits, catalog.survey.settings)
    return replace(plan, warnings=tuple(unmet(after, levels, budget)))


def unmet(after: Catalog, levels: Levels, budget: int | None = None) -> list[str]:
    """A sentence for each wish that the result of `what_if` does not show."""
    said = []
    for skill_id, level in levels.items():
        skill = after.by_id[skill_id]
        if not _is_unmoved(skill, level):
            continue
        reasons = [reason.text for reason in skill.reasons if reason.cause in _OVERRIDE_CAUSES]
        why = " ".join(reasons) or "A stronger setting decides."
        said.append(f"{skill.name} would stay {skill.state}. {why}")
    if budget and (after.listing.budget or budget) < budget:
        said.append(f"The budget would stay at {after.listing.budget:,}. {budget_obstacle(after)}")
    return said


def _is_unmoved(skill: Skill, level: str) -> bool:
    if level == ON:
        return skill.has_cause(Cause.OVERRIDDEN)
    return skill.state.is_listed and skill.state is not LEVEL_STATES.get(level)


def budget_obstacle(catalog: Catalog) -> str:
    if catalog.world.budget:
        return "--budget fixes the budget, whatever the settings say."
    return f"No setting of {catalog.rules.title} raises the budget that far here."


class _Draft:
    """A private copy of the settings. Each edit is made at once, as the next may build on it."""

    def __init__(self, catalog: Catalog, levels: Levels, budget: int | None, scope: Tier) -> None:
        rules = catalog.rules
        self._files = list(catalog.survey.settings.files)
        self._copied = set[Path]()
        self.edits: list[SettingEdit] = []
        self.survey: Survey = catalog.survey
        by_level: dict[str, list[Skill]] = defaultdict(list)
        for skill_id, level in levels.items():
            if level not in rules.levels:
                offered = f"only {', '.join(rules.levels)}" if rules.levels else "no such setting"
                raise StudioError(
                    f'{rules.title} cannot set a skill to "{level}": it has {offered}.'
                )
            if skill_id not in catalog.by_id:
                raise StudioError(f"{skill_id} is no longer there.")
            by_level[level].append(catalog.by_id[skill_id])
        for level, skills in by_level.items():
            self._make(rules.skill_edits(self.survey, skills, level, scope))
        if budget and rules.switches and rules.switches.budget:
            self._make(rules.switches.budget.for_size(self.survey, budget, scope))

    def _make(self, edits: list[SettingEdit]) -> None:
        self.edits += edits
        for path, keys, value in edits:
            table = self._table(path, keys[:-1])
            if value is None:
                table.pop(keys[-1], None)
            else:
                table[keys[-1]] = deepcopy(value)

    def _table(self, path: Path, keys: tuple[str, ...]) -> dict[str, Any]:
        at = next(
            (at for at, file in enumerate(self._files) if file.path == path), len(self._files)
        )
        if path not in self._copied:
            file = self._files[at] if at < len(self._files) else JsonFile(path, {})
            if file.error:
                raise StudioError(f"{self.survey.world.pretty(path)} {file.error}. Mend it first.")
            self._files[at : at + 1] = [file._replace(data=deepcopy(file.data), exists=True)]
            self._copied.add(path)
            self.survey = replace(self.survey, settings=Settings(tuple(self._files)))
        table = self._files[at].data
        for key in keys:
            if not isinstance(table.get(key), dict):
                table[key] = {}
            table = table[key]
        return table
