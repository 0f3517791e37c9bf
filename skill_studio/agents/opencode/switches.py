"""The edits to `permission.skill` that switch a skill."""

from collections.abc import Sequence
from pathlib import Path

from skill_studio.agents.opencode import config
from skill_studio.agents.opencode.permissions import (
    PERMISSION,
    SKILL,
    OpenCodePermissions,
    table_of,
)
from skill_studio.agents.shared.setting_edits import value_in
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.ruleset import OFF, ON, Switches
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import JsonFile
from skill_studio.sources.settings import Settings


def _switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    """The edits that switch skills.

    They drop each skill's own rule if that is enough, and otherwise put one last.
    """
    is_denied = level == OFF
    names = dict.fromkeys(skill.name for skill in skills)

    def unmet(rules: OpenCodePermissions) -> list[str]:
        return [name for name in names if rules.denies(name) != is_denied]

    current = OpenCodePermissions(survey.settings)
    changing = dict.fromkeys(unmet(current))
    if not changing:
        return []
    for rule in filter(None, map(current.deciding, changing)):
        if rule.is_tool_switch and not is_denied:
            place = survey.world.pretty(rule.path)
            raise StudioError(f"tools.skill is false, for every skill. Change it in {place}.")

    path = _settings_file(survey, scope)
    before = value_in(survey.settings, path, PERMISSION)
    own = table_of(before).get(SKILL)

    def rules_with(table: dict[str, object]) -> OpenCodePermissions:
        return _permissions_with(survey.settings, path, table_of(before) | {SKILL: table or None})

    others = {key: action for key, action in table_of(own).items() if key not in changing}
    added = dict.fromkeys(unmet(rules_with(others)), "deny" if is_denied else "allow")
    table = others | added
    after = rules_with(table)
    if in_vain := unmet(after):
        raise StudioError(_outranked(survey, path, in_vain[0], after))

    if isinstance(before, str):
        return [SettingEdit(path, (PERMISSION,), table_of(before) | {SKILL: table})]
    if not others or isinstance(own, str):
        return [SettingEdit(path, (PERMISSION, SKILL), table or None)]
    # Removing the old rules first puts the new ones at the end.
    values = [*changing.items(), *added.items()]
    return [SettingEdit(path, (PERMISSION, SKILL, name), value) for name, value in values]


def _settings_file(survey: Survey, scope: Tier) -> Path:
    folder = survey.world.cwd
    if scope is Tier.USER:
        folder = config.own_folder(survey.world)
    existing = [file.path for file in survey.settings.files if file.exists]
    in_folder = [path for path in existing if path.parent == folder]
    return in_folder[-1] if in_folder else folder / config.FILES[0]


def _permissions_with(
    settings: Settings, path: Path, permission: dict[str, object]
) -> OpenCodePermissions:
    given = {tool: value for tool, value in permission.items() if value is not None}
    files: list[JsonFile] = []
    for file in settings.files:
        if file.path == path:
            file = file._replace(data=file.data | {PERMISSION: given})
        files.append(file)
    return OpenCodePermissions(Settings(tuple(files)))


def _outranked(survey: Survey, path: Path, name: str, rules: OpenCodePermissions) -> str:
    pretty = survey.world.pretty
    stronger = "another file"
    if rule := rules.deciding(name):
        owner = f" of the agent {rule.agent}" if rule.agent else ""
        stronger = f'the rule "{rule.pattern}"{owner} in {pretty(rule.path)}'
    return (
        f"A rule for {name} in {pretty(path)} would have no effect, because {stronger} comes later."
    )


SWITCHES = Switches((ON, OFF), _switch)
