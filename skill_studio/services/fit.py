"""Getting under the budget with the least harm, and never at the cost of a skill in use."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from skill_studio.changes.edits.settings import catalog_after
from skill_studio.changes.plan import Plan
from skill_studio.changes.switches.fit_search import Search, Trials, keeps_description, levels_of
from skill_studio.changes.switches.fit_steps import (
    FitGroup,
    FitStep,
    near_copies,
    spare_plugins,
    spare_skills,
    uncounted_parts,
)
from skill_studio.changes.switches.requests import fallen, plugin_request, requests_plan
from skill_studio.changes.switches.trial_settings import TrialSettings, budget_obstacle
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import first_few
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.levels import NAME_ONLY
from skill_studio.engine.workspace import Workspace
from skill_studio.evidence.counts import after_one_use, use_counts
from skill_studio.services.history import used_names

BUDGET = "budget"
"""The id of the step that raises the budget."""
_MOST_NAMED = 8
# A budget costs tokens on every request, so past this growth, unused skills give way too.
_MOST_GROWTH = 5


@dataclass(frozen=True, eq=False)
class FitProposal:
    """The steps that make room, and the catalog before and after them."""

    before: Catalog = field(repr=False)
    after: Catalog = field(repr=False)
    cared_for: tuple[Skill, ...] = field(repr=False)
    steps: tuple[FitStep, ...] = ()
    """All but the budget."""
    budget: int | None = None
    """`None` when it stays."""
    scope: Tier = Tier.PROJECT
    plan: Plan = field(default=Plan("Leave the listing as it is"), repr=False)
    obstacle: str = ""
    """Why no change is enough. Then none is proposed."""
    fit_once_used: tuple[str, ...] = ()
    """The names of the regained skills, if running each once would do as much as the plan."""

    @property
    def all_steps(self) -> list[FitStep]:
        """The steps and the larger budget, group by group."""
        steps = list(self.steps)
        if self.budget:
            old = self.before.listing.budget or 1
            new = self.after.listing.budget or self.budget
            why = f"{new / old - 1:.0%} more, which goes with every request"
            steps.append(FitStep(FitGroup.BUDGET, BUDGET, f"{old:,} to {new:,}", why))
        return in_groups(steps)

    @property
    def regained(self) -> list[Skill]:
        kept = (skill for skill in self.cared_for if keeps_description(self.after, skill.id))
        return [skill for skill in kept if not keeps_description(self.before, skill.id)]

    @property
    def still_cut(self) -> list[Skill]:
        return [skill for skill in self.after.skills if skill.cause is Cause.OVER_BUDGET]


Proposer = Callable[[Collection[str]], FitProposal]
"""A function that gives the proposal without the steps that have these ids."""


class _Found(NamedTuple):
    steps: list[FitStep]
    budget: int | None = None


def prepare(
    catalog: Catalog,
    wanted: Sequence[Skill] = (),
    scope: Tier = Tier.PROJECT,
    *,
    prefers_budget: bool = False,
) -> Proposer:
    """A function that proposes. The logs are read once, however many steps are struck out."""
    used = used_names(catalog)
    return lambda kept: propose(
        catalog, wanted, scope, used=used, prefers_budget=prefers_budget, kept=kept
    )


def propose(
    catalog: Catalog,
    wanted: Sequence[Skill] = (),
    scope: Tier = Tier.PROJECT,
    *,
    used: Collection[str] = (),
    prefers_budget: bool = False,
    kept: Collection[str] = (),
) -> FitProposal:
    """The least harmful steps that let the `wanted` skills keep their descriptions.

    With none wanted, all should fit, and the used, project and managed skills must.
    `used` adds names to the agent's own counts. `kept` has the ids of the steps to do without.
    """
    _check_listed(wanted)
    uses = Counter(dict.fromkeys(used, 1)) + use_counts(catalog)
    offered = list(filter(is_offered, catalog.skills))
    is_crowded = not all(keeps_description(catalog, skill.id) for skill in (*wanted, *offered))
    copies = near_copies(catalog, offered, wanted, uses) if is_crowded else {}
    cared_for = tuple(wanted) or _default(offered, uses, copies)
    unchanged = FitProposal(catalog, catalog, cared_for, scope=scope)
    is_met = all(keeps_description(catalog, skill.id) for skill in cared_for)
    if is_met and (wanted or not is_crowded):
        return unchanged

    restored = []
    for skill in cared_for:
        if skill.cause is Cause.OVERRIDDEN and skill.id not in kept:
            why = "you had set it to name only"
            restored.append(FitStep(FitGroup.RESTORE, skill.id, skill.name, why))
    kept_names = {*uses, *(skill.name for skill in cared_for)}
    kept_names.update(skill.name for skill in offered if skill.id in kept)
    spare = spare_skills(catalog, offered, kept_names, copies)
    # A plugin stays while a near-copy may go off in favour of one of its skills.
    spare += spare_plugins(catalog, {*kept_names, *copies.values()}, kept, scope)
    in_use = [each for each in offered if uses[each.name] and keeps_description(catalog, each.id)]
    needed = {skill.id for skill in (*cared_for, *in_use)}
    trials = Trials(catalog, restored, spare, scope)
    search = Search(trials, needed)
    may_raise = BUDGET not in kept

    found = None
    if not wanted:
        found = _for_all(replace(search, wants_all=True), prefers_budget and may_raise)
        if found is None and not prefers_budget:
            search = replace(search, always=_plugins_worth_it(trials))
    if found is None:
        found = _first_that_works(search, prefers_budget, may_raise)
    if found is None:
        return replace(unchanged, obstacle=_obstacle(search, cared_for, may_raise))
    steps = (*restored, *search.always, *found.steps)
    if is_met and not (steps or found.budget):
        return unchanged

    plan = _plan(catalog, steps, found.budget, scope)
    after = Workspace(catalog).with_drafts(plan.drafts).catalog
    if fallen(catalog, after) and (needed_ids := depended_on(catalog, steps, scope)):
        kept = {*kept, *needed_ids}
        return propose(catalog, wanted, scope, used=used, prefers_budget=prefers_budget, kept=kept)
    # The files were read back as the agent would read them, which proves the proposal.
    if lost := [each for each in (*cared_for, *in_use) if not keeps_description(after, each.id)]:
        return replace(unchanged, obstacle=_not_enough(after, lost))
    proposal = FitProposal(catalog, after, cared_for, steps, found.budget, scope, plan)
    return replace(proposal, fit_once_used=_fit_once_used(proposal))


def is_offered(skill: Skill) -> bool:
    return skill.state is State.ACTIVE or skill.cause is Cause.OVER_BUDGET


def in_groups(steps: Sequence[FitStep]) -> list[FitStep]:
    groups = list(FitGroup)
    return sorted(steps, key=lambda step: (groups.index(step.group), -step.saves))


def some_of(skills: Sequence[Skill], most: int = _MOST_NAMED) -> str:
    return first_few([skill.name for skill in skills], most)


def _fit_once_used(proposal: FitProposal) -> tuple[str, ...]:
    """The regained skills' names, if one use each is enough: an agent may serve used ones first."""
    names = tuple(skill.name for skill in proposal.regained)
    before = proposal.before
    if not names or len(names) > _MOST_NAMED:
        return ()
    after_use = Catalog.of(before.rules, after_one_use(before, proposal.regained), before.reader)
    if all(keeps_description(after_use, skill.id) for skill in proposal.regained):
        return names
    return ()


