"""What a sub-agent is offered, and which skills it starts with."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.phrases import first_few
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.core.sub_agent import Cast, SubAgent
from skill_studio.engine.catalog import furthest_of
from skill_studio.engine.survey import Survey

_NAMES_SHOWN = 12
# These keep a skill from the model's call, and still let it be preloaded.
_HIDES_ONLY_THE_CALL = (Cause.DENIED, Cause.NO_DESCRIPTION, Cause.NO_SKILL_TOOL, Cause.PRELOADED)


class Preload(NamedTuple):
    """One name in an agent's `skills`."""

    name: str
    skill: Skill | None
    dropped: Reason | None = None


def chosen_agent(survey: Survey) -> SubAgent | None:
    """The sub-agent that the answers are about, if one was asked for."""
    if survey.cast is None or survey.world.sub_agent is None:
        return None
    return survey.cast.find(survey.world.sub_agent)


def agent_model(survey: Survey) -> str | None:
    """The model that an agent's definition chooses, in place of the usual one."""
    chosen = chosen_agent(survey)
    if chosen and chosen.model:
        return chosen.model
    main = survey.cast.main if survey.cast else None
    return main.model if main and not survey.world.model else None


def no_such_agent(survey: Survey, name: str) -> str:
    if survey.cast is None:
        return "This agent's sub-agents are not modelled."
    names = first_few(survey.cast.names, _NAMES_SHOWN)
    return f'No sub-agent is named "{name}". There are {names}.'


def preloads(agent: SubAgent, skills: Sequence[Skill]) -> list[Preload]:
    """What becomes of each name, were the sub-agent to start now."""
    return list(_preloads(agent, _by_name(skills)))


def as_agents_see(survey: Survey, skills: list[Skill]) -> list[Skill]:
    """The settled skills, less what the agent in use cannot reach, and with the failed preloads."""
    if survey.cast is None:
        return skills
    chosen = chosen_agent(survey)
    skills = _with_preload_notes(survey.cast, chosen, skills)
    acting = chosen or survey.cast.main
    if acting is None or acting.tool_withheld_by is None:
        return skills
    role = "sub-agent" if chosen else "main agent"
    text = f"The {role} {acting.name} has no Skill tool, so it is told of no skill."
    reason = Reason(Cause.NO_SKILL_TOOL, text, acting.path, acting.tool_withheld_by)
    return [_without_tool(skill, reason) for skill in skills]


def _without_tool(skill: Skill, reason: Reason) -> Skill:
    if skill.state.can_wake:
        return skill.noting(reason)
    if not skill.state.is_listed:
        return skill
    preloaded = next((note for note in skill.notes if note.cause is Cause.PRELOADED), None)
    others = tuple(each for each in skill.reasons if each is not preloaded)
    return skill._replace(notes=others).because(State.USER_ONLY, preloaded or reason)


def _with_preload_notes(cast: Cast, chosen: SubAgent | None, skills: list[Skill]) -> list[Skill]:
    """The skills, with notes on their preloading. With a sub-agent chosen, only its list counts."""
    asking = [agent for agent in ([chosen] if chosen else cast.agents) if agent.skills]
    if not asking:
        return skills
    index = _by_name(skills)
    noted: dict[str, Skill] = {}
    for agent in asking:
        for name, skill, note in _preloads(agent, index):
            if chosen:
                text = f"The sub-agent {agent.name} starts with its whole text."
                note = note or Reason(Cause.PRELOADED, text, agent.path, name)
            elif agent is cast.main:
                note = _dropped(agent, name, "nothing is preloaded into the main agent")
            if skill and note:
                noted[skill.id] = noted.get(skill.id, skill).noting(note)
    return [noted.get(skill.id, skill) for skill in skills]


def _by_name(skills: Sequence[Skill]) -> dict[str, Skill]:
    """The skill that each name means: the first that it invokes, or else the furthest copy."""
    own = [skill for skill in skills if skill.kind not in (Kind.SERVER, Kind.PROMPT)]
    named = []
    for skill in own:
        named.append((skill.name, skill))
        if skill.tier is Tier.PLUGIN:
            named.append((skill.name.partition(":")[2], skill))
    invoked = {handle: skill for skill in reversed(own) for handle in skill.handles}
    return furthest_of(named) | invoked


def _preloads(agent: SubAgent, index: dict[str, Skill]) -> Iterator[Preload]:
    for name in agent.skills:
        skill = index.get(name)
        if skill is None:
            yield Preload(name, None, _dropped(agent, name, "no skill has that name"))
        elif obstacle := _obstacle(skill):
            yield Preload(name, skill, _dropped(agent, name, obstacle))
        else:
            yield Preload(name, skill)


def _obstacle(skill: Skill) -> str | None:
    if skill.state.is_listed:
        return None
    if skill.state.can_wake:
        return "the skill is left out until a file has woken it"
    if skill.state is not State.USER_ONLY:
        return f"the skill is {skill.state}, and is left out"
    if skill.cause in _HIDES_ONLY_THE_CALL:
        return None
    return "a skill that is hidden from the model is left out"


def _dropped(agent: SubAgent, name: str, why: str) -> Reason:
    text = f"The agent {agent.name} lists {name} under skills, but {why}."
    return Reason(Cause.PRELOAD_DROPPED, text, agent.path, name)
