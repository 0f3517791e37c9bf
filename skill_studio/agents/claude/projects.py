"""The folders that Claude Code has been started in."""

from pathlib import Path
from typing import TYPE_CHECKING

from skill_studio.agents.claude.places import logs_folder, state_file
from skill_studio.sources.json_files import as_dict, read_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

if TYPE_CHECKING:
    from skill_studio.sources.logs.index import LogIndex


def log_index(world: World) -> "LogIndex":
    from skill_studio.sources.logs.index import LogIndex

    return LogIndex(logs_folder(world))


def known_projects(world: World) -> list[Path]:
    """Those with a log come first, the latest first."""
    from skill_studio.sources.logs.index import starting_folders

    recorded = as_dict(read_json(state_file(world), Reader()).data.get("projects"))
    return [Path(text) for text in (*starting_folders(logs_folder(world)), *recorded)]