def _check_listed(wanted: Sequence[Skill]) -> None:
    for skill in wanted:
        if not skill.state.is_listed and skill.cause is not Cause.OVER_BUDGET:
            why = skill.reason.text if skill.reason else ""
            raise StudioError(
                f"{skill.name} is {skill.state}, so the budget is not what holds it back. {why}"
            )


def _default(
    offered: list[Skill], uses: Counter[str], copies: Mapping[str, str]
) -> tuple[Skill, ...]:
    own = [skill for skill in offered if skill.tier is not Tier.BUNDLED and skill.id not in copies]
    chosen = {skill.id for skill in own if skill.tier in (Tier.PROJECT, Tier.MANAGED)}
    return tuple([skill for skill in offered if skill.id in chosen or uses[skill.name]] or own)


def _among(trials: Trials, *groups: FitGroup) -> list[FitStep]:
    return [step for group in groups for step in trials.spare if step.group is group]


def _for_all(search: Search, prefers_budget: bool) -> _Found | None:
    """The steps that let every description fit. Name-only wins none, so it is not among them."""
    if prefers_budget:
        budget = search.smallest_budget([])
        return _Found([], budget) if budget else None
    steps = _among(search.trials, FitGroup.COPY, FitGroup.PLUGIN)
    if steps and search.works(steps):
        return _Found(search.fewest(steps))
    return None


