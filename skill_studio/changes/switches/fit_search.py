"""Searching for a small set of changes.

Each guess is settled by the rule set, so no budget rule is repeated here.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

from skill_studio.changes.switches.what_if import Levels, what_if
from skill_studio.core.skill import State, Tier
from skill_studio.engine.catalog import Catalog

_BUDGET_STEP = 200
_LEAP = 4
# Among more changes than this, the count is found to within about 1%, which halves the trials.
_COUNTED_EXACTLY = 1_000
# Looking for needless changes stops after this many skills have been settled in all.
_PRUNING_WORK = 40_000


def keeps_description(catalog: Catalog, skill_id: str) -> bool:
    entry = catalog.entries.get(skill_id)
    return entry is not None and not entry.is_cut and catalog.by_id[skill_id].state is State.ACTIVE


@dataclass(frozen=True)
class Search:
    catalog: Catalog
    cared_for: set[str]
    always: Levels
    scope: Tier

    def result(self, levels: Levels, budget: int | None = None) -> Catalog:
        return what_if(self.catalog, {**self.always, **levels}, budget, self.scope)

    def works(self, levels: Levels, budget: int | None = None) -> bool:
        after = self.result(levels, budget)
        return all(keeps_description(after, skill_id) for skill_id in self.cared_for)

    def smallest_budget(self, levels: Levels, most: int | None = None) -> int | None:
        listing = self.catalog.listing
        if levels or self.always:
            listing = self.result(levels).listing
        model = self.catalog.rules.lister.model(self.catalog.survey)
        ceilings = [
            listing.wanted + _BUDGET_STEP,
            most,
            model.window * model.characters_per_token if model else None,
        ]
        budgets = range(min(filter(None, ceilings)), listing.budget or 0, -_BUDGET_STEP)[::-1]
        if not budgets or not self.works(levels, budgets[-1]):
            return None
        # The answer is usually just short of what the whole listing wants, so gallop down from it.
        high = len(budgets) - 1
        leap = _LEAP
        while high - leap >= 0 and self.works(levels, budgets[high - leap]):
            high -= leap
            leap *= _LEAP
        low = max(high - leap + 1, 0)
        at = bisect_left(budgets, True, low, high, key=lambda each: self.works(levels, each))
        return budgets[at]

    def fewest(self, levels: Levels, budget: int | None = None) -> Levels:
        """`levels` work as a whole, and come in the order to try."""

        def works(ids: Sequence[str]) -> bool:
            return self.works({skill_id: levels[skill_id] for skill_id in ids}, budget)

        def shortest_start(ids: list[str]) -> list[str]:
            stride = len(ids) // 100 if len(ids) > _COUNTED_EXACTLY else 1
            counts = range(0, len(ids), stride)
            strides = bisect_left(counts, True, key=lambda count: works(ids[:count]))
            return ids[: stride * strides]

        ahead = self._served_first(list(levels))
        is_guess_enough = len(ahead) < len(levels) and works(ahead)
        chosen = shortest_start(ahead if is_guess_enough else list(levels))
        # Drop what turned out to be needless: in large runs first, and at last one by one.
        trials = max(_PRUNING_WORK // len(self.catalog.skills), 1)
        run = max(len(chosen) // 2, 1)
        while trials and chosen:
            count = len(chosen)
            for start in reversed(range(0, count, run)[-trials:]):
                trials -= 1
                rest = chosen[:start] + chosen[start + run :]
                if works(rest):
                    chosen = rest
            if run == 1 and len(chosen) == count:
                break
            run = max(run // 2, 1)
        # Where few sets are left to try, a smaller one is looked for among them all.
        while chosen and (sets := comb(len(levels), len(chosen) - 1)) <= trials:
            trials -= sets
            smaller = next(filter(works, combinations(levels, len(chosen) - 1)), None)
            if smaller is None:
                break
            chosen = list(smaller)
        return {skill_id: levels[skill_id] for skill_id in chosen}

    def _served_first(self, ids: list[str]) -> list[str]:
        """A guess, to save trials, at those served before the last skill that matters."""
        catalog = self.catalog
        turns = {
            skill.id: (-catalog.survey.usage.get(skill.name, 0), at)
            for at, skill in enumerate(catalog.skills)
        }
        last = max(turns[skill_id] for skill_id in self.cared_for)
        return [
            each for each in ids if turns[each] < last or catalog.by_id[each].tier is Tier.BUNDLED
        ]
