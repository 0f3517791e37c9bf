"""Which skills Claude Code lists, in which order and under which names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from enum import IntEnum, auto

from skill_studio.agents.claude import bundled, listing, names
from skill_studio.agents.claude.built_in import BUILT_IN_COMMANDS, BUILT_IN_NAMES
from skill_studio.agents.claude.exclusions import no_listing
from skill_studio.agents.claude.permissions import SkillPermissions
from skill_studio.core.budget import Listing, Offer, first_fit
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.collation import sort_key
from skill_studio.core.patterns import Condition
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.engine.ruleset import Lister, Model
from skill_studio.engine.sub_agents import as_agents_see
from skill_studio.engine.survey import ActivationState, Survey
from skill_studio.sources.world import World

_NOT_OWN = (Tier.PLUGIN, Tier.BUNDLED)
_LEVELS = {
    "off": (State.OFF, "switches it off"),
    "user-invocable-only": (State.USER_ONLY, "hides it from the model"),
    "name-only": (State.NAME_ONLY, "lists it without its description"),
}


class _Part(IntEnum):
    """The parts of the listing, in order."""

    SKILLS = auto()
    COMMANDS = auto()
    PLUGIN_WORKFLOWS = auto()
    WORKFLOWS = auto()
    PLUGINS_AND_BUNDLED = auto()
    BUNDLED_COMMANDS = auto()


class ClaudeLister(Lister):
    models: tuple[str, ...] = (listing.DEFAULT_MODEL, "claude-sonnet-4-6", "claude-sonnet-4-6[1m]")
    _offers: dict[tuple[str, State], Offer] | None = None

    def condition_of(self, skill: Skill) -> Condition | None:
        is_ignored = (
            skill.tier is Tier.PLUGIN or skill.kind is not Kind.SKILL or skill.root.is_nested
        )
        return None if is_ignored else skill.header.condition

    def settle(self, survey: Survey, progress: ActivationState) -> list[Skill]:
        at_start: list[Skill] = []
        later: list[Skill] = []
        rest: list[Skill] = []
        for skill in survey.skills:
            is_found = skill.state is State.UNDISCOVERED and skill.root.scope in progress.discovered
            if is_found:
                skill = skill._replace(state=State.ACTIVE, reason=None)
            if skill.state is not State.ACTIVE:
                rest.append(skill)
            elif condition := self.condition_of(skill):
                later.append(skill if skill.id in progress.woken else _on_standby(skill, condition))
            elif is_found:
                later.append(skill)
            else:
                at_start.append(skill)
        later.sort(key=lambda skill: (sort_key(skill.name), skill.root.scope))
        restrictions = _Restrictions(survey)
        settled = (*self.contest(at_start, later, survey.world), *rest)
        return as_agents_see(survey, [restrictions.applied(skill) for skill in settled])

    def contest(self, at_start: list[Skill], later: list[Skill], world: World) -> Iterable[Skill]:
        """The named skills in listing order. `later` holds conditional and discovered ones."""
        aliases: dict[str, Skill] = {}
        if world.added_dirs:
            awake = [skill for skill in later if skill.state is State.ACTIVE]
            # The aliases of the managed, user and project tiers outrank an added folder's names.
            own = (skill for skill in (*at_start, *awake) if skill.tier not in _NOT_OWN)
            aliases = names.alias_holders(skill for skill in own if not names.is_added(skill))
        holders: dict[str, Skill] = {}
        clashing: list[Skill] = []
        contestants: list[Skill] = []
        for skill in at_start:
            if _takes_prefix(skill, holders, aliases):
                clashing.append(skill)
            else:
                holders.setdefault(skill.name, skill)
                contestants.append(skill)
        ordered = sorted(names.first_of_each_name(contestants, world), key=_place)
        inserted: list[Skill] = []
        if clashing:
            inserted += _with_prefixes(clashing, aliases | holders)
        if later:
            # The aliases of plugins' skills and of bundled ones count as names in use.
            in_use = names.alias_holders(skill for skill in at_start if skill.tier in _NOT_OWN)
            inserted += _late_names(later, in_use | holders, aliases, world)
        if inserted:
            at = _first_built_in(ordered)
            ordered[at:at] = inserted
        return names.with_handles(ordered)

    def model(self, survey: Survey) -> Model:
        return listing.model_of(survey)

    def allocate(self, survey: Survey, skills: Sequence[Skill]) -> Listing:
        longest = self.longest_text(survey)
        known = {} if self._offers is None else self._offers
        offers = []
        for skill in skills:
            key = (skill.id, skill.state)
            if key not in known:
                known[key] = listing.offer_of(skill, longest, survey.usage.get(skill.name, 0))
            offers.append(known[key])
        return self.fit(offers, listing.budget_of(survey, self.model(survey)))

    def for_trials(self) -> "ClaudeLister":
        remembering = copy(self)
        remembering._offers = {}
        return remembering

    def fit(self, offers: Sequence[Offer], budget: int) -> Listing:
        return first_fit(offers, budget)

    def listing_text(self, announced: Listing) -> str:
        if not announced.entries:
            return ""
        return "\n".join([listing.HEADING, "", *announced.lines])

    def whole_text(self, skill: Skill) -> str:
        return listing.whole_text(skill)

    def longest_text(self, survey: Survey) -> int:
        return bundled.longest_text(survey.settings)


def _on_standby(skill: Skill, condition: Condition) -> Skill:
    text = f"It waits until a file matching {condition.summary} is touched."
    return skill.because(State.STANDBY, Reason(Cause.STANDBY, text, key="paths"))


def _takes_prefix(skill: Skill, holders: dict[str, Skill], aliases: dict[str, Skill]) -> bool:
    """Whether a skill of an added folder is renamed because of a clash.

    An added folder's command does so only for an alias. Against a name, it just loses.
    """
    if not names.is_added(skill):
        return False
    if skill.name in aliases:
        return True
    return skill.kind is Kind.SKILL and (skill.name in holders or skill.header.name in aliases)


def _with_prefixes(clashing: list[Skill], in_use: dict[str, Skill]) -> Iterator[Skill]:
    """The clashing skills under their prefixed names.

    A skill and a command that would get the same prefixed name are both dropped.
    """
    renamed = list(names.qualified(clashing, in_use, always=True))
    copies = Counter(skill.name for skill in renamed)
    for skill in renamed:
        if copies[skill.name] > 1:
            text = f"Two files would both go by {skill.name}, so neither is offered."
            skill = skill.because(State.SHADOWED, Reason(Cause.SHADOWED, text))
        yield skill


def _first_built_in(skills: list[Skill]) -> int:
    """Where late and renamed skills go: before the first name of a built-in command."""
    for at, skill in enumerate(skills):
        if skill.name in BUILT_IN_COMMANDS and skill.state is State.ACTIVE:
            return at
    return len(skills)


def _place(skill: Skill) -> tuple[object, ...]:
    """A skill's sort key in the listing. Skills with the same key stay in load order."""
    if skill.tier is Tier.PLUGIN and skill.kind is Kind.WORKFLOW:
        return (_Part.PLUGIN_WORKFLOWS,)
    if bundled.is_command(skill):
        return (_Part.BUNDLED_COMMANDS,)
    if skill.tier in _NOT_OWN:
        return (_Part.PLUGINS_AND_BUNDLED,)
    if skill.kind is Kind.COMMAND:
        return (_Part.COMMANDS, sort_key(skill.name))
    if skill.kind is Kind.WORKFLOW:
        return (_Part.WORKFLOWS, sort_key(skill.name))
    return (_Part.SKILLS,)


