"""Copilot's files: its own records, the user's settings, and a trusted project's plugins."""

from pathlib import Path

from skill_studio.sources.json_files import JsonFile, as_texts, read_json
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.repository import repository_root
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

MOVED_BY = ("COPILOT_HOME", ".copilot")
DISABLED = "disabledSkills"
IGNORED = "ignoredSkillsLocations"
ENABLED_PLUGINS = "enabledPlugins"
INSTALLED = "installedPlugins"
MARKETPLACES = "extraKnownMarketplaces"
_LOCAL_FILE = ".github/copilot/settings.local.json"
_PROJECT_FILES = (".claude/settings.json", ".github/copilot/settings.json", _LOCAL_FILE)


def own_folder(world: World) -> Path:
    variable, usual = MOVED_BY
    return world.env_path(variable) or world.home / usual


def records_file(world: World) -> Path:
    return own_folder(world) / "config.json"


def user_file(world: World) -> Path:
    return own_folder(world) / "settings.json"


def local_file(world: World) -> Path:
    return _project_root(world) / _LOCAL_FILE


def read_config(world: World, reader: Reader) -> Settings:
    records = read_json(records_file(world), reader, comments=True)
    files = [_only(records, INSTALLED), read_json(user_file(world), reader, comments=True)]
    written = as_texts(records.data.get("trustedFolders"))
    trusted = [real(world.as_recorded(world.path(text))) for text in written]
    here = Path(real(world.as_recorded(world.cwd)))
    if any(map(here.is_relative_to, trusted)):
        for name in _PROJECT_FILES:
            file = read_json(_project_root(world) / name, reader, comments=True)
            files.append(_only(file, ENABLED_PLUGINS, MARKETPLACES))
    return Settings(tuple(files))


def _project_root(world: World) -> Path:
    return repository_root(world.cwd) or world.cwd


def _only(file: JsonFile, *keys: str) -> JsonFile:
    return file._replace(data={key: file.data[key] for key in keys if key in file.data})
