"""How a project differs from its lock file. Only the disk is read."""

import os
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.locking.copies import InstalledCopy, own_record, read_copy
from skill_studio.changes.locking.project import SHARED_FOLDER, LockedProject
from skill_studio.changes.plan import Link
from skill_studio.core.errors import StudioError
from skill_studio.sources.locks.file import LOCK_FILE, LockRow
from skill_studio.sources.locks.restoring import wanted_by
from skill_studio.sources.reader import real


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
        if name not in rows:
            found += _dropped(project, copies)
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


def _dropped(project: LockedProject, copies: Sequence[Path]) -> Iterator[LockedSkillState]:
    """The copies that were locked once. One that never was is the user's own, and no drift."""
    for folder in copies:
        record = own_record(project.world, folder)
        if record and record.locked:
            copy = read_copy(project.world, folder)
            yield LockedSkillState(folder.name, LockStatus.DROPPED, folder, copy=copy)
