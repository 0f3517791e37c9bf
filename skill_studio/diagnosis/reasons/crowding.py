"""What a crowded listing does to a skill."""

import heapq
from functools import cached_property
from typing import NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.skill import Skill, Tier
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog


class _Totals(NamedTuple):
    budget: int
    wanted: int
    left: int
    unit: str
    biggest: str


class Crowding:
    """Says by how much a skill is over the budget, and who has the room."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._messages: dict[str, str] = {}
        """The messages so far. Each is kept once, though thousands of skills may have it."""

    @cached_property
    def _totals(self) -> dict[str, _Totals]:
        """By skill id, the totals of the announcement that it was in."""
        totals: dict[str, _Totals] = {}
        for listing in self.catalog.announcements:
            totals |= dict.fromkeys(
                (entry.skill_id for entry in listing.entries), self._totals_of(listing)
            )
        return totals

    def _totals_of(self, listing: Listing) -> _Totals:
        skills = self.catalog.by_id
        budget = listing.budget or 0
        whole = (entry for entry in listing.entries if entry.text and entry.skill_id in skills)
        costs: dict[str, int] = {}
        for entry in whole:
            skill = skills[entry.skill_id]
            holder = "the bundled skills" if skill.tier is Tier.BUNDLED else skill.name
            costs[holder] = costs.get(holder, 0) + entry.cost
        biggest = heapq.nlargest(3, costs.items(), key=lambda item: item[1])
        named = (
            ", ".join(f"{name} ({cost:,})" for name, cost in biggest)
            or f"the {len(listing.entries):,} names"
        )
        return _Totals(
            budget, listing.wanted, max(budget - listing.used, 0), listing.unit_word, named
        )

    def over_budget(self, skill: Skill, found: Finding) -> Finding:
        entry = self.catalog.entries.get(skill.id)
        totals = self._totals.get(skill.id)
        if entry is None or totals is None or not entry.is_cut:
            return found
        excess = totals.wanted - totals.budget
        lacking = entry.wanted - entry.cost
        message = (
            f"{entry.loss_clause}: the listing is {excess:,} {totals.unit} over its budget of "
            f"{totals.budget:,}, and this entry needs {lacking:,} more where {totals.left:,} are "
            f"left. The most room goes to {totals.biggest}."
        )
        if entry.text:
            found = found._replace(effect=f'The model sees only "…{entry.text[-50:]}" as its end.')
        return found._replace(message=self._messages.setdefault(message, message))
