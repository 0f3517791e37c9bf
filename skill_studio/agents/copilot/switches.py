"""The edits to Copilot's settings that switch a skill or a plugin."""

from collections.abc import Sequence

from skill_studio.agents.copilot import config
from skill_studio.agents.copilot.plugins import is_on_for_user, row_id
from skill_studio.agents.shared.setting_edits import list_edit, value_in
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.ruleset import OFF, ON, Switches
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import as_dict, as_list, as_text
from skill_studio.sources.plugins import Plugin


def names_of(skill: Skill) -> tuple[str, str]:
    """The names by which disabledSkills matches a skill: with its plugin's prefix, and without."""
    return skill.name, skill.name.removeprefix(f"{skill.root.group}:")


def _switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    """The edits that switch skills. Only the user's file has the setting, whatever the scope."""
    file = config.user_file(survey.world)
    for skill in skills:
        if level == ON and skill.reason and skill.reason.key == config.IGNORED:
            place = survey.world.pretty(file)
            raise StudioError(f"{skill.reason.text} Take it out of {place}, or move the skill.")
    names = as_list(value_in(survey.settings, file, config.DISABLED))
    if level == OFF:
        present = set(map(as_text, names))
        chosen = dict.fromkeys(skill.name for skill in skills)
        after = names + [name for name in chosen if name not in present]
    else:
        matching = {name for skill in skills for name in names_of(skill)}
        after = [name for name in names if as_text(name) not in matching]
    return [] if after == names else [list_edit(file, (config.DISABLED,), after)]


def _switch_plugin(survey: Survey, plugin: Plugin, is_on: bool, scope: Tier) -> list[SettingEdit]:
    """The edits that switch a plugin.

    An untrusted project's file is not read, so there the user's takes the switch.
    """
    if not plugin.marketplace:
        return _row_edits(survey, plugin, is_on)
    file = config.local_file(survey.world)
    edits = []
    if scope is Tier.USER or all(each.path != file for each in survey.settings.files):
        file = config.user_file(survey.world)
        if value_in(survey.settings, file, config.ENABLED_PLUGINS) is None:
            edits = _keeping_on(survey, but=plugin)
    return [*edits, SettingEdit(file, (config.ENABLED_PLUGINS, plugin.id), is_on)]


def _keeping_on(survey: Survey, but: Plugin) -> list[SettingEdit]:
    """The edits that keep the other plugins on.

    A first entry in the user's enabledPlugins would switch off every plugin that has none.
    """
    rows = {row_id(row): as_dict(row) for row in as_list(survey.settings.value(config.INSTALLED))}
    file = config.user_file(survey.world)
    edits = []
    for plugin in survey.plugins:
        is_on = is_on_for_user(plugin, rows.get(plugin.id, {}), survey.world, survey.settings)
        if is_on and plugin.marketplace and plugin is not but:
            edits.append(SettingEdit(file, (config.ENABLED_PLUGINS, plugin.id), True))
    return edits


def _row_edits(survey: Survey, plugin: Plugin, is_on: bool) -> list[SettingEdit]:
    file = config.records_file(survey.world)
    rows = []
    for row in as_list(value_in(survey.settings, file, config.INSTALLED)):
        rows.append(row | {"enabled": is_on} if row_id(row) == plugin.id else row)
    return [SettingEdit(file, (config.INSTALLED,), rows)]


SWITCHES = Switches((ON, OFF), _switch, _switch_plugin, reaches_plugin_skills=True)
