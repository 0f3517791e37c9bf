"""Writing install records and the lock file's rows, in step with the skills that come and go."""

import codecs
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from skill_studio.changes.disk import current_bytes, fingerprint
from skill_studio.changes.edits.json_text import edited
from skill_studio.changes.locking.project import LockedProject, open_project
from skill_studio.changes.plan import Operation, Plan, Remove, Write
from skill_studio.core.errors import StudioError
from skill_studio.core.parser import Parser
from skill_studio.core.skill import SKILL_FILE
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.installs import Origin, Record, SourceKind, record_path
from skill_studio.sources.locks.file import (
    LOCAL_TYPE,
    LOCK_FILE,
    OUR_KEY,
    VERSION,
    LockFile,
    LockRow,
    installer_folder,
    read_lock,
)
from skill_studio.sources.locks.hashing import folder_hash, has_hash, lf_hash
from skill_studio.sources.origins.candidates import Candidate, Fetched
from skill_studio.sources.reader import located, real
from skill_studio.sources.repository import project_folders
from skill_studio.sources.world import World

_GITHUB = re.compile(r"https://github\.com/([^/]+/[^/]+?)(?:\.git)?/?")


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


def row_name(record: Record, contents: Mapping[str, bytes], parser: Parser) -> str:
    return parser.read(contents[SKILL_FILE]).header.name.strip() or record.folder.name


def row_of(name: str, record: Record, contents: Mapping[str, bytes], project: Path) -> LockRow:
    """The row that pins these files as they were installed, with keys in the installer's order."""
    origin = record.origin
    data: dict[str, object] = {}
    extras: dict[str, object] = {"version": VERSION}
    if origin.kind == SourceKind.FOLDER:
        folder = Path(origin.location, origin.path)
        data = {"source": _relative(folder, project), "sourceType": LOCAL_TYPE}
        # The installer would take a `ref` for a part of the path.
        if origin.commit and not folder.is_relative_to(project):
            extras["commit"] = origin.commit
    else:
        data = _git_keys(origin.location, origin.commit)
        data["skillPath"] = f"{origin.path}/{SKILL_FILE}".lstrip("/")
        if origin.ref:
            extras["follows"] = origin.ref
    data["computedHash"] = record.source_hash or folder_hash(contents)
    if record.folder.name != installer_folder(name):
        extras["folder"] = record.folder.name
    files_hash = lf_hash(contents)
    if files_hash != data["computedHash"]:
        extras["filesHash"] = files_hash
    return LockRow(name, {**data, OUR_KEY: extras})


def _git_keys(location: str, commit: str) -> dict[str, object]:
    if github := _GITHUB.fullmatch(location):
        return {"source": github[1], "ref": commit, "sourceType": "github"}
    url = Path(location).as_uri() if os.path.isabs(location) else location
    return {"source": url, "sourceUrl": url, "ref": commit, "sourceType": "git"}


def _relative(folder: Path, project: Path) -> str:
    if folder.drive != project.drive:
        return folder.as_posix()
    path = Path(os.path.relpath(real(folder), real(project))).as_posix()
    return path if path.startswith("../") else f"./{path}"


def lock_file_writes(lock: LockFile, changes: Mapping[str, LockRow | None]) -> list[Operation]:
    """The write that makes these changes. `None` drops a row, and a new one is placed by name.

    Every other byte of the lock file stays.
    """
    if not changes:
        return []
    entries = {name: row.data for name, row in lock.rows.items()}
    names = list(entries)
    for name, row in sorted(changes.items()):
        if row is None:
            names.remove(name)
            continue
        if name not in entries:
            later = (at for at, other in enumerate(names) if other > name)
            names.insert(next(later, len(names)), name)
        entries[name] = row.data
    skills = {name: entries[name] for name in names}
    if lock.content is None:
        text = json.dumps({"version": VERSION, "skills": skills}, indent=2, ensure_ascii=False)
        return [Write(lock.path, None, f"{text}\n".encode())]
    mark = codecs.BOM_UTF8 if lock.content.startswith(codecs.BOM_UTF8) else b""
    try:
        _, versions = edited(lock.content.decode("utf-8-sig"), ("skills",), skills)
    except UnicodeDecodeError:
        raise StudioError(f"{LOCK_FILE} is not saved as UTF-8, and is left as it is.") from None
    except ValueError as error:
        raise StudioError(f"{LOCK_FILE} {error}, and is left as it is.") from None
    if not versions:
        return []
    return [Write(lock.path, lock.content, mark + versions[-1].encode())]
