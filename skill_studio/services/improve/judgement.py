"""What a rewrite gained and lost, and whether it may be applied."""

from collections.abc import Sequence
from typing import NamedTuple

from skill_studio.core.phrases import short_name_list
from skill_studio.core.skill import Skill
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.listing_diff import lost_to_budget
from skill_studio.evidence.counts import keeps_counts, use_of
from skill_studio.services.improve.cases import CaseKind, RewriteCase
from skill_studio.triggers.live.outcomes import Trial, Verdict

OWN_KINDS = (CaseKind.TEST, CaseKind.HELD_OUT, CaseKind.MISSED)
_FEWEST_TO_HOLD_OUT = 6


class Retrial(NamedTuple):
    """One case, as the model answered it with the old description and with the new."""

    case: RewriteCase
    before: Trial
    after: Trial | None = None
    """`None` if it was not asked again."""
    is_taken: bool = False
    """It should reach another skill, and now goes to the rewritten one more than it did."""

    @property
    def is_gained(self) -> bool:
        return not self.before.passed and self.after is not None and self.after.passed

    @property
    def is_lost(self) -> bool:
        if self.after is None or self.after.result in ("passed", "errors"):
            return False
        return self.before.passed or self.is_taken

    def answered(self, after: Trial, rewritten: Skill) -> "Retrial":
        case = self.case
        old = Verdict(rewritten, self.before.verdict.tally)
        new = Verdict(rewritten, after.verdict.tally)
        is_anothers = case.kind is CaseKind.RIVAL and case.trigger.should_trigger
        return self._replace(after=after, is_taken=is_anothers and new.fired > old.fired)


class PassCount(NamedTuple):
    total: int
    before: int | None
    after: int | None
    """Either is `None` unless the model answered every case."""


def passes(retrials: Sequence[Retrial], *kinds: CaseKind) -> PassCount:
    chosen = [each for each in retrials if each.case.kind in kinds]
    before = _passed([each.before for each in chosen])
    return PassCount(len(chosen), before, _passed([each.after for each in chosen]))


def _passed(trials: Sequence[Trial | None]) -> int | None:
    answered = [trial for trial in trials if trial and trial.result != "errors"]
    return sum(trial.passed for trial in answered) if len(answered) == len(trials) else None


def with_held_out(retrials: Sequence[Retrial]) -> list[Retrial]:
    """The cases, with every third of the skill's tests held out if there are enough."""
    tests = [each for each in retrials if each.case.kind is CaseKind.TEST]
    if len(tests) < _FEWEST_TO_HOLD_OUT:
        return list(retrials)
    # Counting from those that fail leaves the rewrite most of the failures to learn from.
    held = sorted(tests, key=lambda each: each.before.passed)[2::3]
    return [
        each._replace(case=each.case._replace(kind=CaseKind.HELD_OUT)) if each in held else each
        for each in retrials
    ]


def unanswered(trials: Sequence[Trial]) -> str:
    """A sentence on the cases that got no answer; empty if all did."""
    errors = [trial.verdict.tally.errors[0] for trial in trials if trial.result == "errors"]
    if not errors:
        return ""
    return f"{len(errors):,} of {plural(len(trials), 'request')} got no answer. {errors[0]}"


def budget_objection(before: Catalog, after: Catalog, skill: Skill) -> str:
    """Why the listing cannot take the new description; empty if it can."""
    # Where the budget is full, any other length moves some unused skill in or out.
    losers = [
        each
        for each in lost_to_budget(before, after)
        if each.id == skill.id or not keeps_counts(before) or use_of(before, each).times
    ]
    if losers:
        names = short_name_list([each.name for each in losers])
        return (
            f"With it, the budget would cut the description of {names}. "
            "Make room first, with skill-studio fit."
        )
    if skill.id not in after.entries:
        return f"With it, {before.rules.title} would not list {skill.name}."
    return ""


def objection(retrials: Sequence[Retrial]) -> str:
    """Why the answers, all of which came, speak against the new description; empty if none does."""
    if lost := [each for each in retrials if each.case.kind is CaseKind.RIVAL and each.is_lost]:
        names = short_name_list(list(dict.fromkeys(each.case.skill.name for each in lost)))
        return f"It would take or break {plural(len(lost), 'test')} of {names}."
    if _net_gain(retrials, *OWN_KINDS) <= 0:
        return "It does no better than the present one."
    if _net_gain(retrials, CaseKind.HELD_OUT) < 0:
        return "It does worse on the tests that were held out of the rewrite."
    return ""


def _net_gain(retrials: Sequence[Retrial], *kinds: CaseKind) -> int:
    return sum(each.is_gained - each.is_lost for each in retrials if each.case.kind in kinds)
