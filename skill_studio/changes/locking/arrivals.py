"""What a sync would bring in, for the same review as an install."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_studio.changes.install.impact import impact
from skill_studio.changes.locking.plugins import plugin_notes
from skill_studio.changes.locking.project import Project
from skill_studio.changes.locking.standings import Status
from skill_studio.changes.locking.sync import Step, sync_plan
from skill_studio.changes.plan import Plan
from skill_studio.diagnosis.review import Review, review
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.installs import Origin
from skill_studio.sources.origins.candidates import Candidate


class Arrival(NamedTuple):
    step: Step
    origin: Origin
    candidate: Candidate
    review: Review


def arrivals(catalog: Catalog, steps: Sequence[Step]) -> list[Arrival]:
    found = []
    for step in steps:
        if step.origin is None or step.candidate is None:
            continue
        copy = step.standing.copy
        installed = copy.folder if copy and copy.is_plain else None
        reviewed = review(catalog, step.candidate, installed=installed)
        found.append(Arrival(step, step.origin, step.candidate, reviewed))
    return found


def explained_sync_plan(
    catalog: Catalog, project: Project, steps: Sequence[Step], *, overwrite: bool
) -> Plan:
    """The plan of a sync, with what it does to other skills and the plugins that it leaves out."""
    plan = sync_plan(project, steps, overwrite=overwrite)
    notes = (*plan.notes, *plugin_notes(catalog))
    warnings = (*plan.warnings, *_effects(catalog, steps))
    return replace(plan, notes=notes, warnings=warnings)


def _effects(catalog: Catalog, steps: Sequence[Step]) -> list[str]:
    """Who would be shadowed, or lose a description, once the missing skills are there."""
    new = []
    for step in steps:
        if step.candidate and step.standing.status is Status.MISSING:
            new.append(step.candidate)
    return impact(catalog, new).sentences if new else []
