"""Copilot's files: its own records, the user's settings, and a trusted project's plugins."""

from collections.abc import Sequence
from pathlib import Path

from skill_studio.agents.shared.folder_scanner import OwnFolder
from skill_studio.agents.shared.switches import DisabledList
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.ruleset import ON
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import JsonFile, as_texts, read_json
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.repository import project_root
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

own_folder = OwnFolder("COPILOT_HOME", ".copilot")
DISABLED = DisabledList(("disabledSkills",))
IGNORED = "ignoredSkillsLocations"
ENABLED_PLUGINS = "enabledPlugins"
INSTALLED = "installedPlugins"
MARKETPLACES = "extraKnownMarketplaces"
LOCAL_FILE = ".github/copilot/settings.local.json"
_PROJECT_FILES = (".claude/settings.json", ".github/copilot/settings.json", LOCAL_FILE)


def records_file(world: World) -> Path:
    return own_folder(world) / "config.json"


def user_file(world: World) -> Path:
    return own_folder(world) / "settings.json"


def read_config(world: World, reader: Reader) -> Settings:
    records = read_json(records_file(world), reader, comments=True)
    files = [_only(records, INSTALLED), read_json(user_file(world), reader, comments=True)]
    written = as_texts(records.data.get("trustedFolders"))
    trusted = [real(world.as_recorded(world.path(text))) for text in written]
    here = Path(real(world.as_recorded(world.cwd)))
    if any(map(here.is_relative_to, trusted)):
        for name in _PROJECT_FILES:
            file = read_json(project_root(world) / name, reader, comments=True)
            files.append(_only(file, ENABLED_PLUGINS, MARKETPLACES))
    return Settings(tuple(files))


def switch_skills(
    survey: Survey, skills: Sequence[Skill], level: str, scope: Tier
) -> list[SettingEdit]:
    """The edits that switch skills. Only the user's file has the setting, whatever the scope."""
    file = user_file(survey.world)
    for skill in skills:
        if level == ON and skill.reason and skill.reason.key == IGNORED:
            place = survey.world.pretty(file)
            raise StudioError(f"{skill.reason.text} Take it out of {place}, or move the skill.")
    return DISABLED.edits(survey, skills, level, file)


def _only(file: JsonFile, *keys: str) -> JsonFile:
    return file._replace(data={key: file.data[key] for key in keys if key in file.data})
