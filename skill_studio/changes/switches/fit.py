"""The fewest changes that let the skills that matter keep their descriptions."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from skill_studio.changes.edits.settings import catalog_after
from skill_studio.changes.plan import Plan
from skill_studio.changes.switches.fit_search import Search, keeps_description
from skill_studio.changes.switches.levels import NAME_ONLY
from skill_studio.changes.switches.what_if import Levels, budget_obstacle, what_if, what_if_plan
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import first_few
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.text import plural
from skill_studio.diagnosis.copies import Copies
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import OFF, ON

# A budget costs tokens on every request, so past this growth, unused skills give way first.
_MOST_GROWTH = 5
_MOST_NAMED = 8
_SHARED_OPENING = 40
_SHARED_LINES = 0.6


class Step(NamedTuple):
    skill: Skill
    level: str
    why: str


@dataclass(frozen=True, eq=False)
class Proposal:
    before: Catalog = field(repr=False)
    after: Catalog = field(repr=False)
    cared_for: tuple[Skill, ...] = field(repr=False)
    steps: tuple[Step, ...] = ()
    budget: int | None = None
    """`None` when it stays."""
    scope: Tier = Tier.PROJECT
    obstacle: str = ""
    """Why no change is enough. Then none is proposed."""

    @property
    def levels(self) -> Levels:
        """With `budget` and `scope`, the arguments of `what_if`."""
        return {step.skill.id: step.level for step in self.steps}

    @property
    def regained(self) -> list[Skill]:
        kept = (skill for skill in self.cared_for if keeps_description(self.after, skill.id))
        return [skill for skill in kept if not keeps_description(self.before, skill.id)]

    @property
    def summary(self) -> str:
        if self.obstacle:
            return self.obstacle
        if regained := self.regained:
            changes = plural(len(self.steps) + bool(self.budget), "change")
            return f"With {changes}, the model gets the whole description of {_some(regained)}."
        if self.before.listing.budget is None:
            return f"{self.before.rules.title} has no budget, so there is nothing to fit."
        entries = self.before.listing.entries
        others = [self.before.by_id[entry.skill_id] for entry in entries if entry.is_cut]
        if others:
            return (
                "The skills that matter keep their descriptions. "
                f"No room is left for {_some(others)}; "
                "to keep one, name it or select it in the tree."
            )
        return "Every description fits."


def propose(
    catalog: Catalog,
    wanted: Sequence[Skill] = (),
    scope: Tier = Tier.PROJECT,
    *,
    used: Collection[str] = (),
    prefers_budget: bool = False,
) -> Proposal:
    """`wanted` defaults to the used, project and managed skills.

    `used` adds names to the agent's own counts.
    """
    uses = Counter(dict.fromkeys(used, 1)) + Counter(catalog.survey.usage)
    for skill in wanted:
        if not skill.state.is_listed and skill.cause is not Cause.OVER_BUDGET:
            why = skill.reason.text if skill.reason else ""
            raise StudioError(
                f"{skill.name} is {skill.state}, so the budget is not what holds it back. {why}"
            )
    offered = [
        each
        for each in catalog.skills
        if each.state is State.ACTIVE or each.cause is Cause.OVER_BUDGET
    ]
    is_crowded = not all(keeps_description(catalog, skill.id) for skill in (*wanted, *offered))
    copies = _near_copies(catalog, offered, wanted, uses) if is_crowded else {}
    cared_for = tuple(wanted) or _default(offered, uses, copies)
    unchanged = Proposal(catalog, catalog, cared_for, scope=scope)
    if all(keeps_description(catalog, skill.id) for skill in cared_for):
        return unchanged

    restored = [
        Step(each, ON, "you had set it to name-only")
        for each in cared_for
        if each.cause is Cause.OVERRIDDEN
    ]
    spare = _spare(catalog, offered, cared_for, uses, copies, scope)
    search = Search(
        catalog, {skill.id for skill in cared_for}, {step.skill.id: ON for step in restored}, scope
    )
    every = {step.skill.id: step.level for step in spare}
    unused = {step.skill.id: step.level for step in spare if not uses[step.skill.name]}
    found = _first_that_works(search, unused, every, prefers_budget)
    if found is None:
        return replace(unchanged, obstacle=_obstacle(search, cared_for, spare))
    levels, budget = found
    steps = (*restored, *(step for step in spare if step.skill.id in levels))
    return Proposal(catalog, search.result(levels, budget), cared_for, steps, budget, scope)


def fit_plan(proposal: Proposal) -> Plan:
    """One change. Its files are read back as the agent would read them, to prove the proposal."""
    before = proposal.before
    plan = what_if_plan(before, proposal.levels, proposal.budget, proposal.scope)
    if not plan.is_empty:
        after = catalog_after(before, plan)
        lost = [skill for skill in proposal.cared_for if not keeps_description(after, skill.id)]
        if lost:
            raise StudioError(
                f"With the files as they are now, this would not be enough for {_some(lost)}."
            )
    return plan


def _near_copies(
    catalog: Catalog, offered: list[Skill], wanted: Sequence[Skill], uses: Counter[str]
) -> dict[str, str]:
    """The name of the original, by the id of each copy that shares most of its body too."""

    def lines(skill: Skill) -> set[str]:
        return set(map(str.strip, catalog.document(skill).body.splitlines())) - {""}

    def is_alike(skill: Skill) -> bool:
        return any(finding.cause is Cause.NEAR_COPY for finding in copies.of(skill))

    def originals_first(skill: Skill) -> tuple[bool, int, int]:
        return skill.id not in named, -uses[skill.name], len(skill.name)

    copies = Copies(catalog)
    named = {skill.id for skill in wanted}
    originals: dict[str, tuple[Skill, set[str]]] = {}
    found = {}
    for skill in sorted(filter(is_alike, offered), key=originals_first):
        own = lines(skill)
        opening = skill.description[:_SHARED_OPENING].lower()
        original, theirs = originals.setdefault(opening, (skill, own))
        shares_body = len(own & theirs) >= _SHARED_LINES * max(len(own), len(theirs))
        if original is not skill and shares_body:
            found[skill.id] = original.name
    return found


def _default(
    offered: list[Skill], uses: Counter[str], copies: Mapping[str, str]
) -> tuple[Skill, ...]:
    own = [skill for skill in offered if skill.tier is not Tier.BUNDLED and skill.id not in copies]
    chosen = {skill.id for skill in own if skill.tier in (Tier.PROJECT, Tier.MANAGED)}
    return tuple([skill for skill in offered if skill.id in chosen or uses[skill.name]] or own)


def _spare(
    catalog: Catalog,
    offered: list[Skill],
    cared_for: Sequence[Skill],
    uses: Counter[str],
    copies: Mapping[str, str],
    scope: Tier,
) -> list[Step]:
    """What may give way, in the order to try: the least used, then the largest."""
    levels = catalog.rules.levels
    kept_names = {skill.name for skill in cared_for}
    namesakes = Counter(skill.name for skill in offered)
    steps = []
    for skill in offered:
        # Settings may go by name, and then reach every skill of that name.
        if skill.name in kept_names or skill.tier is Tier.MANAGED:
            continue
        is_unused_copy = skill.id in copies and not uses[skill.name]
        if is_unused_copy and OFF in levels and namesakes[skill.name] == 1:
            steps.append(Step(skill, OFF, f"a near-copy of {copies[skill.id]}"))
        elif NAME_ONLY in levels:
            why = "used least" if uses[skill.name] else "no use is recorded"
            steps.append(Step(skill, NAME_ONLY, why))
    steps = [step for step in steps if _can_switch(catalog, step, scope)]
    tried = what_if(catalog, {step.skill.id: step.level for step in steps}, scope=scope)
    steps = [step for step in steps if _gives_way(tried.by_id[step.skill.id])]
    sizes = {skill_id: entry.wanted for skill_id, entry in catalog.entries.items()}
    return sorted(
        steps,
        key=lambda step: (uses[step.skill.name], step.level != OFF, -sizes.get(step.skill.id, 0)),
    )


def _can_switch(catalog: Catalog, step: Step, scope: Tier) -> bool:
    try:
        return bool(catalog.rules.skill_edits(catalog.survey, [step.skill], step.level, scope))
    except StudioError:
        return False


def _gives_way(tried: Skill) -> bool:
    """A stronger settings file may overrule ours."""
    return tried.state is State.OFF or tried.cause is Cause.OVERRIDDEN


def _first_that_works(
    search: Search, unused: Levels, every: Levels, prefers_budget: bool
) -> tuple[Levels, int | None] | None:
    if search.works({}):
        return {}, None
    if prefers_budget and (budget := search.smallest_budget({})):
        return {}, budget
    if search.works(unused):
        return search.fewest(unused), None
    if budget := search.smallest_budget({}, _MOST_GROWTH * (search.catalog.listing.budget or 0)):
        return {}, budget
    if budget := search.smallest_budget(unused):
        return search.fewest(unused, budget), budget
    if search.works(every):
        return search.fewest(every), None
    if budget := search.smallest_budget(every):
        return search.fewest(every, budget), budget
    return None


def _obstacle(search: Search, cared_for: Sequence[Skill], spare: list[Step]) -> str:
    best = search.result({step.skill.id: step.level for step in spare})
    rules = search.catalog.rules
    lost = [best.by_id[skill.id] for skill in cared_for if not keeps_description(best, skill.id)]
    for skill in lost:
        if skill.reason and skill.cause is not Cause.OVER_BUDGET:
            return f"No change to the budget helps {skill.name}. {skill.reason.text}"
    lead = f"No change makes room for {_some(lost)}."
    for file in best.survey.settings.files:
        if file.error:
            return f"{lead} {best.world.pretty(file.path)} {file.error}."
    if NAME_ONLY not in rules.levels:
        lead += f" {rules.title} cannot list a skill by name only."
    advice = "Name fewer skills, shorten descriptions, or switch off skills or plugins."
    return f"{lead} {budget_obstacle(best)} {advice}"


def _some(skills: Sequence[Skill]) -> str:
    return first_few([skill.name for skill in skills], _MOST_NAMED)
