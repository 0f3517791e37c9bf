"""Claude Code's settings files, and the values that make it reject one."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from skill_studio.agents.claude.places import config_dir, managed_dir, state_file
from skill_studio.core.cause import Cause, Reason
from skill_studio.sources.folders import list_folder
from skill_studio.sources.json_files import (
    JsonFile,
    as_dict,
    as_number,
    as_text,
    parse_object,
    read_json,
)
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import repository_root
from skill_studio.sources.settings import Setting, Settings
from skill_studio.sources.world import World

OVERRIDES = ("on", "name-only", "user-invocable-only", "off")
_TRUE_WORDS = ("1", "true", "yes", "on")
_WEEK_SECONDS = 7 * 86_400


def _table_of(is_valid: Callable[[object], bool]) -> Callable[[object], bool]:
    return lambda value: isinstance(value, dict) and all(map(is_valid, value.values()))


def _has_rule_lists(value: object) -> bool:
    keys = ("allow", "deny", "ask", "additionalDirectories")
    return isinstance(value, dict) and all(isinstance(value.get(key, []), list) for key in keys)


def _is_count(value: object) -> bool:
    number = as_number(value)
    return number is not None and number > 0 and number.is_integer()


_SCHEMA: dict[str, tuple[str, Callable[[object], bool]]] = {
    "model": ("a string", lambda value: isinstance(value, str)),
    "env": ("an object", lambda value: isinstance(value, dict)),
    "permissions": ("an object of lists", _has_rule_lists),
    "skillOverrides": (
        f"an object of {', '.join(OVERRIDES)}",
        _table_of(lambda level: level in OVERRIDES),
    ),
    "enabledPlugins": (
        "an object of true or false",
        _table_of(lambda switch: isinstance(switch, bool | list)),
    ),
    "disableBundledSkills": ("true or false", lambda value: isinstance(value, bool)),
    "disableWorkflows": ("true or false", lambda value: isinstance(value, bool)),
    "disableSkillShellExecution": ("true or false", lambda value: isinstance(value, bool)),
    "skillListingBudgetFraction": (
        "a number above 0, up to 1",
        lambda value: 0 < (as_number(value) or 0) <= 1,
    ),
    "skillListingMaxDescChars": ("a whole number above 0", _is_count),
}


def read_settings(world: World, reader: Reader) -> Settings:
    files = [read_json(path, reader) for path in dict.fromkeys(_own_paths(world))]
    files += _from_flags(world, reader)
    drop_ins = managed_dir(world) / "managed-settings.d"
    reader.trees.add(drop_ins)
    managed = [managed_dir(world) / "managed-settings.json"]
    managed += [Path(entry.path) for entry in list_folder(drop_ins) if entry.name.endswith(".json")]
    layers = [_whole_or_nothing(file) for file in files]
    layers += [_valid_part(read_json(path, reader)) for path in managed]
    settings = Settings(tuple(layers), read_json(state_file(world), reader))
    if is_trusted(world, settings):
        return settings
    return Settings(tuple(_before_trust(file, world) for file in layers), settings.state)


def is_trusted(world: World, settings: Settings) -> bool:
    """The user has answered yes to the agent's question about this project."""
    projects = as_dict(settings.state.data.get("projects")) if settings.state else {}
    folder = world.as_recorded(repository_root(world.cwd) or world.cwd)
    records = (as_dict(projects.get(key)) for key in (str(folder), folder.as_posix()))
    return any(record.get("hasTrustDialogAccepted") is True for record in records)


def _before_trust(file: JsonFile, world: World) -> JsonFile:
    """The project's shared file, which anyone may have written, allows nothing yet."""
    is_users = file.path.parent == config_dir(world)
    permissions = as_dict(file.data.get("permissions"))
    if file.path != world.cwd / ".claude/settings.json" or is_users or "allow" not in permissions:
        return file
    return file._replace(data={**file.data, "permissions": {**permissions, "allow": []}})


