"""The ways to mend one row of the list of problems."""

from collections.abc import Sequence

from skill_studio.changes.fixes import plan_fixes
from skill_studio.changes.targets import read_only_reason
from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill, Tier
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog
from skill_studio.services.fit import propose
from skill_studio.services.remedies.remedy import CopyCommand, OpenEditor, Remedy, RunAction
from skill_studio.services.switch import plugin_plan, plugins_of
from skill_studio.sources.plugins import Plugin


def remedies_for(catalog: Catalog, findings: Sequence[Finding], file: str = "") -> list[Remedy]:
    """The choices for a row's findings, best first. There is at least one."""
    found = findings[0]
    skill = catalog.by_id.get(found.skill_id)
    remedies = []
    if skill and found.cause is Cause.OVER_BUDGET:
        remedies += skill_room(catalog, skill)
    plan = plan_fixes(catalog, findings, unsafe=True).plan
    if not plan.is_empty:
        remedies.append(Remedy("Fix it", found.advice, plan))
    if found.command:
        remedies.append(Remedy("Copy the command", found.advice, CopyCommand(found.command)))
    if skill and read_only_reason(catalog, skill):
        for plugin in plugins_of(catalog, [skill]):
            remedies += plugin_off(catalog, plugin)
    elif found.path and found.path.is_file():
        editor = OpenEditor(found.path, found.line, found.skill_id)
        remedies.append(Remedy("Open the editor", found.advice, editor))
    return remedies or [Remedy("Ask the agent", found.advice, RunAction("verify"))]


def skill_room(catalog: Catalog, skill: Skill) -> list[Remedy]:
    """The ways to give a skill that is listed by name only its description back."""
    plan = propose(catalog, [skill]).plan
    return [] if plan.is_empty else [Remedy("Make room", f"{plan.title}.", plan)]


def plugin_off(catalog: Catalog, plugin: Plugin) -> list[Remedy]:
    """Switching a plugin off, here and in every project."""
    remedies = []
    for scope, where in ((Tier.PROJECT, "here"), (Tier.USER, "in every project")):
        plan = plugin_plan(catalog, [plugin], False, scope)
        if not plan.is_empty:
            remedies.append(Remedy(f"Switch the plugin off {where}", " ".join(plan.notes), plan))
    return remedies
