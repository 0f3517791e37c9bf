"""Trying levels and a larger budget: the result without writing, and the plan that makes it so."""

from skill_studio.changes.edits.settings import settings_plan
from skill_studio.changes.plan import Plan
from skill_studio.changes.switches.trial_settings import Levels, TrialSettings, budget_obstacle
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.levels import LEVEL_STATES
from skill_studio.engine.ruleset import ON

_OVERRIDE_CAUSES = (Cause.OVERRIDDEN, Cause.OVERRIDE_IGNORED)


def what_if(
    catalog: Catalog, levels: Levels, budget: int | None = None, scope: Tier = Tier.PROJECT
) -> Catalog:
    """The catalog as it would be.

    A level that the agent cannot set raises; `unmet` names what has no effect.
    """
    trial = TrialSettings(catalog, levels, budget, scope)
    return Catalog.of(catalog.rules, trial.survey, catalog.reader)


def with_next_level(catalog: Catalog, levels: Levels, skill: Skill) -> Levels:
    """The levels being tried, with one skill moved on: through each lower level, to on, to none.

    Raises `StudioError` if that level would have no effect.
    """
    rules = catalog.rules
    if not rules.levels:
        raise StudioError(f"{rules.title} has no setting that switches a skill.")
    cycle = [None, *rules.levels[1:], rules.levels[0]]
    others = dict(levels)
    current = others.pop(skill.id, None)
    level = cycle[(cycle.index(current) + 1) % len(cycle)]
    if level is None:
        return others
    change = {skill.id: level}
    if obstacles := unmet(what_if(catalog, change), change):
        raise StudioError(obstacles[0])
    return others | change


def what_if_plan(catalog: Catalog, levels: Levels, budget: int | None = None) -> Plan:
    trial = TrialSettings(catalog, levels, budget, Tier.PROJECT)
    after = Catalog.of(catalog.rules, trial.survey, catalog.reader)
    parts = []
    if levels:
        parts.append(f"switch {plural(len(levels), 'skill')}")
    if after.listing.budget != catalog.listing.budget:
        parts.append("raise the budget")
    title = (" and ".join(parts) or "leave the listing as it is").capitalize()
    plan = settings_plan(title, trial.edits, catalog.survey.settings)
    return plan.with_remarks(warnings=unmet(after, levels, budget))


def unmet(after: Catalog, levels: Levels, budget: int | None = None) -> list[str]:
    """A sentence for each level or budget that the result of `what_if` does not show."""
    said = []
    for skill_id, level in levels.items():
        skill = after.by_id[skill_id]
        if not _is_unmoved(skill, level):
            continue
        reasons = [reason.text for reason in skill.reasons if reason.cause in _OVERRIDE_CAUSES]
        why = " ".join(reasons) or "A stronger setting decides."
        said.append(f"{skill.name} would stay {skill.state}. {why}")
    if budget and (after.listing.budget or budget) < budget:
        said.append(f"The budget would stay at {after.listing.budget:,}. {budget_obstacle(after)}")
    return said


def _is_unmoved(skill: Skill, level: str) -> bool:
    if level == ON:
        return skill.has_cause(Cause.OVERRIDDEN)
    return skill.state.is_listed and skill.state is not LEVEL_STATES.get(level)
