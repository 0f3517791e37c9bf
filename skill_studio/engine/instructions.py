"""The files of standing instructions, such as CLAUDE.md, that a line could be added to."""

import os
from pathlib import Path

from skill_studio.core.skill import Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.repository import project_folders


def instruction_files(catalog: Catalog) -> dict[Tier, Path]:
    """The project's file and the user's, where we know of them. They need not exist."""
    world, about = catalog.world, catalog.rules.about
    files = {}
    if folders := project_folders(world):
        names = about.instruction_names or (about.instructions_file,)
        candidates = [folder / name for name in names for folder in folders]
        # A new file could hide the one that the agent falls back on.
        files[Tier.PROJECT] = _first_there([*candidates, world.cwd / about.instructions_file])
    if catalog.rules.user_instructions:
        files[Tier.USER] = _first_there(catalog.rules.user_instructions(world))
    return files


def _first_there(paths: list[Path]) -> Path:
    return next(filter(os.path.isfile, paths), paths[-1])
