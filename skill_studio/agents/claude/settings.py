"""Claude Code's settings files, and the values that make it reject one."""

from collections.abc import Callable
from pathlib import Path

from skill_studio.agents.claude.places import config_dir, managed_dir
from skill_studio.sources.folders import list_folder
from skill_studio.sources.json_files import JsonFile, as_dict, as_number, as_text, read_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import repository_root
from skill_studio.sources.settings import Setting, Settings
from skill_studio.sources.world import World

OVERRIDES = ("on", "name-only", "user-invocable-only", "off")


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
    "disableSkillShellExecution": ("true or false", lambda value: isinstance(value, bool)),
    "skillListingBudgetFraction": (
        "a number above 0, up to 1",
        lambda value: 0 < (as_number(value) or 0) <= 1,
    ),
    "skillListingMaxDescChars": ("a whole number above 0", _is_count),
}


def read_settings(world: World, reader: Reader) -> Settings:
    # The shared project file is read only in the working folder; the local one at the repository's root too.
    paths = [
        config_dir(world) / "settings.json",
        world.cwd / ".claude/settings.json",
        (repository_root(world.cwd) or world.cwd) / ".claude/settings.local.json",
        world.cwd / ".claude/settings.local.json",
    ]
    drop_ins = managed_dir(world) / "managed-settings.d"
    reader.trees.add(drop_ins)
    managed = [managed_dir(world) / "managed-settings.json"]
    managed += [Path(entry.path) for entry in list_folder(drop_ins) if entry.name.endswith(".json")]
    return Settings(
        (
            *(_whole_or_nothing(read_json(path, reader)) for path in dict.fromkeys(paths)),
            *(_valid_part(read_json(path, reader)) for path in managed),
        )
    )


def _invalid_keys(file: JsonFile) -> list[str]:
    return [
        key
        for key, (_, is_valid) in _SCHEMA.items()
        if key in file.data and not is_valid(file.data[key])
    ]


def _whole_or_nothing(file: JsonFile) -> JsonFile:
    for key in _invalid_keys(file):
        return file._replace(
            data={}, error=f"has a value for {key} that is not {_SCHEMA[key][0]}", key=key
        )
    return file


def _valid_part(file: JsonFile) -> JsonFile:
    invalid = _invalid_keys(file)
    return file._replace(
        data={key: value for key, value in file.data.items() if key not in invalid}
    )


def variable(name: str, world: World, settings: Settings) -> str:
    """The `env` block of the settings outranks the environment."""
    value = settings.value("env", name)
    return str(value) if isinstance(value, int) else as_text(value) or world.env.get(name, "")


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
        count, last_used = (
            as_number(as_dict(record).get(key)) or 0 for key in ("usageCount", "lastUsedAt")
        )
        weeks = max((now - last_used / 1000) / (7 * 86_400), -100)
        scores[name] = count * max(0.1, 0.5**weeks)
    return scores