def _plugins_worth_it(trials: Trials) -> tuple[FitStep, ...]:
    """The unused plugins, if switching them off wins any description back."""
    plugins = _among(trials, FitGroup.PLUGIN)
    if not plugins:
        return ()
    cut = {entry.skill_id for entry in trials.catalog.listing.entries if entry.is_cut}
    whole = {entry.skill_id for entry in trials.listing(plugins).entries if not entry.is_cut}
    return tuple(plugins) if cut & whole else ()


def _first_that_works(search: Search, prefers_budget: bool, may_raise: bool) -> _Found | None:
    trials = search.trials
    plugins = [] if search.always else _among(trials, FitGroup.PLUGIN)
    skills = _among(trials, FitGroup.COPY, FitGroup.NAME)
    if search.works([]):
        return _Found([])
    if prefers_budget and may_raise and (budget := search.smallest_budget([])):
        return _Found([], budget)
    if search.works(skills):
        return _Found(search.fewest(skills))
    if plugins and search.works(plugins + skills):
        return _Found(search.fewest(plugins + skills))
    if not may_raise:
        return None
    most = _MOST_GROWTH * (trials.catalog.listing.budget or 0)
    if budget := search.smallest_budget(plugins, most):
        return _Found(search.fewest(plugins, budget), budget)
    if budget := search.smallest_budget(plugins + skills):
        return _Found(search.fewest(plugins + skills, budget), budget)
    return None


def _plan(catalog: Catalog, steps: Sequence[FitStep], budget: int | None, scope: Tier) -> Plan:
    ids = {step.id for step in steps}
    plugins = [plugin for plugin in catalog.survey.plugins if plugin.id in ids]
    levels = levels_of(steps)
    requests = [plugin_request(catalog, plugin, False, scope) for plugin in plugins]
    requests.insert(0, lambda _survey: TrialSettings(catalog, levels, budget, scope).edits)
    parts = []
    if plugins:
        parts.append(f"switch off {plural(len(plugins), 'plugin')}")
    if levels:
        parts.append(f"switch {plural(len(levels), 'skill')}")
    if budget:
        parts.append("raise the budget")
    plan = requests_plan(catalog, " and ".join(parts).capitalize(), requests)
    warnings = []
    for plugin in plugins:
        if more := uncounted_parts(plugin):
            warnings.append(f"{plugin.id} also brings {more}, whose use is not recorded.")
    return replace(plan, warnings=tuple(warnings))


def depended_on(catalog: Catalog, steps: Sequence[FitStep], scope: Tier) -> list[str]:
    """The plugins among the steps that one which should stay cannot load without."""
    ids = {step.id for step in steps}
    found = []
    for plugin in catalog.survey.plugins:
        if plugin.id in ids:
            request = plugin_request(catalog, plugin, False, scope)
            after = catalog_after(catalog, requests_plan(catalog, "", [request]))
            if any(each.id not in ids for each in fallen(catalog, after)):
                found.append(plugin.id)
    return found


def _not_enough(after: Catalog, lost: Sequence[Skill]) -> str:
    for skill in (after.by_id.get(each.id, each) for each in lost):
        if skill.reason and skill.cause is not Cause.OVER_BUDGET:
            return f"No change to the budget helps {skill.name}. {skill.reason.text}"
    return f"No change makes room for {some_of(lost)}."


def _obstacle(search: Search, cared_for: Sequence[Skill], may_raise: bool) -> str:
    catalog = search.trials.catalog
    rules = catalog.rules
    best = search.trials.listing(search.trials.spare)
    whole = {entry.skill_id for entry in best.entries if not entry.is_cut}
    lost = [skill for skill in cared_for if skill.id not in whole]
    lead = f"No change makes room for {some_of(lost or cared_for)}."
    for file in catalog.survey.settings.files:
        if file.error:
            return f"{lead} {catalog.world.pretty(file.path)} {file.error}."
    if NAME_ONLY not in rules.levels:
        lead += f" {rules.title} cannot list a skill by name only."
    budget = budget_obstacle(catalog) if may_raise else "You chose to keep the budget."
    advice = "Name fewer skills, shorten descriptions, or switch off skills or plugins yourself."
    return f"{lead} {budget} A skill in use never gives way. {advice}"
