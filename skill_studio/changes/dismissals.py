"""The problems that the user has dismissed. Only digests are stored, and so no skill's text."""

import json
import os
from collections.abc import Set
from pathlib import Path

from skill_studio.core.errors import StudioError
from skill_studio.sources.json_files import read_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

VERSION = 1


def dismissals_file(world: World) -> Path:
    return world.state_dir / "dismissed.json"


def read_dismissals(world: World) -> frozenset[str]:
    """The stored digests. Raises `StudioError` for a file that we would misread."""
    file = read_json(dismissals_file(world), Reader())
    if not file.exists:
        return frozenset()
    match file.data:
        case {"version": version, "digests": list(digests)} if version == VERSION:
            return frozenset(map(str, digests))
    fault = file.error or "has a format that this release does not know"
    raise StudioError(f"{world.pretty(file.path)} {fault}. Remove it to dismiss problems again.")


def write_dismissals(world: World, digests: Set[str]) -> None:
    """Store the digests. It is not journalled: undo is for people's skills."""
    # Imported here, because `status` only reads.
    from skill_studio.changes import disk
    from skill_studio.changes.journal.outcomes import explained

    path = dismissals_file(world)
    data = json.dumps({"version": VERSION, "digests": sorted(digests)}, indent=1).encode()
    with explained(world, "That cannot be remembered"):
        disk.make_private_folder(path.parent)
        spare = path.with_name(f".{path.name}.{os.getpid()}")
        disk.discard(spare)
        disk.replace_file(path, data, spare)
