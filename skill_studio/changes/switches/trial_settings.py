"""A copy of the settings with other levels or another budget, which writes nothing."""

from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import JsonFile
from skill_studio.sources.settings import Settings

Levels = Mapping[str, str]
"""By skill id, one of the rule set's `levels`."""


def budget_obstacle(catalog: Catalog) -> str:
    if catalog.world.budget:
        return "--budget fixes the budget, whatever the settings say."
    return f"No setting of {catalog.rules.title} raises the budget that far here."


class TrialSettings:
    """The `edits` for these levels and this budget, and the `survey` that they would give.

    Each edit is made at once in a private copy, as the next may build on it.
    """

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