def _late_names(
    later: list[Skill], holders: dict[str, Skill], aliases: dict[str, Skill], world: World
) -> Iterator[Skill]:
    """The conditional and discovered skills, with their names settled.

    A conditional skill never takes a name that is in use. Of two such, the last stays.
    """
    last = {skill.name: skill for skill in later if not skill.root.is_nested}
    active = [skill for skill in later if skill.state is State.ACTIVE]
    scoped = [skill for skill in active if skill.root.scope]
    unscoped = [skill for skill in active if not skill.root.scope]
    awake = {skill.name: skill for skill in unscoped if last[skill.name] is skill}
    beneath_alias = [skill.name for skill in scoped if names.is_added(skill)]
    in_use = dict.fromkeys(BUILT_IN_NAMES) | awake | holders
    in_use |= {name: aliases[name] for name in beneath_alias if name in aliases}
    renamed = {skill.id: skill for skill in names.qualified(scoped, in_use)}
    for skill in later:
        if skill.root.scope:
            yield renamed.get(skill.id, skill)
        elif loss := _late_loss(skill, holders.get(skill.name), last[skill.name], world):
            yield skill.because(State.SHADOWED, loss)
        else:
            yield skill


def _late_loss(skill: Skill, holder: Skill | None, last: Skill, world: World) -> Reason | None:
    rule = "a skill with paths never takes a name that is in use"
    if holder:
        return names.lost_to(holder, skill, world, rule)
    if skill.name in BUILT_IN_NAMES:
        return Reason(Cause.NAME_UNUSABLE, f"/{skill.name} is a built-in command, and {rule}.")
    if last is not skill:
        return names.lost_to(last, skill, world, "of two skills with paths, the last to load stays")
    return None


