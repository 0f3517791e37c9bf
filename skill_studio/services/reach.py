"""Making skills reach another agent."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.edits.settings import catalog_after, settings_plan
from skill_studio.changes.fixes import plan_fixes
from skill_studio.changes.plan import Link, Plan, combined, subject_of
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.diagnosis.comparison import AgentComparison, AgentRow, Cell
from skill_studio.diagnosis.reasons.fixes import link_tier, obstacles
from skill_studio.diagnosis.reasons.refusals import read_alone
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import ActivationState


def reach_plan(comparison: AgentComparison, rows: Sequence[AgentRow], agent: str) -> Plan:
    """The plan that gets these skills listed to another agent.

    A skill that takes judgement becomes a warning; if all do, `StudioError` says why.
    """
    reach = _Reach(comparison.catalogs[agent])
    title = reach.catalog.rules.title
    cells = {row.name: row.cells[agent] for row in rows}
    reached = []
    notes = []
    refusals = []
    for name, cell in cells.items():
        if cell.state.is_listed:
            if len(cells) == 1:
                notes.append(f"{name} reaches {title} already.")
            continue
        try:
            reach.add(name, cell)
        except StudioError as error:
            refusals.append(f"{name} needs a change by hand to reach {title}. {error}")
        else:
            reached.append(name)
    subject = subject_of(reached or list(cells))
    remarks = Plan("", notes=tuple(notes), warnings=tuple(refusals))
    plan = combined(f"Make {subject} reach {title}", [*reach.plans, reach.switching, remarks])
    if refusals and plan.is_empty:
        raise StudioError(*refusals)
    return plan


class _Reach:
    """Gathers the fixes of one agent's findings, each checked by reading as the agent would."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.plans: list[Plan] = []
        self.switching = Plan("")
        self._edits: list[SettingEdit] = []
        self._switched = catalog
        self._linked: set[Path] = set()

    def add(self, name: str, cell: Cell) -> None:
        """Add one skill's fixes. Raises `StudioError`, and adds none, if they are not enough."""
        if not cell.can_fix:
            raise StudioError(f"{cell.reason} {cell.advice}".strip())
        first = cell.findings[0].fix
        if first and first.changes_only_settings:
            self._switch_on(cell.skill)
        else:
            self._load(name, cell)

    def _switch_on(self, skill: Skill) -> None:
        """Add the edits that switch it on, on top of those so far: skills may share one list."""
        edits = list(self._edits)
        for found in obstacles(self._switched, skill):
            if found.fix:
                edits += found.fix.setting_edits
        plan = settings_plan("", edits, settings=self.catalog.survey.settings)
        switched = catalog_after(self.catalog, plan)
        after = switched.by_id.get(skill.id)
        if after and after.reason and not (after.state.is_listed or after.state.can_wake):
            raise StudioError(f"Switching it on would not be enough. {after.reason.text}")
        self.switching = Plan("", plan.operations)
        self._edits = edits
        self._switched = switched

    def _load(self, name: str, cell: Cell) -> None:
        skill = cell.skill
        fixing = plan_fixes(self.catalog, cell.findings, unsafe=True)
        plan = fixing.plan
        if len(fixing.fixed) < len(cell.findings):
            raise StudioError(" ".join(plan.notes))
        link = next((each.path for each in plan.operations if isinstance(each, Link)), None)
        if link in self._linked:
            raise StudioError("Another skill's link takes its place.")
        loaded = self._as_loaded(skill, plan)
        warnings = []
        if link:
            self._linked.add(link)
            loaded = loaded._replace(root=Root(link_tier(skill), link.parent))
        if link and skill.tier is Tier.PLUGIN:
            plugin = skill.root.group
            warnings.append(f"An update of the plugin {plugin} may break the link to {name}.")
        warnings += self._surprises(name, loaded)
        self.plans.append(replace(plan, warnings=tuple(warnings)))

    def _as_loaded(self, skill: Skill, plan: Plan) -> Skill:
        data = current_bytes(skill.path) if skill.path else None
        if skill.path is None or data is None:
            raise StudioError("Its file is no longer there.")
        loaded = read_alone(self.catalog, skill, skill.path, plan.drafts.get(skill.path, data))
        if loaded.state is State.NOT_LOADED and loaded.reason:
            raise StudioError(loaded.reason.text)
        return loaded

    def _surprises(self, name: str, loaded: Skill) -> Iterable[str]:
        rules = self.catalog.rules
        guard = "disable-model-invocation"
        if loaded.header.hidden_from_model and guard not in rules.about.fields:
            yield f"{rules.title} ignores {guard}, so its model will be able to run {name}."
        alone = replace(self.catalog.survey, skills=(loaded,))
        after = rules.lister.settle(alone, ActivationState())[0]
        if after.reason and not after.state.is_listed:
            yield f"{name} will load, but will not be listed yet. {after.reason.text}"
