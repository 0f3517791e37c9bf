"""The edits to Claude Code's settings that switch a skill or a plugin, or raise the budget."""

import math
from pathlib import Path

from skill_studio.agents.claude.places import config_dir
from skill_studio.agents.ruleset import Model, SettingEdit
from skill_studio.agents.survey import Survey
from skill_studio.core.skill import Skill, Tier


def switch(survey: Survey, skill: Skill, level: str, scope: Tier) -> list[SettingEdit]:
    return [SettingEdit(_settings_file(survey, scope), ("skillOverrides", skill.name), level)]


def plugin_switch(survey: Survey, skill: Skill, is_on: bool, scope: Tier) -> list[SettingEdit]:
    return [SettingEdit(_settings_file(survey, scope), ("enabledPlugins", skill.root.plugin_id), is_on)]


def budget_setting(survey: Survey, model: Model, budget: int, scope: Tier) -> list[SettingEdit]:
    fraction = math.ceil(1_000 * budget / (model.window * model.characters_per_token)) / 1_000
    return [SettingEdit(_settings_file(survey, scope), ("skillListingBudgetFraction",), fraction)]


def _settings_file(survey: Survey, scope: Tier) -> Path:
    world = survey.world
    return config_dir(world) / "settings.json" if scope is Tier.USER else world.cwd / ".claude/settings.local.json"
