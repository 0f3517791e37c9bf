"""What a scanner has at hand once the settings are read."""

from pathlib import Path
from typing import NamedTuple

from skill_studio.sources.reader import Reader
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import MANAGED_DIR_VARIABLE, World


class Setup(NamedTuple):
    world: World
    settings: Settings
    reader: Reader


def managed_folder(world: World, *, linux: str, macos: str, windows: str) -> Path:
    """Where an administrator puts the agent's files, unless the user names another folder."""
    chosen = world.managed_dir or world.env_path(MANAGED_DIR_VARIABLE)
    if chosen:
        return chosen
    if world.platform == "win32":
        return Path(world.env.get("PROGRAMDATA", "C:\\ProgramData"), windows)
    return Path(macos if world.platform == "darwin" else linux)
