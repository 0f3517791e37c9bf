"""Searching for a small set of steps.

Each guess is allocated by the rule set, so no budget rule is repeated here.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import combinations
from math import comb

from skill_studio.changes.switches.fit_steps import FitGroup, FitStep
from skill_studio.changes.switches.trial_settings import Levels, TrialSettings
from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import ActivationState

_BUDGET_STEP = 200
_LEAP = 4
# Among more steps than this, the count is found to within about 1%, which halves the trials.
_COUNTED_EXACTLY = 500
# Looking for needless steps stops after this many skills have been allocated in all.
_PRUNING_WORK = 12_000


def keeps_description(catalog: Catalog, skill_id: str) -> bool:
    entry = catalog.entries.get(skill_id)
    return entry is not None and not entry.is_cut and catalog.by_id[skill_id].state is State.ACTIVE


def levels_of(steps: Iterable[FitStep]) -> Levels:
    return {step.id: step.level for step in steps if step.group is not FitGroup.PLUGIN}


class Trials:
    """The listings that sets of steps would give.

    Skills are settled twice, without the spare steps and with them. A guess mixes the two.
    """

    def __init__(
        self, catalog: Catalog, restored: Sequence[FitStep], spare: Sequence[FitStep], scope: Tier
    ) -> None:
        self.catalog = catalog
        self.scope = scope
        self._lister = catalog.rules.lister.for_trials()
        try:
            settled = self._settled([*restored, *spare])
        except StudioError:
            spare = [step for step in spare if self._can_switch(step)]
            settled = self._settled([*restored, *spare])
        self.listed = [skill for skill in self._settled(restored) if skill.state.is_listed]
        self._given_way = {skill.id: skill for skill in settled}
        self.spare = [step for step in spare if self._takes_effect(step)]

    def listing(self, steps: Collection[FitStep], budget: int | None = None) -> Listing:
        ids = {step.id for step in steps}
        skills = []
        for skill in self.listed:
            if skill.root.plugin_id in ids:
                continue
            if skill.id not in ids:
                skills.append(skill)
            elif self._given_way[skill.id].state.is_listed:
                skills.append(self._given_way[skill.id])
        survey = TrialSettings(self.catalog, {}, budget, self.scope).survey
        return self._lister.allocate(survey, skills)

    def _settled(self, steps: Sequence[FitStep]) -> list[Skill]:
        survey = TrialSettings(self.catalog, levels_of(steps), None, self.scope).survey
        return self.catalog.rules.lister.settle(survey, ActivationState())

    def _can_switch(self, step: FitStep) -> bool:
        if step.group is FitGroup.PLUGIN:
            return True
        catalog = self.catalog
        skills = [catalog.by_id[step.id]]
        try:
            return bool(catalog.rules.skill_edits(catalog.survey, skills, step.level, self.scope))
        except StudioError:
            return False

    def _takes_effect(self, step: FitStep) -> bool:
        """Whether the step changes anything. A stronger settings file may overrule ours."""
        if step.group is FitGroup.PLUGIN:
            return True
        tried = self._given_way[step.id]
        return tried.state is State.OFF or tried.cause is Cause.OVERRIDDEN


@dataclass(frozen=True)
class Search:
    """The search for steps, or a budget, that let the needed skills keep their descriptions."""

    trials: Trials
    needed: Set[str]
    """The ids of the skills that must keep their descriptions."""
    wants_all: bool = False
    """No description at all may be cut."""
    always: tuple[FitStep, ...] = ()

    def works(self, steps: Iterable[FitStep], budget: int | None = None) -> bool:
        entries = self.trials.listing([*self.always, *steps], budget).entries
        whole = [entry for entry in entries if not entry.is_cut]
        if self.wants_all and len(whole) < len(entries):
            return False
        return self.needed <= {entry.skill_id for entry in whole}

    def smallest_budget(self, steps: Sequence[FitStep], most: int | None = None) -> int | None:
        catalog = self.trials.catalog
        listing = self.trials.listing([*self.always, *steps])
        model = catalog.rules.lister.model(catalog.survey)
        ceilings = [listing.wanted + _BUDGET_STEP, most]
        if model:
            ceilings.append(model.window * model.characters_per_token)
        budgets = range(min(filter(None, ceilings)), listing.budget or 0, -_BUDGET_STEP)[::-1]
        if not budgets or not self.works(steps, budgets[-1]):
            return None
        # The answer is usually just short of what the whole listing wants, so gallop down from it.
        high = len(budgets) - 1
        leap = _LEAP
        while high - leap >= 0 and self.works(steps, budgets[high - leap]):
            high -= leap
            leap *= _LEAP
        low = max(high - leap + 1, 0)
        at = bisect_left(budgets, True, low, high, key=lambda each: self.works(steps, each))
        return budgets[at]

    def fewest(self, steps: list[FitStep], budget: int | None = None) -> list[FitStep]:
        """A small part of `steps` that is enough. All together are, in the order to try."""

        def works(some: Iterable[FitStep]) -> bool:
            return self.works(some, budget)

        def shortest_start(some: list[FitStep]) -> list[FitStep]:
            stride = len(some) // 100 if len(some) > _COUNTED_EXACTLY else 1
            counts = range(0, len(some), stride)
            strides = bisect_left(counts, True, key=lambda count: works(some[:count]))
            return some[: stride * strides]

        ahead = self._served_first(steps)
        is_guess_enough = len(ahead) < len(steps) and works(ahead)
        chosen = shortest_start(ahead if is_guess_enough else steps)
        # Drop what turned out to be needless: in large runs first, and at last one by one.
        trials = max(_PRUNING_WORK // len(self.trials.listed), 1)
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
        # Where few sets are left to try, a smaller one is looked for among them all. Plugins stay
        # out of it, as they are in order of harm and not only of size.
        if any(step.group is FitGroup.PLUGIN for step in steps):
            return chosen
        while chosen and (sets := comb(len(steps), len(chosen) - 1)) <= trials:
            trials -= sets
            smaller = next(filter(works, combinations(steps, len(chosen) - 1)), None)
            if smaller is None:
                break
            chosen = list(smaller)
        return chosen

    def _served_first(self, steps: list[FitStep]) -> list[FitStep]:
        """The steps likely to be served before the last skill that matters, to save trials."""
        if self.wants_all:
            return steps
        catalog = self.trials.catalog
        turns = {
            skill.id: (-catalog.survey.usage.get(skill.name, 0), at)
            for at, skill in enumerate(catalog.skills)
        }
        last = max(turns[skill_id] for skill_id in self.needed)

        def is_ahead(step: FitStep) -> bool:
            if step.group is FitGroup.PLUGIN:
                return True
            return turns[step.id] < last or catalog.by_id[step.id].tier is Tier.BUNDLED

        return list(filter(is_ahead, steps))
