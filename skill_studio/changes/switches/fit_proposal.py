"""What `fit` proposes, and the words for it that the command and the app share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from skill_studio.changes.plan import Plan
from skill_studio.changes.switches.fit_search import keeps_description
from skill_studio.changes.switches.fit_steps import FitStep, Group
from skill_studio.core.cause import Cause
from skill_studio.core.phrases import first_few
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog

BUDGET = "budget"
"""The id of the step that raises the budget."""
_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class Proposal:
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

    @property
    def all_steps(self) -> list[FitStep]:
        """With the budget, group by group."""
        steps = list(self.steps)
        if self.budget:
            old = self.before.listing.budget or 1
            new = self.after.listing.budget or self.budget
            why = f"{new / old - 1:.0%} more, which is paid on every turn"
            steps.append(FitStep(Group.BUDGET, BUDGET, f"{old:,} to {new:,}", why))
        return in_groups(steps)

    @property
    def regained(self) -> list[Skill]:
        kept = (skill for skill in self.cared_for if keeps_description(self.after, skill.id))
        return [skill for skill in kept if not keeps_description(self.before, skill.id)]

    @property
    def still_cut(self) -> list[Skill]:
        return [skill for skill in self.after.skills if skill.cause is Cause.OVER_BUDGET]

    @property
    def summary(self) -> str:
        if self.obstacle:
            return self.obstacle
        if self.before.listing.budget is None and self.plan.is_empty:
            return f"{self.before.rules.title} has no budget, so there is nothing to fit."
        changes = plural(len(self.all_steps), "change")
        if self.regained:
            names = some_of(self.regained)
            return f"With {changes}, the model gets the whole description of {names}."
        if self.plan.is_empty and self.still_cut:
            return "The skills that matter keep their descriptions."
        if self.plan.is_empty:
            return "Every description fits."
        if self.still_cut:
            return f"With {changes}, more descriptions fit, and no skill in use is lost."
        return f"With {changes}, every description fits, and no skill in use is lost."

    @property
    def remainder(self) -> str:
        """What stays cut."""
        cut = self.still_cut
        if not cut:
            return ""
        return f"Still cut by the budget ({len(cut):,}): {some_of(cut)}."

    @property
    def shortcut(self) -> str:
        """Where the agent serves used skills first, one use may do more than any setting."""
        names = [skill.name for skill in self.regained]
        before = self.before
        if not names or len(names) > _MOST_NAMED:
            return ""
        usage = {**dict.fromkeys(names, 1.0), **before.survey.usage}
        after_use = Catalog.of(before.rules, replace(before.survey, usage=usage), before.reader)
        if not all(keeps_description(after_use, skill.id) for skill in self.regained):
            return ""
        typed = " and ".join(f"/{name}" for name in names)
        return f"Or change nothing and run {typed} once: a used skill gets its room first."


def in_groups(steps: Sequence[FitStep]) -> list[FitStep]:
    groups = list(Group)
    return sorted(steps, key=lambda step: (groups.index(step.group), -step.saves))


def some_of(skills: Sequence[Skill]) -> str:
    return first_few([skill.name for skill in skills], _MOST_NAMED)
