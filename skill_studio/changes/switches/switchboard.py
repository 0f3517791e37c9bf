"""Which skills and plugins are on now, with what budget, and how that compares with a saved set."""

from typing import NamedTuple

from skill_studio.core.skill import Skill, State
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.levels import has_own_switch, level_in_settings
from skill_studio.engine.ruleset import OFF, ON
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.sets import SkillSet


class SetEntry(NamedTuple):
    """One line of a set, and what it is about here."""

    name: str
    subject: Skill | Plugin
    level: str
    level_now: str

    @property
    def is_met(self) -> bool:
        return self.level == self.level_now


class Switchboard:
    """All that can be switched here, each at the level that the settings hold it at."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.plugins = {
            plugin.id: plugin for plugin in catalog.survey.plugins if not plugin.needs_installing
        }
        switches = catalog.rules.switches
        self.budget_fraction: float | None = None
        """`None` for an agent that has no such setting."""
        if switches and switches.budget:
            self.budget_fraction = switches.budget.fraction(catalog.survey)
        self.skills: dict[str, Skill] = {}
        for skill in catalog.skills:
            if has_own_switch(catalog, skill):
                holder = self.skills.setdefault(skill.name, skill)
                if skill.state.distance < holder.state.distance:
                    self.skills[skill.name] = skill

    def plugin_levels(self) -> dict[str, str]:
        return {key: _plugin_level(plugin) for key, plugin in sorted(self.plugins.items())}

    def skill_levels(self) -> dict[str, str]:
        return {name: self._level(self.skills[name]) for name in sorted(self.skills)}

    def entries(self, saved: SkillSet) -> list[SetEntry]:
        found = []
        for name, level in saved.plugins.items():
            if plugin := self._plugin(name):
                found.append(SetEntry(name, plugin, level, _plugin_level(plugin)))
        for name, level in saved.skills.items():
            if skill := self.skills.get(self.catalog.spelt(name)):
                found.append(SetEntry(name, skill, level, self._level(skill)))
        return found

    def missing(self, saved: SkillSet) -> list[str]:
        plugins = [name for name in saved.plugins if not self._plugin(name)]
        return plugins + [name for name in saved.skills if not self.catalog.named(name)]

    def is_in_use(self, saved: SkillSet) -> bool:
        agreements = [entry.is_met for entry in self.entries(saved)]
        if saved.budget_fraction and self.budget_fraction:
            agreements.append(saved.budget_fraction == self.budget_fraction)
        return bool(agreements) and all(agreements)

    def _plugin(self, name: str) -> Plugin | None:
        namesakes = (each for each in self.plugins.values() if name in each.short_names)
        return self.plugins.get(name) or next(namesakes, None)

    def _level(self, skill: Skill) -> str:
        return level_in_settings(self.catalog, skill)


def _plugin_level(plugin: Plugin) -> str:
    return OFF if plugin.state is State.OFF else ON
