"""`[[skills.config]]` and the plugins' tables: what they switch, and how to edit them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_studio.agents.codex import config
from skill_studio.agents.shared.switches import list_edit, value_in
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.ruleset import OFF, ON, Switches
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import as_dict, as_list, as_text
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import real
from skill_studio.sources.world import World

KEYS = ("skills", "config")


class _Selector(NamedTuple):
    key: str
    value: str


class SkillsConfig:
    """The entries of `[[skills.config]]`. The last entry that matches a skill decides."""

    def __init__(self, world: World, entries: list[object]) -> None:
        self._last: dict[_Selector | None, tuple[int, bool]] = {}
        for at, entry in enumerate(entries):
            self._last[_selector(world, entry)] = (at, as_dict(entry).get("enabled") is not False)

    @classmethod
    def of(cls, survey: Survey) -> "SkillsConfig":
        """The entries of the user's file, which is the only one that counts."""
        by_file = {path: value for value, path in survey.settings.each(*KEYS)}
        return cls(survey.world, as_list(by_file.get(config.user_file(survey.world))))

    def enables(self, skill: Skill) -> bool:
        selectors = (_Selector("name", skill.name), _Selector("path", skill.real_path))
        _, is_enabled = max(self._last.get(selector, (-1, True)) for selector in selectors)
        return is_enabled


def _switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    """The edits that switch skills. Only the user's file has the setting, so entries name paths."""
    world = survey.world
    file = config.user_file(world)
    is_on = level == ON
    before = as_list(value_in(survey.settings, file, *KEYS))
    for skill in skills:
        if not skill.real_path:
            raise StudioError(f"Codex switches a skill by its file, and {skill.name} has none.")

    def unmet(entries: list[object]) -> list[_Selector]:
        rules = SkillsConfig(world, entries)
        selectors = (_selector_for(skill) for skill in skills if rules.enables(skill) != is_on)
        return list(dict.fromkeys(selectors))

    changing = set(unmet(before))
    if not changing:
        return []
    after = [entry for entry in before if _selector(world, entry) not in changing]
    after += [{key: value, "enabled": is_on} for key, value in unmet(after)]
    return [list_edit(file, KEYS, after)]


def _switch_plugin(survey: Survey, plugin: Plugin, is_on: bool, scope: Tier) -> list[SettingEdit]:
    """The edit that switches a plugin.

    An untrusted project's file is not read, so there the user's takes the switch.
    """
    file = config.project_file(survey.world.cwd)
    if scope is Tier.USER or all(each.path != file for each in survey.settings.files):
        file = config.user_file(survey.world)
    keys = ("plugins", plugin.id, "enabled")
    if value_in(survey.settings, file, *keys) is is_on:
        return []
    return [SettingEdit(file, keys, is_on)]


def _selector_for(skill: Skill) -> _Selector:
    """A new entry's selector: the path, but a plugin's name, as its path changes by version."""
    if skill.tier is Tier.PLUGIN:
        return _Selector("name", skill.name)
    return _Selector("path", skill.real_path)


def _selector(world: World, entry: object) -> _Selector | None:
    """What an entry names a skill by; `None` unless it has exactly one of `path` and `name`."""
    path = as_text(as_dict(entry).get("path"))
    name = as_text(as_dict(entry).get("name")).strip()
    if bool(path) == bool(name):
        return None
    if name:
        return _Selector("name", name)
    beside_the_file = replace(world, cwd=config.own_folder(world))
    return _Selector("path", real(beside_the_file.path(path)))


SWITCHES = Switches((ON, OFF), _switch, _switch_plugin, reaches_plugin_skills=True)
