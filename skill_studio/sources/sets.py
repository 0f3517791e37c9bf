"""Saved sets: where their files are, and what one holds."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import brief, short_name_list
from skill_studio.core.skill import Tier
from skill_studio.sources.preferences import read_versioned_toml
from skill_studio.sources.repository import project_folders, repository_root
from skill_studio.sources.world import World

FIRST_VERSION = 1
BUDGET_VERSION = 2
"""The first that may have a budget. A release that knows only the first refuses any new key."""
BUDGET_KEY = "budget_fraction"
SUFFIX = ".toml"
LEVELS = ("on", "name-only", "user-invocable-only", "off")
_PROJECT_FOLDER = ".skill-studio/sets"
_PLUGIN_LEVELS = ("on", "off")
_KEYS = ("version", BUDGET_KEY, "plugins", "skills")


class SkillSet(NamedTuple):
    path: Path
    plugins: Mapping[str, str]
    """`on` or `off`, by `NAME@MARKETPLACE` or by name alone."""
    skills: Mapping[str, str]
    """A level, by name."""
    budget_fraction: float | None = None
    """The listing's share of the context window. `None` leaves the budget as it is."""

    @property
    def name(self) -> str:
        return self.path.stem


def set_folders(world: World) -> list[Path]:
    """The folders of sets: the project's, nearest first, and then the user's."""
    in_project = [folder / _PROJECT_FOLDER for folder in _project(world)]
    return [*in_project, set_home(world, Tier.USER)]


def set_home(world: World, tier: Tier) -> Path:
    if tier is Tier.USER:
        return world.config_dir / "sets"
    return _project(world)[-1] / _PROJECT_FOLDER


def _project(world: World) -> list[Path]:
    """The project's folders. Outside a repository, its parents are no part of it."""
    folders = project_folders(world)
    if repository_root(world.cwd) in folders:
        return folders
    return [world.cwd]


def set_files(world: World) -> list[Path]:
    """Every set's file. Of two with one name, the first is the one that the name means."""
    files = []
    for folder in set_folders(world):
        with suppress(OSError):
            files += sorted(path for path in folder.iterdir() if path.suffix == SUFFIX)
    return files


def is_path(name: str) -> bool:
    return "/" in name or os.sep in name or name.endswith(SUFFIX)


def find_set(world: World, name: str) -> Path:
    """A set's file, given its name or its path."""
    if is_path(name):
        if not os.path.isfile(world.path(name)):
            raise StudioError(f"{name} is not a file.")
        return world.path(name)
    files = set_files(world)
    if found := next((path for path in files if path.stem == name), None):
        return found
    saved = short_name_list(list(dict.fromkeys(path.stem for path in files)))
    advice = f"Saved: {saved}." if saved else "None is saved yet."
    raise StudioError(f'No set is named "{name}". {advice}')


def read_set(path: Path) -> SkillSet:
    table = read_versioned_toml(path, newest=BUDGET_VERSION)
    if type(table.get("version")) is not int:
        raise StudioError(f"{path.name} is not a set: it lacks version = {FIRST_VERSION}.")
    if unknown := [key for key in table if key not in _KEYS]:
        known = short_name_list(_KEYS)
        raise StudioError(
            f"{path.name} has {short_name_list(unknown)}, and a set has only {known}."
        )
    plugins = _levels(path, table, "plugins", _PLUGIN_LEVELS)
    return SkillSet(path, plugins, _levels(path, table, "skills", LEVELS), _fraction(path, table))


def _fraction(path: Path, table: dict[str, Any]) -> float | None:
    """The set's budget. The agent ignores a whole settings file for one outside this range."""
    fraction: float | None = table.get(BUDGET_KEY)
    if fraction is None or (type(fraction) in (int, float) and 0 < fraction <= 1):
        return fraction
    raise StudioError(f"In {path.name}, {BUDGET_KEY} must be a number above 0, up to 1.")


def _levels(path: Path, table: dict[str, Any], key: str, levels: tuple[str, ...]) -> dict[str, str]:
    entries = table.get(key, {})
    if not isinstance(entries, dict):
        raise StudioError(f"In {path.name}, {key} must be a table, under the line [{key}].")
    for name, level in entries.items():
        if isinstance(level, dict):
            raise StudioError(f"In {path.name}, {brief(name)}… has a dot, so it needs quotes.")
        if name == BUDGET_KEY and level not in levels:
            raise StudioError(f"In {path.name}, {name} must stand above the line [{key}].")
        if level not in levels:
            choices = ", ".join(f'"{each}"' for each in levels)
            raise StudioError(f"In {path.name}, {brief(name)} must be one of {choices}.")
    return entries
