"""Keeping install records and the lock file in step with the skills that come and go."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from skill_studio.changes.disk import current_bytes, fingerprint
from skill_studio.changes.locking.project import LockedProject, open_project
from skill_studio.changes.locking.rows import lock_file_writes, row_of
from skill_studio.changes.plan import Operation, Plan, Remove, Write
from skill_studio.core.errors import StudioError
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.installs import Origin, Record, SourceKind, record_path
from skill_studio.sources.locks.file import LOCK_FILE, LockFile, LockRow, read_lock
from skill_studio.sources.locks.hashing import has_hash
from skill_studio.sources.origins.candidates import Candidate, Fetched
from skill_studio.sources.reader import located, real
from skill_studio.sources.repository import project_folders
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


def _nearest_lock(world: World) -> tuple[LockFile | None, tuple[str, ...]]:
    """The project's lock file, or a warning that it cannot be read, which stops no change."""
    for folder in project_folders(world):
        try:
            lock = read_lock(world, folder)
        except StudioError as error:
            return None, (str(error),)
        if lock.content is not None:
            return lock, ()
    return None, ()


def _is_covered(lock: LockFile, folder: Path) -> bool:
    """Whether it lies in one of the skills folders beside the lock file."""
    project = located(lock.path).parent
    return project in located(folder).parents[1:3]


def with_bookkeeping(
    world: World, plan: Plan, skills: Sequence[tuple[Record, Mapping[str, bytes]]]
) -> Plan:
    """The plan, with the records of the skills that it installs or updates, and our rows."""
    lock, fault = _nearest_lock(world)
    operations = list(plan.operations)
    notes = list(plan.notes)
    warnings = list(plan.warnings)
    changes: dict[str, LockRow | None] = {}
    has_unlocked = False
    if skills:
        warnings += fault
    for record, contents in skills:
        name = record.folder.name
        if lock and _is_covered(lock, record.folder):
            old = lock.row_for(name)
            if old is None:
                has_unlocked = True
            elif old.is_ours and record.origin.kind != SourceKind.ARCHIVE:
                row = row_of(old.name, record, contents, lock.path.parent)
                changes[old.name] = row
                record = record._replace(locked=row.hash)
            elif has_hash(contents, old.hash) or record.source_hash == old.hash:
                record = record._replace(locked=old.hash)
            else:
                warnings.append(
                    f"The entry of {name} in {LOCK_FILE} stays as it is, and sync goes by that. "
                    "To pin this version: skill-studio lock"
                )
        operations += record_writes(world, record)
    written = lock_file_writes(lock, changes) if lock else []
    if written:
        operations += written
        notes.append(f"{LOCK_FILE} follows. Commit it, so that teammates can sync.")
    if has_unlocked:
        notes.append(f"To add what is new to {LOCK_FILE}: skill-studio lock")
    return Plan(plan.title, tuple(operations), tuple(notes), tuple(warnings))


def leaving_warnings(world: World, items: Sequence[Path]) -> list[str]:
    """A warning for each skill that leaves its place while its row stays."""
    lock, _ = _nearest_lock(world)
    warnings = []
    for item in items:
        if lock and _is_covered(lock, item) and lock.row_for(item.name):
            warnings.append(
                f"{LOCK_FILE} still lists {item.name}, so sync would bring it back. "
                "Once no copy is left, skill-studio lock --prune drops the entry."
            )
    return warnings


def unlocking(catalog: Catalog, items: Sequence[Path]) -> tuple[Plan, list[Path]]:
    """The plan that removes what we locked, with its links and rows; and the other items."""
    lock, _ = _nearest_lock(catalog.world)
    ours = {}
    for item in items:
        row = lock.row_for(item.name) if lock and _is_covered(lock, item) else None
        if row and row.is_ours:
            ours[item] = row
    if not ours:
        return Plan(""), list(items)
    project = open_project(catalog)
    operations: list[Operation] = []
    others = [item for item in items if item not in ours]
    changes: dict[str, LockRow | None] = {}
    for item, row in ours.items():
        copies = project.copies(item.name)
        # Another copy may hold other work, and goes on needing the row.
        if len(copies) != 1 or located(item).parent not in project.folders:
            others.append(item)
        elif row.name not in changes:
            operations += removal_operations(project, copies[0])
            changes[row.name] = None
    operations += lock_file_writes(project.lock, changes)
    notes = [f"{name} leaves {LOCK_FILE}, so a teammate's sync removes it too." for name in changes]
    return Plan("", tuple(operations), tuple(notes)), others


def removal_operations(project: LockedProject, folder: Path) -> Iterator[Operation]:
    """What removes a skill's folder, the agents' links to it and its record."""
    for entry in project.entries(folder.name):
        if entry != folder and real(entry) == str(folder):
            yield Remove(entry)
    yield Remove(folder, fingerprint(folder))
    record = record_path(project.world, folder)
    if record.exists():
        yield Remove(record)
