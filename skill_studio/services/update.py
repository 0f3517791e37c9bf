"""Bringing the skills that we installed up to date with their sources."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skill_studio.changes.install.update import SkillUpdate, UpdateStatus, find_updates, update_plan
from skill_studio.changes.plan import Plan
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.skill import Skill
from skill_studio.diagnosis.review.report import Review, ReviewedSkill, review
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.origins.candidates import Candidate
from skill_studio.sources.provenance import provenance
from skill_studio.sources.world import World


@dataclass(frozen=True, slots=True)
class UpdateProposal:
    """What an update would bring in. The one question left is whether to overwrite edits."""

    world: World
    updates: list[SkillUpdate]
    reviews: dict[Candidate, Review]
    """The review of each skill whose files would change, against the installed copy."""

    @property
    def conflicts(self) -> list[SkillUpdate]:
        return [update for update in self.updates if update.status is UpdateStatus.CONFLICT]

    @property
    def overwrites(self) -> list[Plan]:
        """For each conflict, what overwriting the user's edits would do."""
        return [
            Plan(f"{each.name} has local edits. Overwriting would do this:", each.merge.operations)
            for each in self.conflicts
        ]

    @property
    def has_failures(self) -> bool:
        return any(update.failure for update in self.updates)

    def incoming(self, *, with_conflicts: bool = True) -> list[ReviewedSkill]:
        """The skills whose files would be written."""
        skills = {}
        for update in self.updates:
            candidate = update.candidate
            is_left_out = update.status is UpdateStatus.CONFLICT and not with_conflicts
            if update.origin and candidate in self.reviews and not is_left_out:
                skills[candidate] = ReviewedSkill(update.origin, candidate, self.reviews[candidate])
        return list(skills.values())

    def plan(self, *, overwrite: bool) -> Plan:
        return update_plan(self.world, self.updates, overwrite=overwrite)


def installed_by_us(world: World, skills: Iterable[Skill]) -> list[Skill]:
    """Those of the skills that have a source which we can follow."""
    ours = []
    for skill in skills:
        origin = provenance(world, skill)
        if origin and origin.is_ours:
            ours.append(skill)
    return ours


def prepare(
    catalog: Catalog, skills: Sequence[Skill], tracker: ProgressTracker, zip_encoding: str = ""
) -> UpdateProposal:
    """The proposal for these skills, or with none given, for all that we installed."""
    updates = find_updates(catalog, skills, tracker, zip_encoding)
    reviews = {}
    for update in updates:
        if update.record and update.candidate and update.status is not UpdateStatus.CURRENT:
            reviews[update.candidate] = review(catalog, update.candidate, update.record.folder)
    return UpdateProposal(catalog.world, updates, reviews)