class _Restrictions:
    """The fields and settings that hide a loaded skill from the model, or switch it off."""

    def __init__(self, survey: Survey) -> None:
        self.overrides = survey.settings.table("skillOverrides")
        self.permissions = SkillPermissions(survey.settings)
        self.no_listing = no_listing(survey.world, survey.settings)

    def applied(self, skill: Skill) -> Skill:
        """The skill under its switches. The strictest sets its state, and the others are notes."""
        if skill.state not in (State.ACTIVE, State.STANDBY, State.UNDISCOVERED):
            return skill
        verdicts = sorted(self._verdicts(skill), key=lambda verdict: -verdict[0].distance)
        if not verdicts:
            return skill
        strictest = verdicts[0][0]
        narrows_active = skill.state is State.ACTIVE and strictest is not State.ACTIVE
        if narrows_active or strictest is State.OFF:
            skill = skill._replace(notes=skill.reasons).because(*verdicts.pop(0))
        return skill._replace(notes=(*skill.notes, *(reason for _, reason in verdicts)))

    def _verdicts(self, skill: Skill) -> list[tuple[State, Reason]]:
        verdicts = self._overridden(skill) if self.overrides else []
        if bundled.is_hidden_from_model(skill):
            cause = "disable-model-invocation"
            if skill.tier is Tier.BUNDLED:
                cause = "The agent"
            way = f"typing /{' or /'.join(skill.handles or [skill.name])} at the start of a message"
            text = f"{cause} hides it from the model, so only {way} runs it."
            reason = Reason(Cause.USER_ONLY, text, key="disable-model-invocation")
            verdicts.append((State.USER_ONLY, reason))
        elif names.lacks_description(skill):
            text = "A plugin's skill is not listed unless it has a description."
            reason = Reason(Cause.NO_DESCRIPTION, text, key="description")
            verdicts.append((State.USER_ONLY, reason))
        if self.no_listing:
            verdicts.append((State.USER_ONLY, self.no_listing))
        if denial := self.permissions.denial(skill):
            state = State.USER_ONLY if self.permissions.denies_all else State.ACTIVE
            verdicts.append((state, denial))
        return verdicts

    def _overridden(self, skill: Skill) -> list[tuple[State, Reason]]:
        key = skill.name if skill.name in self.overrides else names.unqualified(skill)
        override = self.overrides.get(key)
        if override and override.value in _LEVELS and skill.tier is not Tier.PLUGIN:
            state, effect = _LEVELS[override.value]
            text = f'skillOverrides sets {key} to "{override.value}", which {effect}.'
            return [(state, Reason(Cause.OVERRIDDEN, text, override.path, key))]
        for name in (skill.name, skill.alias):
            if (aimed := self.overrides.get(name)) and aimed.value in _LEVELS:
                limit = f"knows it only as {skill.name}"
                if skill.tier is Tier.PLUGIN:
                    limit = "does not reach plugin skills"
                text = f'skillOverrides sets {name} to "{aimed.value}", but {limit}.'
                return [(State.ACTIVE, Reason(Cause.OVERRIDE_IGNORED, text, aimed.path, name))]
        return []
