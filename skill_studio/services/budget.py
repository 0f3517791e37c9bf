"""What the listing costs, and who pays."""

from collections import Counter
from typing import NamedTuple

from skill_studio.core.budget import ListingEntry
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.contests import left_out_of_listing
from skill_studio.engine.ruleset import Model
from skill_studio.evidence.counts import keeps_counts, use_of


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
    def cut_count(self) -> int:
        return sum(cost.entry.is_cut for cost in self.costs)

    @property
    def tier_costs(self) -> Counter[Tier]:
        totals: Counter[Tier] = Counter()
        for cost in self.costs:
            totals[cost.skill.tier] += cost.entry.cost
        return totals


def budget_report(catalog: Catalog) -> BudgetReport:
    costs = []
    for entry in catalog.listing.entries:
        skill = catalog.by_id[entry.skill_id]
        costs.append(SkillCost(skill, entry, use_of(catalog, skill).times))
    model = catalog.rules.lister.model(catalog.survey)
    return BudgetReport(catalog, model, costs, left_out_of_listing(catalog), keeps_counts(catalog))
