"""The edits to Gemini CLI's settings that switch a skill or an extension."""

from collections.abc import Sequence

from skill_studio.agents.gemini import config
from skill_studio.agents.shared import disabled_lists
from skill_studio.agents.shared.verdicts import Verdict, off_if_false
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.ruleset import OFF, ON, Switches
from skill_studio.engine.survey import Survey
from skill_studio.sources.plugins import Plugin


def all_off(survey: Survey) -> Verdict | None:
    return off_if_false(survey.settings, ("skills", "enabled"), "every skill")


def _switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    files = config.own_files(survey.world)
    if level == OFF:
        return disabled_lists.disabling(survey, skills, files[scope])
    if verdict := all_off(survey):
        _, reason = verdict
        raise StudioError(f"{reason.text} Change it in {survey.world.pretty(reason.path or '')}.")
    return disabled_lists.enabling(survey, skills, list(files.values()))


def _switch_extension(
    survey: Survey, plugin: Plugin, is_on: bool, scope: Tier
) -> list[SettingEdit]:
    return config.extensions(survey.world).switch(plugin, is_on, scope)


SWITCHES = Switches((ON, OFF), _switch, _switch_extension, reaches_plugin_skills=True)
