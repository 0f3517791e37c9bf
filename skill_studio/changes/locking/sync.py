"""The plan that makes a project match its lock file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.disk import fingerprint
from skill_studio.changes.install.merge import folder_creation, merge
from skill_studio.changes.install.records import record_of, record_writes
from skill_studio.changes.locking.project import LockedProject
from skill_studio.changes.locking.states import LockedSkillState, LockStatus, skill_states
from skill_studio.changes.plan import Operation, Plan, Remove
from skill_studio.core.parser import Parser
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.text import plural
from skill_studio.sources.installs import Origin, SourceKind, record_path
from skill_studio.sources.locks.file import LOCK_FILE
from skill_studio.sources.locks.restoring import origin_of, restore, wanted_by
from skill_studio.sources.origins.candidates import Candidate
from skill_studio.sources.reader import real

_FETCHED = (LockStatus.MISSING, LockStatus.OUTDATED, LockStatus.EDITED)


class SyncStep(NamedTuple):
    """One copy of a skill, and what a sync would put in its place."""

    skill: LockedSkillState
    origin: Origin | None = None
    candidate: Candidate | None = None
    """What the lock file names, if that had to be fetched."""

    @property
    def loses_edits(self) -> bool:
        status = self.skill.status
        copy = self.skill.copy
        if copy and status is LockStatus.DROPPED:
            return copy.as_installed() is None
        if copy and self.candidate and status is LockStatus.EDITED:
            return not copy.holds(self.candidate)
        return False


def find_steps(
    project: LockedProject, parser: Parser, tracker: ProgressTracker | None = None
) -> list[SyncStep]:
    """A step for each copy, with what it needs fetched. One failing source fails them all."""
    found = skill_states(project)
    wanted = {}
    for each in found:
        if each.row and each.status in _FETCHED:
            wanted[each.folder] = wanted_by(each.row, project.root)
    restored = restore(project.world, list(wanted.values()), parser, tracker)
    steps = []
    for each in found:
        if each.row is None or each.folder not in wanted:
            steps.append(SyncStep(each))
            continue
        candidate, commit = restored[wanted[each.folder]]
        origin = origin_of(each.row, project.root)._replace(commit=commit)
        if origin.kind == SourceKind.GIT or not commit:
            origin = origin._replace(path=candidate.path)
        steps.append(SyncStep(each, origin, replace(candidate, name=each.name)))
    return steps


def sync_plan(
    project: LockedProject, steps: Sequence[SyncStep], *, overwrite: bool = False
) -> Plan:
    """The plan. A skill with edits is left whole, unless `overwrite` lets the lock file win."""
    operations: list[Operation] = []
    names = []
    notes = []
    warnings = []
    for step in steps:
        skill = step.skill
        place = project.world.pretty(skill.folder)
        own: list[Operation] = []
        if skill.status is LockStatus.SKIPPED:
            warnings.append(f"{skill.name} {skill.meaning}.")
        elif step.loses_edits and not overwrite:
            warnings.append(f"{place} is left as it is: it does not match {LOCK_FILE}.")
        else:
            own += file_operations(project, step)
            if step.loses_edits:
                warnings.append(f"Your edits in {place} are overwritten; undo brings them back.")
            if skill.status is LockStatus.DROPPED:
                notes.append(f"{skill.name} {skill.meaning}, and goes to the trash.")
            if skill.status is LockStatus.MISSING:
                notes.append(f"{skill.name} goes in {place}.")
        for agent, link in skill.links:
            own.append(link)
            notes.append(f"{project.world.pretty(link.path)} is a new link, for {agent}.")
        if own:
            names.append(skill.name)
        operations += own
    if not operations and not warnings:
        notes.append(f"The project matches {LOCK_FILE}.")
    names = list(dict.fromkeys(names))
    subject = names[0] if len(names) == 1 else plural(len(names), "skill")
    title = f"Sync {subject} with {LOCK_FILE}"
    return Plan(title, tuple(operations), tuple(notes), tuple(warnings))


def file_operations(project: LockedProject, step: SyncStep) -> Iterator[Operation]:
    skill, origin, candidate = step
    folder = skill.folder
    copy = skill.copy
    if skill.status is LockStatus.DROPPED:
        yield from removal_operations(project, folder)
    if not (origin and candidate and skill.row):
        return
    if copy and copy.is_plain:
        yield from merge(folder, copy.stamps, candidate.files).operations
    else:
        if copy:
            yield Remove(folder, fingerprint(folder))
        yield folder_creation(folder, candidate.files)
    record = record_of(folder, origin, candidate)
    yield from record_writes(project.world, record._replace(locked=skill.row.hash))


def removal_operations(project: LockedProject, folder: Path) -> Iterator[Operation]:
    """What removes a skill's folder, the agents' links to it and its record."""
    for entry in project.entries(folder.name):
        if entry != folder and real(entry) == str(folder):
            yield Remove(entry)
    yield Remove(folder, fingerprint(folder))
    record = record_path(project.world, folder)
    if record.exists():
        yield Remove(record)
