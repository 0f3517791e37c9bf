"""How a project differs from its lock file. Only the disk is read."""

import os
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.disk import digest
from skill_studio.changes.locking.project import SHARED_FOLDER, LockedProject
from skill_studio.changes.plan import Link
from skill_studio.core.errors import StudioError
from skill_studio.core.progress import ProgressTracker
from skill_studio.sources.installs import FileDigest, Record, read_record
from skill_studio.sources.junctions import is_link
from skill_studio.sources.locks.file import LOCK_FILE, LockRow
from skill_studio.sources.locks.hashing import (
    UNHASHED_FOLDERS,
    has_hash,
    is_hashed,
    lf_hash,
    with_crlf,
    with_lf,
)
from skill_studio.sources.locks.restoring import wanted_by
from skill_studio.sources.origins.candidates import Candidate
from skill_studio.sources.origins.folder import folder_tree
from skill_studio.sources.origins.tree import Allowance, File, MemberKind
from skill_studio.sources.reader import real
from skill_studio.sources.world import World

# The `skills` installer hashes a file of this name, and does not install it.
_NOT_COPIED = "metadata.json"


class InstalledCopy(NamedTuple):
    """A skill's files in one folder, and our record. Line endings and litter do not count."""

    folder: Path
    files: Mapping[str, File]
    record: Record | None = None
    is_plain: bool = True
    """Whether it holds nothing but files and folders, as installers make it."""

    @property
    def contents(self) -> dict[str, bytes]:
        return {name: file.data for name, file in self.files.items()}

    @property
    def stamps(self) -> dict[str, FileDigest]:
        return {name: FileDigest.of(*file) for name, file in self.files.items()}

    def as_installed(self) -> dict[str, bytes] | None:
        """The files with the bytes that the record knows; `None` if they were edited."""
        if self.record is None or not self.is_plain:
            return None
        if set(filter(is_hashed, self.record.files)) != set(self.files):
            return None
        contents = {}
        for name, (data, _) in self.files.items():
            by_digest = {digest(each): each for each in {data, with_lf(data), with_crlf(data)}}
            installed = by_digest.get(self.record.files[name].digest)
            if installed is None:
                return None
            contents[name] = installed
        return contents

    def has_hash_of(self, row: LockRow) -> bool:
        if not self.files or not (self.is_plain or is_link(self.folder)):
            return False
        return has_hash(self.contents, row.hash) or lf_hash(self.contents) == row.files_hash

    def holds(self, candidate: Candidate) -> bool:
        offered = {}
        for name, data in candidate.contents.items():
            if name in self.files or name.rpartition("/")[2] != _NOT_COPIED:
                offered[name] = data
        return self.is_plain and lf_hash(offered) == lf_hash(self.contents)


class LockStatus(StrEnum):
    CURRENT = "current"
    MISSING = "missing"
    OUTDATED = "outdated"
    EDITED = "edited"
    UNLINKED = "unlinked"
    DROPPED = "dropped"
    SKIPPED = "skipped"


_MEANINGS = {
    LockStatus.CURRENT: "matches the lock file",
    LockStatus.MISSING: "is not installed",
    LockStatus.OUTDATED: "is installed at another version",
    LockStatus.EDITED: "differs from the lock file, and may hold your edits",
    LockStatus.DROPPED: "is no longer in the lock file",
}


class LockedSkillState(NamedTuple):
    """How one copy of a skill compares with its row."""

    name: str
    status: LockStatus
    folder: Path
    row: LockRow | None = None
    copy: InstalledCopy | None = None
    links: tuple[tuple[str, Link], ...] = ()
    """The links to it that are missing, each with the agent that needs it."""

    @property
    def has_drifted(self) -> bool:
        return self.status not in (LockStatus.CURRENT, LockStatus.SKIPPED)

    @property
    def meaning(self) -> str:
        if self.status is LockStatus.UNLINKED:
            return f"has no link for {', '.join(agent for agent, _ in self.links)}"
        if self.status is LockStatus.SKIPPED and self.row:
            return f'is left to the installer that knows the source type "{self.row.source_type}"'
        return _MEANINGS[self.status]


