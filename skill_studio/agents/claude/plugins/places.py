"""Where plugins can come from. It tells whether there are any without loading the rest."""

import os
from pathlib import Path

from skill_studio.agents.claude.finder import SkillFinder
from skill_studio.agents.claude.places import SKILLS_FOLDER, config_dir
from skill_studio.agents.claude.settings import own_folders, own_variable
from skill_studio.core.skill import SKILL_FILE, Root, Skill, Tier
from skill_studio.sources.json_files import read_plain_json
from skill_studio.sources.plugins import MANIFEST
from skill_studio.sources.reader import Reader
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

INLINE = "inline"
SKILLS_DIR = "skills-dir"
SYNCED = "synced"
RECORDS_FILE = "installed_plugins.json"
KNOWN_FILE = "known_marketplaces.json"


def plugins_dir(world: World, settings: Settings) -> Path:
    moved = own_variable("CLAUDE_CODE_PLUGIN_CACHE_DIR", world, settings)
    return world.path(moved) if moved else config_dir(world) / "plugins"


def given_folders(world: World, settings: Settings) -> list[Path]:
    """The folders of plugins that a flag or a variable names."""
    of_variable = own_folders("CLAUDE_CODE_PLUGIN_DIRS", world, settings)
    return list(dict.fromkeys([*world.plugin_dirs, *of_variable]))


def folders_among_skills(finder: SkillFinder, skills: list[Skill]) -> dict[Path, Root]:
    """The folders of `skills` that are plugins too, each with the root that it lies in."""
    roots = {Tier.USER: config_dir(finder.world) / "skills"}
    nearest = finder.world.cwd / SKILLS_FOLDER
    if nearest not in roots.values():
        roots[Tier.PROJECT] = nearest
    return {
        path / name: Root(tier, path)
        for tier, path in roots.items()
        for name in _names_with_manifest(str(path), skills, finder.reader)
    }


def is_any_configured(finder: SkillFinder) -> bool:
    """Whether a flag, a setting or a record of the client's may lead to a plugin, or is broken.

    It notes the places that it looks at, so that a first plugin is noticed.
    """
    world, settings, reader = finder.world, finder.settings, finder.reader
    folder = plugins_dir(world, settings)
    records = read_plain_json(folder / RECORDS_FILE, reader)
    known = read_plain_json(folder / KNOWN_FILE, reader)
    reader.files.add(folder / SYNCED)
    return bool(
        records.exists
        or known.error
        or settings.table("enabledPlugins")
        or given_folders(world, settings)
        or finder.inputs.opened_plugins
        or os.path.lexists(folder / SYNCED)
    )


def _names_with_manifest(root: str, skills: list[Skill], reader: Reader) -> list[str]:
    """The names of a root's folders that have a manifest. Paths would be slow for thousands."""
    start = root + os.sep
    holder = MANIFEST.parent.name
    names: dict[str, None] = {}
    for skill in skills:
        if skill.path is None or not skill.id.startswith(start):
            continue
        name, _, below = skill.id.removeprefix(start).partition(os.sep)
        if below != SKILL_FILE or not reader.lacks_beside(skill.path, skill.real_path, holder):
            names[name] = None
    return [name for name in names if os.path.exists(f"{start}{name}{os.sep}{MANIFEST}")]
