"""Which skills Claude Code lists, in which order and under which names."""

from collections.abc import Iterable, Sequence

from skill_studio.agents.claude import bundled, listing, names
from skill_studio.agents.claude.restrictions import Restrictions
from skill_studio.core.budget import Listing, Offer, first_fit
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.collation import sort_key
from skill_studio.core.patterns import Condition
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.engine.ruleset import Lister, Model
from skill_studio.engine.survey import Progress, Survey
from skill_studio.sources.world import World


class ClaudeLister(Lister):
    models: tuple[str, ...] = (listing.DEFAULT_MODEL, "claude-sonnet-4-6", "claude-sonnet-4-6[1m]")

    def condition_of(self, skill: Skill) -> Condition | None:
        is_ignored = (
            skill.tier is Tier.PLUGIN or skill.kind is not Kind.SKILL or skill.root.is_nested
        )
        return None if is_ignored else skill.header.condition

    def settle(self, survey: Survey, progress: Progress) -> list[Skill]:
        at_start: list[Skill] = []
        later, rest = [], []
        for skill in survey.skills:
            is_found = skill.state is State.UNDISCOVERED and skill.root.scope in progress.discovered
            if is_found:
                skill = skill._replace(state=State.ACTIVE, reason=None)
            if skill.state is not State.ACTIVE:
                rest.append(skill)
            elif condition := self.condition_of(skill):
                later.append(skill if skill.id in progress.woken else _on_standby(skill, condition))
            else:
                (later if is_found else at_start).append(skill)
        later.sort(key=lambda skill: (sort_key(skill.name), skill.root.scope))
        restrictions = Restrictions(survey.settings)
        return [
            restrictions.applied(skill)
            for skill in (*self.contest(at_start, later, survey.world), *rest)
        ]

    def contest(self, at_start: list[Skill], later: list[Skill], world: World) -> Iterable[Skill]:
        """Settle the names, in listing order. `later` holds the conditional and the discovered skills."""
        holders: dict[str, Skill] = {}
        for skill in at_start:
            holders.setdefault(skill.name, skill)
        added = [
            skill for skill in at_start if _is_added(skill) and holders[skill.name] is not skill
        ]
        clashing = {skill.id for skill in added}
        settled = list(
            names.first_of_each_name([each for each in at_start if each.id not in clashing], world)
        )
        own = [skill for skill in settled if skill.tier not in (Tier.PLUGIN, Tier.BUNDLED)]
        commands = sorted(
            (skill for skill in own if skill.kind is Kind.COMMAND),
            key=lambda each: sort_key(each.name),
        )
        ordered = [skill for skill in own if skill.kind is not Kind.COMMAND] + commands
        built_in = [skill for skill in settled if skill.tier in (Tier.PLUGIN, Tier.BUNDLED)]
        ordered += (skill for skill in built_in if not bundled.is_command(skill))
        ordered += names.qualified(added, holders)
        ordered += filter(bundled.is_command, built_in)
        return names.with_handles(ordered + _late_names(later, holders, world))

    def model(self, survey: Survey) -> Model:
        return listing.model_of(survey)

    def allocate(self, survey: Survey, skills: Sequence[Skill]) -> Listing:
        longest = listing.longest_text(survey)
        offers = [
            listing.offer_of(skill, longest, survey.usage.get(skill.name, 0)) for skill in skills
        ]
        return self.fit(offers, listing.budget_of(survey, self.model(survey)))

    def fit(self, offers: Sequence[Offer], budget: int) -> Listing:
        return first_fit(offers, budget)

    def listing_text(self, announced: Listing) -> str:
        return "\n".join([listing.HEADING, "", *announced.lines]) if announced.entries else ""

    def whole_text(self, skill: Skill) -> str:
        return listing.whole_text(skill)

    def longest_text(self, survey: Survey) -> int:
        return listing.longest_text(survey)


def _on_standby(skill: Skill, condition: Condition) -> Skill:
    text = f"It waits until a file matching {', '.join(condition.patterns[:6]) or 'its paths'} is touched."
    return skill.because(State.STANDBY, Reason(Cause.STANDBY, text, key="paths"))


def _is_added(skill: Skill) -> bool:
    return bool(skill.root.scope) and skill.kind is Kind.SKILL


def _late_names(later: list[Skill], holders: dict[str, Skill], world: World) -> list[Skill]:
    """A conditional skill never takes a name that is in use. Among conditional copies, the last to load stays."""
    last = {skill.name: skill for skill in later if not skill.root.scope}
    awake = {name: skill for name, skill in last.items() if skill.state is State.ACTIVE}
    scoped = [skill for skill in later if skill.root.scope and skill.state is State.ACTIVE]
    renamed = {skill.id: skill for skill in names.qualified(scoped, awake | holders)}

    def named(skill: Skill) -> Skill:
        if skill.root.scope:
            return renamed.get(skill.id, skill)
        if skill.name in holders:
            rule, winner = (
                "a skill with paths never takes a name that is in use",
                holders[skill.name],
            )
        else:
            rule, winner = "of two skills with paths, the last to load stays", last[skill.name]
        return (
            skill
            if winner is skill
            else skill.because(State.SHADOWED, names.lost_to(winner, skill, world, rule))
        )

    return [named(skill) for skill in later]
