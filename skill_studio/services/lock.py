"""Pinning a project's installed skills in its lock file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.locking.bookkeeping import (
    lock_file_writes,
    record_of,
    record_writes,
    row_name,
    row_of,
)
from skill_studio.changes.locking.project import LockedProject, open_project
from skill_studio.changes.locking.states import InstalledCopy, LockStatus, read_copy, status_of
from skill_studio.changes.plan import Operation, Plan, subject_of
from skill_studio.core.errors import StudioError
from skill_studio.core.parser import Parser
from skill_studio.core.phrases import short_name_list
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.skill import SKILL_FILE
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.installs import Origin, Record, SourceKind
from skill_studio.sources.json_files import as_dict
from skill_studio.sources.locks.file import GIT_TYPES, LOCAL_TYPE, LOCK_FILE, LockRow
from skill_studio.sources.locks.hashing import is_hashed, with_lf
from skill_studio.sources.locks.restoring import (
    RestoredSkill,
    WantedSkill,
    origin_of,
    restore,
    wanted_by,
)
from skill_studio.sources.origins.address import Address, sub_folder
from skill_studio.sources.provenance import gh_source


class LockOutcome(NamedTuple):
    name: str
    status: str
    """`pinned`, `current`, `kept`, `skipped` or `dropped`."""
    row: LockRow | None = None


class LockProposal(NamedTuple):
    """What locking would write. The one question left is whether to adopt others' rows."""

    lock_file: Path
    plan: Plan
    outcomes: Sequence[LockOutcome]
    adoptable: Sequence[str]
    """The skills whose rows only `adopt` would rewrite."""


class _SourceSearch(NamedTuple):
    """A skill whose source has to be read before it can be pinned."""

    copy: InstalledCopy
    row: LockRow | None
    origin: Origin
    wanted: WantedSkill


def prepare(
    catalog: Catalog,
    tracker: ProgressTracker,
    names: Sequence[str] = (),
    *,
    adopt: bool = False,
    prune: bool = False,
) -> LockProposal:
    """The proposal for the skills in these folders, or with no names, for all of the project's.

    `adopt` also rewrites the rows of others. `prune` drops those of absent skills.
    """
    project = open_project(catalog)
    parser = catalog.rules.parser
    rows = project.rows_by_folder()
    installed = project.installed()
    for name in names:
        if name not in installed and name not in rows:
            raise StudioError(f'This project has no skill in a folder named "{name}".')
    locker = _Locker(project, parser, adopt)
    for name in names or sorted({*installed, *rows}):
        if name in installed:
            copies = [read_copy(project.world, folder) for folder in installed[name]]
            locker.consider(min(copies, key=_precedence), rows.get(name))
        elif prune:
            locker.changes[rows[name].name] = None
            locker.outcomes.append(LockOutcome(name, "dropped"))
        else:
            locker.absent.append(name)
            locker.outcomes.append(LockOutcome(name, "kept", rows[name]))
    restored = restore(project.world, [each.wanted for each in locker.searches], parser, tracker)
    for search in locker.searches:
        locker.pin_found(search, restored[search.wanted])
    outcomes = sorted(locker.outcomes, key=lambda outcome: outcome.name)
    return LockProposal(project.lock.path, locker.plan(), outcomes, locker.adoptable)


def _precedence(copy: InstalledCopy) -> tuple[bool, bool]:
    """The sort key that puts first the copy that was installed since the last lock."""
    return copy.record is None, bool(copy.record and copy.record.locked)


