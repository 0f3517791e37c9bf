"""Install records, written by the same plan as their skills."""

from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.install.fetching import Candidate
from skill_studio.changes.plan import Operation, Write
from skill_studio.sources.installs import Origin, Record, record_path
from skill_studio.sources.world import World


def recording(world: World, folder: Path, origin: Origin, candidate: Candidate) -> list[Operation]:
    """Nothing, when the record says so already."""
    path = record_path(world, folder)
    old, new = (
        current_bytes(path),
        Record(folder, origin._replace(path=candidate.path), candidate.stamps).to_bytes(),
    )
    return [] if old == new else [Write(path, old, new)]
