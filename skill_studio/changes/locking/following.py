"""Keeping a lock file in step with installing, updating, moving and removing its skills."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from skill_studio.changes.install.records import record_writes
from skill_studio.changes.locking.project import open_project
from skill_studio.changes.locking.rows import lock_file_writes, row_of
from skill_studio.changes.locking.sync import removal_operations
from skill_studio.changes.plan import Operation, Plan
from skill_studio.core.errors import StudioError
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.installs import Record, SourceKind
from skill_studio.sources.locks.file import LOCK_FILE, LockFile, LockRow, read_lock
from skill_studio.sources.locks.hashing import has_hash
from skill_studio.sources.reader import located
from skill_studio.sources.repository import project_folders
from skill_studio.sources.world import World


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


def bookkeeping_plan(world: World, skills: Sequence[tuple[Record, Mapping[str, bytes]]]) -> Plan:
    """The plan that records installed or updated skills, and moves our rows for them along."""
    lock, fault = _nearest_lock(world)
    operations: list[Operation] = []
    changes: dict[str, LockRow | None] = {}
    has_unlocked = False
    warnings = list(fault) if skills else []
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
    notes = []
    written = lock_file_writes(lock, changes) if lock else []
    if written:
        operations += written
        notes.append(f"{LOCK_FILE} follows. Commit it, so that teammates can sync.")
    if has_unlocked:
        notes.append(f"To add what is new to {LOCK_FILE}: skill-studio lock")
    return Plan("", tuple(operations), tuple(notes), tuple(warnings))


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
