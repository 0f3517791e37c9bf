"""What each skill, plugin and tier costs in the listing, against how much it is used."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from skill_studio.core.budget import ListingEntry
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.contests import left_out_of_listing
from skill_studio.engine.ruleset import Model
from skill_studio.evidence.counts import keeps_counts, total_use, use_of
from skill_studio.sources.plugins import Plugin


class SkillCost(NamedTuple):
    skill: Skill
    entry: ListingEntry
    uses: int


class BudgetReport(NamedTuple):
    catalog: Catalog
    model: Model | None
    """`None` for an agent whose budget does not depend on one."""
    costs: list[SkillCost]
    """In the order of the listing."""
    left_out: list[Skill]
    """Those whose very names did not fit."""
    has_counts: bool
    """Whether the agent counts uses at all."""

    @property
    def tier_costs(self) -> Counter[Tier]:
        """What each tier sends. With the listing's line breaks, they add up to the whole."""
        totals: Counter[Tier] = Counter()
        for cost in self.costs:
            totals[cost.skill.tier] += cost.entry.cost
        return totals


class Cost(NamedTuple):
    tier: Tier
    plugin: Plugin | None
    """`None` for the skills of a tier that are in no plugin."""
    skills: Sequence[Skill]
    sent: int
    """What its entries cost as they are sent, in the listing's unit."""
    tokens: int
    """About how many tokens that is."""
    wanted: int
    """What its entries would take with every description. Nothing, while it is off."""
    uses: int | None
    """`None` when the agent keeps no counts that we read."""
    last_used: float | None

    @property
    def name(self) -> str:
        return self.plugin.name if self.plugin else f"{self.tier.label} skills"

    @property
    def is_idle_plugin(self) -> bool:
        return self.plugin is not None and self.uses == 0

    @property
    def is_enabled(self) -> bool:
        return self.plugin is None or self.plugin.state is State.ACTIVE


def costs(catalog: Catalog) -> list[Cost]:
    """The cost of every plugin, and of each tier with a skill outside one, the largest first."""
    plugins = {plugin.id: plugin for plugin in catalog.survey.plugins}
    by_plugin = defaultdict(list)
    by_tier = defaultdict(list)
    for skill in catalog.skills:
        if skill.root.plugin_id in plugins:
            by_plugin[skill.root.plugin_id].append(skill)
        else:
            by_tier[skill.tier].append(skill)
    found = [_cost(catalog, Tier.PLUGIN, each, by_plugin[each.id]) for each in plugins.values()]
    found += [_cost(catalog, tier, None, skills) for tier, skills in by_tier.items()]
    return sorted(found, key=lambda cost: (-cost.wanted, cost.name))


def plugin_cost(catalog: Catalog, plugin: Plugin) -> Cost:
    skills = [skill for skill in catalog.skills if skill.root.plugin_id == plugin.id]
    return _cost(catalog, Tier.PLUGIN, plugin, skills)


def skill_cost(catalog: Catalog, skill: Skill) -> Cost:
    return _cost(catalog, skill.tier, None, [skill])


def stands_for_plugin(skill: Skill) -> bool:
    """Whether this row is no skill, and stands for a plugin that fails with nothing to show."""
    return skill.id == f"plugin:{skill.root.plugin_id}"


def _cost(catalog: Catalog, tier: Tier, plugin: Plugin | None, skills: list[Skill]) -> Cost:
    if plugin:
        skills = [skill for skill in skills if not stands_for_plugin(skill)]
    entries = [catalog.entries[skill.id] for skill in skills if skill.id in catalog.entries]
    sent = sum(entry.cost for entry in entries)
    tokens = sum(map(catalog.listing.tokens_of, entries))
    wanted = sum(entry.wanted for entry in entries)
    if not keeps_counts(catalog):
        return Cost(tier, plugin, skills, sent, tokens, wanted, None, None)
    use = total_use(catalog, skills)
    return Cost(tier, plugin, skills, sent, tokens, wanted, use.times, use.last)


def budget_report(catalog: Catalog) -> BudgetReport:
    costs = []
    for entry in catalog.listing.entries:
        skill = catalog.by_id[entry.skill_id]
        costs.append(SkillCost(skill, entry, use_of(catalog, skill).times))
    model = catalog.rules.lister.model(catalog.survey)
    return BudgetReport(catalog, model, costs, left_out_of_listing(catalog), keeps_counts(catalog))
