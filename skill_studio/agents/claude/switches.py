"""The edits to Claude Code's settings that switch a skill or a plugin, or set the budget."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from skill_studio.agents.claude.listing import DEFAULT_FRACTION, budget_of
from skill_studio.agents.claude.names import unqualified
from skill_studio.agents.claude.places import config_dir, managed_dir
from skill_studio.agents.claude.settings_schema import OVERRIDES
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.ruleset import BudgetSetting, Model, Switches
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import JsonFile, as_dict
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.settings import Setting, Settings

_OVERRIDES = "skillOverrides"
_PLUGINS = "enabledPlugins"
_FRACTION = "skillListingBudgetFraction"
ModelOf = Callable[[Survey], Model]


def switches_for(model_of: ModelOf) -> Switches:
    """The switches of a release. Releases differ in how they choose the model."""
    budget = BudgetSetting(_fraction, _fraction_setting, partial(_budget_setting, model_of))
    return Switches(OVERRIDES, _switch_all, _plugin_switch, budget)


def _switch_all(
    survey: Survey, skills: Sequence[Skill], level: str, scope: Tier
) -> list[SettingEdit]:
    edits = [edit for skill in skills for edit in _switch(survey, skill, level, scope)]
    # A table that loses its only entry must go before it gains others.
    return sorted(edits, key=lambda edit: len(edit.keys))


def _switch(survey: Survey, skill: Skill, level: str, scope: Tier) -> list[SettingEdit]:
    if skill.tier in (Tier.PLUGIN, Tier.MCP):
        source = "a plugin" if skill.tier is Tier.PLUGIN else "an MCP server"
        raise StudioError(f"{skill.name} comes from {source}, which {_OVERRIDES} does not reach.")
    # Without an entry of its own, a skill with a folder's prefix follows the bare name's.
    followed = survey.settings.value(_OVERRIDES, unqualified(skill))
    usual = followed if followed and unqualified(skill) != skill.name else "on"
    return _entry(survey, (_OVERRIDES, skill.name), level, usual, scope)


def _plugin_switch(survey: Survey, plugin: Plugin, is_on: bool, scope: Tier) -> list[SettingEdit]:
    return _entry(survey, (_PLUGINS, plugin.id), is_on, None, scope)


def _fraction(survey: Survey) -> float:
    return float(survey.settings.value(_FRACTION) or DEFAULT_FRACTION)


def _fraction_setting(survey: Survey, fraction: float, scope: Tier) -> list[SettingEdit]:
    return _entry(survey, (_FRACTION,), fraction, DEFAULT_FRACTION, scope)


def _budget_setting(
    model_of: ModelOf, survey: Survey, budget: int, scope: Tier
) -> list[SettingEdit]:
    """The edit that raises the budget to a size.

    There is none when a flag, a variable or a stronger file fixes it, or the window is too small.
    """
    if not _is_read(survey, scope):
        return []
    model = model_of(survey)
    whole = model.window * model.characters_per_token
    thousandths = math.ceil(1_000 * budget / whole)
    # The agent multiplies floats and rounds down, which can fall one short.
    if int(whole * (thousandths / 1_000)) < budget:
        thousandths += 1
    fraction = thousandths / 1_000
    weaker, own, stronger = _layers(survey, scope)
    raised = own._replace(data={**own.data, _FRACTION: fraction})
    after = replace(survey.settings, files=(*weaker.files, raised, *stronger.files))
    if own.error or fraction > 1 or not budget_of(survey, model) < budget:
        return []
    is_enough = budget_of(replace(survey, settings=after), model) >= budget
    return [SettingEdit(own.path, (_FRACTION,), fraction)] if is_enough else []


def _entry(
    survey: Survey, keys: tuple[str, ...], value: object, usual: object, scope: Tier
) -> list[SettingEdit]:
    """The edits that set a key, or a table's entry.

    The `usual` value needs none, unless a weaker file has one.
    """
    if not _is_read(survey, scope):
        path = survey.world.pretty(_settings_file(survey, scope))
        raise StudioError(f"--setting-sources leaves out {path}, so a switch there does nothing.")
    weaker, own, stronger = _layers(survey, scope)
    if own.error:
        path = survey.world.pretty(own.path)
        raise StudioError(
            f"{path} {own.error}, so the agent ignores it and it is left as it is. Mend it first."
        )
    table = as_dict(own.data.get(keys[0])) if len(keys) > 1 else own.data
    inherited = weaker.get(*keys)
    below = inherited.value if inherited else usual
    if table.get(keys[-1], below) == value:
        edits = []
    elif value == usual == below:
        edits = [SettingEdit(own.path, keys if len(table) > 1 else keys[:1], None)]
    else:
        edits = [SettingEdit(own.path, keys, value)]
    if (winner := stronger.get(*keys)) and winner.value != value:
        _refuse_if_in_vain(survey, keys, winner, has_edits=bool(edits))
    return edits


def _refuse_if_in_vain(
    survey: Survey, keys: tuple[str, ...], winner: Setting, *, has_edits: bool
) -> None:
    """Raise if a stronger file makes the switch useless.

    A user's entry that only this project overrules still counts in every other project.
    """
    said = f"{survey.world.pretty(winner.path)} has {' in '.join(reversed(keys))}"
    if winner.path.is_relative_to(managed_dir(survey.world)):
        raise StudioError(f"{said}, and managed settings override yours.")
    if winner.path == survey.world.settings or not winner.path.is_absolute():
        raise StudioError(f"{said}, and --settings overrides your files.")
    if not has_edits:
        raise StudioError(f"{said}, and overrides your user settings. Switch it at project scope.")


def _layers(survey: Survey, scope: Tier) -> tuple[Settings, JsonFile, Settings]:
    """The file of a scope, between those that it overrides and those that override it."""
    files = survey.settings.files
    at = [file.path for file in files].index(_settings_file(survey, scope))
    return Settings(files[:at]), files[at], Settings(files[at + 1 :])


def _is_read(survey: Survey, scope: Tier) -> bool:
    return ("user" if scope is Tier.USER else "local") in survey.world.setting_sources


def _settings_file(survey: Survey, scope: Tier) -> Path:
    if scope is Tier.USER:
        return config_dir(survey.world) / "settings.json"
    return survey.world.cwd / ".claude/settings.local.json"
