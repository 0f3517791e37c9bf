"""Install records, written by the same plan as their skills."""

from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.plan import Operation, Write
from skill_studio.sources.installs import Origin, Record, record_path
from skill_studio.sources.origins.candidates import Candidate, Fetched
from skill_studio.sources.world import World


def record_of(folder: Path, origin: Origin, candidate: Candidate, zip_encoding: str = "") -> Record:
    source_hash = candidate.source_hash if candidate.hashed else ""
    return Record(folder, origin, candidate.stamps, zip_encoding, source_hash)


def fetched_record(folder: Path, fetched: Fetched, candidate: Candidate) -> Record:
    origin = fetched.origin._replace(path=candidate.path)
    return record_of(folder, origin, candidate, fetched.zip_encoding)


def record_writes(world: World, record: Record) -> list[Operation]:
    """The write that stores a record; none when the stored one is the same."""
    path = record_path(world, record.folder)
    old = current_bytes(path)
    new = record.to_bytes()
    return [] if old == new else [Write(path, old, new)]