def skill_states(project: LockedProject) -> list[LockedSkillState]:
    if project.lock.content is None:
        raise StudioError(f"This project has no {LOCK_FILE}. To make one: skill-studio lock")
    rows = project.rows_by_folder()
    found: list[LockedSkillState] = []
    for name, row in rows.items():
        found += _of_row(project, name, row)
    for name, copies in project.installed().items():
        if name in rows:
            continue
        for folder in copies:
            record = _own_record(project.world, folder)
            # A copy that was never locked is the user's own, and no drift.
            if record and record.locked:
                copy = read_copy(project.world, folder)
                found.append(LockedSkillState(name, LockStatus.DROPPED, folder, copy=copy))
    return found


def _of_row(project: LockedProject, name: str, row: LockRow) -> Iterator[LockedSkillState]:
    places = project.copies(name)
    if row.can_be_fetched:
        # A bad row is refused even where there is nothing to fetch for it.
        wanted_by(row, project.root)
    elif not any(map(os.path.isdir, places)):
        yield LockedSkillState(name, LockStatus.SKIPPED, project.root / SHARED_FOLDER / name, row)
        return
    places = places or [project.writable(project.root / SHARED_FOLDER) / name]
    links = _lacking_links(project, places)
    for place in places:
        copy = read_copy(project.world, place) if os.path.lexists(place) else None
        status = status_of(copy, row)
        if status is not LockStatus.CURRENT and not row.can_be_fetched:
            status = LockStatus.SKIPPED
        elif status is LockStatus.CURRENT and links:
            status = LockStatus.UNLINKED
        yield LockedSkillState(name, status, place, row, copy, links)
        links = ()


def status_of(copy: InstalledCopy | None, row: LockRow) -> LockStatus:
    if copy is None or (copy.is_plain and not os.listdir(copy.folder)):
        return LockStatus.MISSING
    record = copy.record
    if record is None or copy.as_installed() is None:
        return LockStatus.CURRENT if copy.has_hash_of(row) else LockStatus.EDITED
    # The hash leaves out permissions and node_modules, which a commit may have changed.
    if record.locked and row.commit and row.commit != record.origin.commit:
        return LockStatus.OUTDATED
    if record.locked == row.hash or copy.has_hash_of(row):
        return LockStatus.CURRENT
    return LockStatus.OUTDATED


def _lacking_links(project: LockedProject, places: Sequence[Path]) -> tuple[tuple[str, Link], ...]:
    name = places[0].name
    reached = {each.parent for each in (*places, *project.entries(name))}
    links = []
    # The link for an agent that reads few folders may serve the others too.
    for agent in sorted(project.agents, key=lambda agent: len(agent.folders)):
        if reached.isdisjoint(Path(real(folder)) for folder in agent.folders):
            home = project.writable(agent.folders[0])
            links.append((agent.title, Link(home / name, os.path.relpath(places[0], home))))
            reached.add(home)
    return tuple(links)


def read_copy(world: World, folder: Path) -> InstalledCopy:
    if not os.path.isdir(folder):
        return InstalledCopy(folder, {}, is_plain=False)
    tree = folder_tree(folder, ProgressTracker(), UNHASHED_FOLDERS)
    names = [name for name, member in tree.members.items() if member.form is MemberKind.FILE]
    allowance = Allowance(world.pretty(folder))
    for name in names:
        allowance.spend(tree.members[name].size)
    files = {}
    for name, data in zip(names, tree.read(names), strict=True):
        files[name] = File(data, tree.members[name].is_executable)
    is_plain = len(names) == len(tree.members) and not is_link(folder)
    return InstalledCopy(folder, files, _own_record(world, folder), is_plain)


def _own_record(world: World, folder: Path) -> Record | None:
    """Our record of the folder, if it can be read. Without one, any difference is an edit."""
    try:
        return None if is_link(folder) else read_record(world, folder)
    except StudioError:
        return None
