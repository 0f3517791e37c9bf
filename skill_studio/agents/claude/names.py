"""Who gets a name, and who gets an alias."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from skill_studio.agents.claude.built_in import BUILT_IN_COMMANDS, BUNDLED_ALIASES
from skill_studio.agents.claude.bundled import is_hidden_from_model
from skill_studio.agents.claude.places import SKILLS_FOLDER
from skill_studio.core.cause import Cause, Reason, Rival
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.sources.world import World

_ALIAS = re.compile(r"[\w.:-]{1,256}")


def lacks_description(skill: Skill) -> bool:
    """Whether having no description keeps it out of the listing, as it does in a plugin."""
    return skill.tier is Tier.PLUGIN and not (skill.header.description or skill.header.when_to_use)


def is_added(skill: Skill) -> bool:
    return bool(skill.root.scope) and not skill.root.is_nested


def lost_to(winner: Skill, loser: Skill, world: World, rule: str = "") -> Reason:
    where = f" at {world.pretty(winner.path)}" if winner.path else ""
    # Under some rules it is still listed.
    outcome = "loses its name to" if rule else "is hidden by"
    rule = rule or _deciding_rule(winner, loser)
    text = f"{loser.name} {outcome} the {winner.tier} {winner.kind}{where}: {rule}."
    return Reason(Cause.SHADOWED, text, facts=Rival(winner.id))


def _deciding_rule(winner: Skill, loser: Skill) -> str:
    if winner.kind is not loser.kind and Tier.BUNDLED not in (winner.tier, loser.tier):
        return f"a {winner.kind} comes before a {loser.kind}"
    if winner.tier is not loser.tier:
        return f"{winner.tier} comes before {loser.tier}"
    if winner.tier is Tier.PROJECT and winner.root.path != loser.root.path:
        return "the folder nearest to the working folder comes first"
    if winner.kind is Kind.WORKFLOW and winner.tier is not Tier.PLUGIN:
        return "the last file keeps it"
    return "the first to load keeps it"


def first_of_each_name(skills: list[Skill], world: World) -> Iterator[Skill]:
    """The skills, with the later copies of each name marked as losers.

    The first copy wins. If it is hidden from the model, the model gets the next that is not.
    """
    for_user: dict[str, Skill] = {}
    for_model: dict[str, Skill] = {}
    for skill in skills:
        winner = for_user.setdefault(skill.name, skill)
        if not is_hidden_from_model(skill) and not lacks_description(skill):
            for_model.setdefault(skill.name, skill)
        if winner is skill:
            yield skill
        elif for_model.get(skill.name) is skill:
            rule = "typing the name runs that one, and the model gets this one"
            yield skill.noting(lost_to(winner, skill, world, rule))
        else:
            yield skill.because(State.SHADOWED, lost_to(winner, skill, world))


def alias_holders(skills: Iterable[Skill]) -> dict[str, Skill]:
    """For each alias, the first of the skills that wants it."""
    holders: dict[str, Skill] = {}
    for skill in skills:
        for alias in wanted_aliases(skill):
            holders.setdefault(alias, skill)
    return holders


def qualified(
    scoped: list[Skill], holders: Mapping[str, Skill | None], *, always: bool = False
) -> Iterator[Skill]:
    """The scoped skills as they are listed.

    Skills of nested and added folders say where they apply, and take a prefix on a clash. `holders`
    has the names in use, with `None` for a built-in command. With `always`, the clash is already
    known, and may be one of aliases.
    """
    copies = Counter(skill.name for skill in scoped)
    first: dict[str, Skill] = {}
    for skill in scoped:
        name = skill.name
        scope = skill.root.scope
        rival = holders.get(name) or first.setdefault(name, skill)
        suffix = f"(from {scope}/{SKILLS_FOLDER} — applies when working on files under {scope}/)"
        if name in holders:
            suffix = (
                f'(scoped to {scope}/ — use this instead of the unscoped "{name}" skill '
                f"when the files being changed are under {scope}/)"
            )
        if always or name in holders or copies[name] > 1:
            text = f"Its name or alias is in use, so it goes by {scope}:{name}."
            note = Reason(Cause.RENAMED, text, facts=None if rival is skill else Rival(rival.id))
            skill = skill._replace(name=f"{scope}:{name}").noting(note)
        yield skill._replace(suffix=suffix)


def unqualified(skill: Skill) -> str:
    """Its name without the folder that a clash put before it."""
    if skill.root.scope:
        return skill.name.removeprefix(f"{skill.root.scope}:")
    return skill.name


def with_handles(skills: list[Skill]) -> Iterator[Skill]:
    """The skills, each with the names that it can be called by.

    A `name` field is a second way in, unless something else goes by it.
    """
    taken = {skill.name for skill in skills if skill.state is State.ACTIVE} | BUILT_IN_COMMANDS
    of_losers: set[str] = set()
    for skill in skills:
        if skill.state is not State.ACTIVE and not _lost_at_start(skill):
            yield skill
            continue
        wanted = wanted_aliases(skill)
        free = [alias for alias in wanted if alias not in taken]
        if skill.state is State.SHADOWED:
            # The user can still type it. For the model, the alias goes to the next that wants it.
            of_losers.update(free)
            yield skill._replace(handles=tuple(free))
            continue
        taken.update(free)
        is_shown = bool(free) and free[0] == wanted[0] and free[0] not in of_losers
        alias = free[0] if is_shown and skill.tier is not Tier.BUNDLED else ""
        yield skill._replace(alias=alias, handles=(skill.name, *free))


def _lost_at_start(skill: Skill) -> bool:
    if skill.state is not State.SHADOWED or skill.tier is Tier.BUNDLED:
        return False
    return skill.tier is Tier.PLUGIN or not skill.header.condition


def wanted_aliases(skill: Skill) -> list[str]:
    if skill.tier is Tier.BUNDLED and skill.name in BUNDLED_ALIASES:
        return [BUNDLED_ALIASES[skill.name]]
    name = skill.header.name
    if (name == skill.name and skill.tier is not Tier.PLUGIN) or not _ALIAS.fullmatch(name):
        return []
    if skill.tier is Tier.PLUGIN:
        bare = name.removeprefix(f"{skill.root.group}:")
        # A command in a sub-folder keeps that folder in its alias.
        prefix = skill.name.rpartition(":")[0]
        return [f"{prefix}:{bare}", bare]
    keeps_own_name = unqualified(skill) == skill.name
    return [name] if skill.kind is Kind.SKILL and keeps_own_name else []
