"""Making a project's skills match its lock file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.install.impact import impact
from skill_studio.changes.locking.project import LockedProject, open_project
from skill_studio.changes.locking.states import LockedSkillState, LockStatus, skill_states
from skill_studio.changes.locking.sync import SyncStep, file_operations, find_steps, sync_plan
from skill_studio.changes.plan import Plan
from skill_studio.core.progress import ProgressTracker
from skill_studio.diagnosis.review.report import Review, ReviewedSkill, review
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import LackingPlugin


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
                conflicts[name] = Plan(title, tuple(file_operations(self.project, step)))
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
        """The plan, with what it does to other skills and the plugins that it leaves out."""
        plan = sync_plan(self.project, self.steps, overwrite=overwrite)
        new = []
        for step in self.steps:
            if step.candidate and step.skill.status is LockStatus.MISSING:
                new.append(step.candidate)
        effects = impact(self.catalog, new).sentences if new else []
        notes = (*plan.notes, *self.found.notes)
        return replace(plan, notes=notes, warnings=(*plan.warnings, *effects))


def check(catalog: Catalog) -> SyncCheck:
    project = open_project(catalog)
    return _check(catalog, project, skill_states(project))


def prepare(catalog: Catalog, tracker: ProgressTracker) -> SyncProposal:
    """The proposal, once every skill that is missing or differs has been fetched and reviewed."""
    project = open_project(catalog)
    steps = find_steps(project, catalog.rules.parser, tracker)
    reviews = {}
    for skill, _, candidate in steps:
        if candidate:
            installed = skill.copy.folder if skill.copy and skill.copy.is_plain else None
            reviews[skill.folder] = review(catalog, candidate, installed=installed)
    return SyncProposal(catalog, project, steps, reviews)


def _check(catalog: Catalog, project: LockedProject, skills: list[LockedSkillState]) -> SyncCheck:
    market = catalog.rules.market
    missing_plugins = market.lacking(catalog.survey) if market else []
    return SyncCheck(project.lock.path, skills, missing_plugins)