@dataclass
class _Locker:
    """Decides skill by skill which rows change, and gathers what to say about the others."""

    project: LockedProject
    parser: Parser
    adopt: bool
    changes: dict[str, LockRow | None] = field(default_factory=dict)
    records: list[Operation] = field(default_factory=list)
    searches: list[_SourceSearch] = field(default_factory=list)
    outcomes: list[LockOutcome] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    adoptable: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    sourceless: list[str] = field(default_factory=list)

    def consider(self, copy: InstalledCopy, row: LockRow | None) -> None:
        if SKILL_FILE not in copy.files or (row and not self._may_rewrite(copy, row)):
            return
        was_locked = bool(copy.record and copy.record.locked)
        has_lock_file = self.project.lock.content is not None
        if row is None and was_locked and has_lock_file and not self.adopt:
            self._skip(copy, "its entry was dropped. sync removes it, and --adopt locks it again")
        elif copy.record:
            self._pin_ours(copy, copy.record, row)
        elif row:
            origin = origin_of(row, self.project.root)
            wanted = wanted_by(row, self.project.root)
            self.searches.append(_SourceSearch(copy, row, origin, wanted))
        else:
            self._pin_unrecorded(copy)

    def _may_rewrite(self, copy: InstalledCopy, row: LockRow) -> bool:
        name = copy.folder.name
        record = copy.record
        status = status_of(copy, row)
        is_unpinned = row.source_type in GIT_TYPES and not row.commit
        is_installed_since = bool(record and not record.locked)
        if is_installed_since and (row.is_ours or status is not LockStatus.CURRENT):
            return True
        is_behind = status is LockStatus.OUTDATED
        if self.adopt and (is_unpinned or is_behind):
            return True
        if is_unpinned:
            self.adoptable.append(name)
        elif is_behind:
            self.warnings.append(
                f"The entry of {name} has changed since it was synced, and stays. "
                "Run sync to follow it, or lock --adopt to pin what is installed."
            )
        elif status is LockStatus.EDITED:
            self._warn_of_edits(name)
        is_current = row.is_ours and status is LockStatus.CURRENT
        self.outcomes.append(LockOutcome(name, "current" if is_current else "kept", row))
        return False

    def _pin_ours(self, copy: InstalledCopy, record: Record, row: LockRow | None) -> None:
        origin = record.origin
        if origin.kind == SourceKind.ARCHIVE:
            self._skip(copy, "it came from an archive, which a lock file cannot name")
        elif contents := copy.as_installed():
            self._pin(record, contents, row)
        else:
            address = Address(SourceKind(origin.kind), origin.location, origin.commit, origin.path)
            wanted = WantedSkill(copy.folder.name, address)
            self.searches.append(_SourceSearch(copy, row, origin, wanted))

    def _pin_unrecorded(self, copy: InstalledCopy) -> None:
        found = gh_source(self.parser.read(copy.files[SKILL_FILE].data).header)
        if found is None or not copy.is_plain:
            self.sourceless.append(copy.folder.name)
            return
        origin = found.origin._replace(path=sub_folder(found.origin.path))
        address = Address(SourceKind(origin.kind), origin.location, origin.ref, origin.path)
        wanted = WantedSkill(copy.folder.name, address, tree_id=found.tree_id)
        self.searches.append(_SourceSearch(copy, None, origin, wanted))

    def pin_found(self, search: _SourceSearch, restored: RestoredSkill) -> None:
        copy = search.copy
        candidate = restored.candidate
        origin = search.origin._replace(path=candidate.path, commit=restored.commit)
        record = record_of(copy.folder, origin, candidate)
        contents = candidate.contents
        if copy.record and copy.record.files != record.files and not restored.commit:
            self._skip(copy, "it has edits, and its source has changed too; update it first")
            return
        if copy.record:
            record = copy.record._replace(source_hash=candidate.source_hash)
            self._warn_of_edits(copy.folder.name)
        elif copy.holds(candidate) or self._is_as_gh_left_it(copy, contents):
            # The other installer's own changes are not the user's edits.
            record = record._replace(files=copy.stamps, source_hash=candidate.source_hash)
            contents = copy.contents
        else:
            self._warn_of_edits(copy.folder.name)
        self._pin(record, contents, search.row)

    def _is_as_gh_left_it(self, copy: InstalledCopy, source: Mapping[str, bytes]) -> bool:
        if set(filter(is_hashed, source)) != set(copy.files):
            return False
        for name, data in copy.contents.items():
            if name != SKILL_FILE and with_lf(data) != with_lf(source[name]):
                return False
        return self._meaning(source[SKILL_FILE]) == self._meaning(copy.files[SKILL_FILE].data)

    def _meaning(self, data: bytes) -> tuple[dict[str, object], str]:
        """A skill file's fields and body, in any order of keys, and without what `gh` adds."""
        document = self.parser.read(with_lf(data))
        values: dict[str, object] = dict(document.header.frontmatter.values)
        metadata = {}
        for key, value in as_dict(values.get("metadata")).items():
            if not str(key).startswith(("github-", "local-path")):
                metadata[key] = value
        values["metadata"] = metadata
        return values, document.body.strip()

    def _pin(self, record: Record, contents: Mapping[str, bytes], old: LockRow | None) -> None:
        folder = record.folder.name
        name = old.name if old else row_name(record, contents, self.parser)
        if old is None and (name in self.project.lock.rows or name in self.changes):
            self.warnings.append(f'{folder} is not locked: another entry is named "{name}".')
            self.outcomes.append(LockOutcome(folder, "skipped"))
            return
        row = row_of(name, record, contents, self.project.root)
        # Never write what `sync` would refuse.
        self.project.folder_name(row)
        wanted_by(row, self.project.root)
        self.outcomes.append(LockOutcome(folder, "current" if row == old else "pinned", row))
        if row == old:
            return
        self.changes[name] = row
        self.records += record_writes(self.project.world, record._replace(locked=row.hash))
        is_outside = row.source_type == LOCAL_TYPE and not row.source.startswith("./")
        if is_outside or row.source.startswith("file:"):
            self.warnings.append(
                f"{folder} comes from {row.source}, which a teammate's machine may not have."
            )

    def _skip(self, copy: InstalledCopy, why: str) -> None:
        self.warnings.append(f"{copy.folder.name} is not locked: {why}.")
        self.outcomes.append(LockOutcome(copy.folder.name, "skipped"))

    def _warn_of_edits(self, name: str) -> None:
        self.warnings.append(f"{name} has edits here. Teammates get its source's files instead.")

    def plan(self) -> Plan:
        notes = []
        if self.adoptable:
            notes.append(
                f"Left as another tool wrote them, with a hash and no commit: "
                f"{short_name_list(self.adoptable)}. To pin them: skill-studio lock --adopt"
            )
        if self.absent:
            notes.append(
                f"Locked but not installed: {short_name_list(self.absent)}. "
                "sync installs them, and lock --prune drops their entries."
            )
        if self.sourceless:
            notes.append(
                f"No source is recorded, so commit these: {short_name_list(self.sourceless)}."
            )
        if not self.outcomes and not self.sourceless:
            notes.append("This project has no skills to lock.")
        if current := sum(outcome.status == "current" for outcome in self.outcomes):
            notes.append(f"Locked already: {plural(current, 'skill')}.")
        if not (notes or self.warnings or self.changes):
            notes.append(f"Every entry of {LOCK_FILE} stays as it is.")
        subject = subject_of(list(self.changes))
        operations = (*lock_file_writes(self.project.lock, self.changes), *self.records)
        title = f"Lock {subject} in {self.project.world.pretty(self.project.lock.path)}"
        return Plan(title, operations, tuple(notes), tuple(self.warnings))
