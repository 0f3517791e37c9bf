"""Making a project's skills match its lock file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.disk import fingerprint
from skill_studio.changes.install.impact import impact
from skill_studio.changes.install.merge import folder_creation, merge
from skill_studio.changes.locking.bookkeeping import record_of, record_writes, removal_operations
from skill_studio.changes.locking.project import LockedProject, open_project
from skill_studio.changes.locking.states import LockedSkillState, LockStatus, skill_states
from skill_studio.changes.plan import Operation, Plan, Remove, subject_of
from skill_studio.core.progress import ProgressTracker
from skill_studio.diagnosis.review.report import Review, ReviewedSkill, review
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import LackingPlugin
from skill_studio.sources.installs import Origin, SourceKind
from skill_studio.sources.locks.file import LOCK_FILE
from skill_studio.sources.locks.restoring import origin_of, restore, wanted_by
from skill_studio.sources.origins.candidates import Candidate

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


class SyncCheck(NamedTuple):
    """How the project stands against its lock file, without fetching anything."""

    lock_file: Path
    skills: list[LockedSkillState]
    missing_plugins: list[LackingPlugin]
    """The plugins that the project counts on. A lock file does not cover them."""

    @property
    def notes(self) -> list[str]:
        notes = []
        for plugin in self.missing_plugins:
            notes.append(
                f"The project expects the plugin {plugin.id}, which this machine lacks. Run:"
            )
            notes += (f"  {command}" for command in plugin.commands)
        return notes

    @property
    def has_drifted(self) -> bool:
        return any(skill.has_drifted for skill in self.skills)

    @property
    def unchecked(self) -> list[str]:
        return [skill.name for skill in self.skills if skill.status is LockStatus.SKIPPED]


@dataclass(frozen=True, slots=True)
class SyncProposal:
    """What a sync would bring in. The one question left is whether to overwrite edits."""

    catalog: Catalog
    project: LockedProject
    steps: list[SyncStep]
    reviews: dict[Path, Review]
    """The review of each skill that was fetched, by its folder."""

    @property
    def found(self) -> SyncCheck:
        return _check(self.catalog, self.project, [step.skill for step in self.steps])

    @property
    def conflicts(self) -> dict[str, Plan]:
        """For each skill that may hold the user's edits, what overwriting them would do."""
        conflicts = {}
        for step in self.steps:
            if step.loses_edits:
                name = step.skill.name
                title = f"{name} may hold your edits. Overwriting would do this:"
                conflicts[name] = Plan(title, tuple(_file_operations(self.project, step)))
        return conflicts

    @property
    def replaces_files(self) -> bool:
        fetched = [step.skill for step in self.steps if step.candidate]
        return any(skill.status is not LockStatus.MISSING for skill in fetched)

    def incoming(self, *, with_conflicts: bool = True) -> list[ReviewedSkill]:
        """The skills whose files would be written."""
        skills = []
        for step in self.steps:
            if step.origin and step.candidate and (with_conflicts or not step.loses_edits):
                found = self.reviews[step.skill.folder]
                source = step.origin._replace(path="")
                skills.append(ReviewedSkill(source, step.candidate, found))
        return skills

    def plan(self, *, overwrite: bool) -> Plan:
        """The change that matches the lock file. Edited skills stay whole, unless `overwrite`."""
        pretty = self.project.world.pretty
        operations: list[Operation] = []
        names = []
        notes = []
        warnings = []
        new = []
        for step in self.steps:
            skill = step.skill
            place = pretty(skill.folder)
            own: list[Operation] = []
            if skill.status is LockStatus.SKIPPED:
                warnings.append(f"{skill.name} {skill.meaning}.")
            elif step.loses_edits and not overwrite:
                warnings.append(f"{place} is left as it is: it does not match {LOCK_FILE}.")
            else:
                own += _file_operations(self.project, step)
                if step.loses_edits:
                    warnings.append(
                        f"Your edits in {place} are overwritten; undo brings them back."
                    )
                if skill.status is LockStatus.DROPPED:
                    notes.append(f"{skill.name} {skill.meaning}, and goes to the trash.")
                if skill.status is LockStatus.MISSING and step.candidate:
                    notes.append(f"{skill.name} goes in {place}.")
                    new.append(step.candidate)
            for agent, link in skill.links:
                own.append(link)
                notes.append(f"{pretty(link.path)} is a new link, for {agent}.")
            if own and skill.name not in names:
                names.append(skill.name)
            operations += own
        if not operations and not warnings:
            notes.append(f"The project matches {LOCK_FILE}.")
        if new:
            warnings += impact(self.catalog, new).sentences
        title = f"Sync {subject_of(names)} with {LOCK_FILE}"
        return Plan(title, tuple(operations), (*notes, *self.found.notes), tuple(warnings))


def check(catalog: Catalog) -> SyncCheck:
    project = open_project(catalog)
    return _check(catalog, project, skill_states(project))


def prepare(catalog: Catalog, tracker: ProgressTracker) -> SyncProposal:
    """The proposal, with all that is due fetched and reviewed. One failing source fails it."""
    project = open_project(catalog)
    skills = skill_states(project)
    wanted = {}
    for skill in skills:
        if skill.row and skill.status in _FETCHED:
            wanted[skill.folder] = wanted_by(skill.row, project.root)
    restored = restore(project.world, list(wanted.values()), catalog.rules.parser, tracker)
    steps = []
    reviews = {}
    for skill in skills:
        if skill.row is None or skill.folder not in wanted:
            steps.append(SyncStep(skill))
            continue
        candidate, commit = restored[wanted[skill.folder]]
        candidate = replace(candidate, name=skill.name)
        origin = origin_of(skill.row, project.root)._replace(commit=commit)
        if origin.kind == SourceKind.GIT or not commit:
            origin = origin._replace(path=candidate.path)
        steps.append(SyncStep(skill, origin, candidate))
        installed = skill.copy.folder if skill.copy and skill.copy.is_plain else None
        reviews[skill.folder] = review(catalog, candidate, installed=installed)
    return SyncProposal(catalog, project, steps, reviews)


def _check(catalog: Catalog, project: LockedProject, skills: list[LockedSkillState]) -> SyncCheck:
    market = catalog.rules.market
    missing_plugins = market.lacking(catalog.survey) if market else []
    return SyncCheck(project.lock.path, skills, missing_plugins)


def _file_operations(project: LockedProject, step: SyncStep) -> Iterator[Operation]:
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