def _own_paths(world: World) -> Iterator[Path]:
    if "user" in world.setting_sources:
        yield config_dir(world) / "settings.json"
    if "project" in world.setting_sources:
        yield world.cwd / ".claude/settings.json"
    if "local" in world.setting_sources:
        # Unlike the shared file, the local one is read at the repository's root too.
        yield (repository_root(world.cwd) or world.cwd) / ".claude/settings.local.json"
        yield world.cwd / ".claude/settings.local.json"


def _from_flags(world: World, reader: Reader) -> Iterator[JsonFile]:
    """Settings that no file holds have the flag's name for a path, which is never absolute."""
    if isinstance(world.settings, Path):
        yield read_json(world.settings, reader)
    elif world.settings:
        data, error, _ = parse_object(os.fsencode(world.settings))
        yield JsonFile(Path("--settings"), data, error=error)
    if world.disallowed_tools:
        data = {"permissions": {"deny": list(world.disallowed_tools)}}
        yield JsonFile(Path("--disallowedTools"), data)


def _invalid_keys(file: JsonFile) -> Iterator[str]:
    for key, (_, is_valid) in _SCHEMA.items():
        if key in file.data and not is_valid(file.data[key]):
            yield key


def _whole_or_nothing(file: JsonFile) -> JsonFile:
    for key in _invalid_keys(file):
        error = f"has a value for {key} that is not {_SCHEMA[key][0]}"
        return file._replace(data={}, error=error, key=key)
    return file


def _valid_part(file: JsonFile) -> JsonFile:
    invalid = set(_invalid_keys(file))
    data = {key: value for key, value in file.data.items() if key not in invalid}
    return file._replace(data=data)


def variable(name: str, world: World, settings: Settings) -> str:
    """An `env` block outranks the environment, even with an empty value."""
    setting = _in_env_block(name, settings)
    if setting is None:
        return world.env.get(name, "")
    if isinstance(setting.value, int):
        return str(setting.value).lower()
    return as_text(setting.value)


def own_variable(name: str, world: World, settings: Settings) -> str:
    """For a variable that a project's settings may not set."""
    folders = (world.cwd, repository_root(world.cwd) or world.cwd)
    of_project = {folder / ".claude" for folder in folders} - {config_dir(world)}
    files = tuple(file for file in settings.files if file.path.parent not in of_project)
    return variable(name, world, Settings(files, settings.state))


def is_on(name: str, world: World, settings: Settings) -> bool:
    return variable(name, world, settings).strip().lower() in _TRUE_WORDS


def switch(name: str, world: World, settings: Settings) -> Reason | None:
    """For a variable that switches skills off."""
    if not is_on(name, world, settings):
        return None
    setting = _in_env_block(name, settings)
    path = setting.path if setting else None
    return Reason(Cause.START_FLAG, f"The variable {name} switches it off.", path, name)


def _in_env_block(name: str, settings: Settings) -> Setting | None:
    setting = settings.get("env", name)
    if setting is None and settings.state:
        return Settings((settings.state,)).get("env", name)
    return setting


def plugins_dir(world: World, settings: Settings) -> Path:
    moved = own_variable("CLAUDE_CODE_PLUGIN_CACHE_DIR", world, settings)
    return world.path(moved) if moved else config_dir(world) / "plugins"


def plugin_only_policy(world: World, settings: Settings) -> Setting | None:
    for setting in settings.each("strictPluginOnlyCustomization"):
        locks_skills = setting.value is True or (
            isinstance(setting.value, list) and "skills" in setting.value
        )
        if locks_skills and setting.path.is_relative_to(managed_dir(world)):
            return setting
    return None


def usage_scores(state: JsonFile, now: float) -> dict[str, float]:
    """A use counts half after a week, and never less than a tenth."""
    scores = {}
    for name, record in as_dict(state.data.get("skillUsage")).items():
        count = as_number(as_dict(record).get("usageCount")) or 0
        last_used = as_number(as_dict(record).get("lastUsedAt")) or 0
        # A clock far in the future must not overflow the power.
        weeks = max((now - last_used / 1000) / _WEEK_SECONDS, -100)
        scores[name] = count * max(0.1, 0.5**weeks)
    return scores
