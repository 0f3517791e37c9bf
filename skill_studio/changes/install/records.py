"""Install records, written by the same plan as their skills."""

from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.plan import Operation, Write
from skill_studio.sources.installs import Record, record_path
from skill_studio.sources.origins.candidates import Candidate, Fetched
from skill_studio.sources.world import World


def recording(
    world: World, folder: Path, fetched: Fetched, candidate: Candidate
) -> list[Operation]:
    """Nothing, when the record says so already."""
    path = record_path(world, folder)
    origin = fetched.origin._replace(path=candidate.path)
    old = current_bytes(path)
    new = Record(folder, origin, candidate.stamps, fetched.zip_encoding).to_bytes()
    return [] if old == new else [Write(path, old, new)]
