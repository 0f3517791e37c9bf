"""A simulated run of the agent. Nothing is sent, run or written."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Kind, Skill, State
from skill_studio.core.steps import Caller, Delegate, Invoke, Mention, Restart, Touch, parse_step
from skill_studio.core.sub_agent import SubAgent
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.runner import CallOutcome
from skill_studio.engine.sub_agents import no_such_agent, preloads
from skill_studio.engine.survey import ActivationState, Survey
from skill_studio.engine.turns import Delegated, Invoked, Restarted, Touched, Turn
from skill_studio.sources.repository import git_ignored

_SEVERAL_MENTIONS = "When one text woke several skills, the agent was seen to wake only one"
_FOUND_LATER = "The file is not there, so the skills on its way are found only with the next step"


@dataclass(frozen=True)
class Conversation:
    catalog: Catalog
    """As it stands after the last turn."""
    turns: tuple[Turn, ...] = ()
    _unentered: tuple[str, ...] = field(default=(), repr=False)
    """Mentioned files that are not there. The agent looks into their folders a turn late."""

    def then(self, step: str) -> "Conversation":
        match parse_step(step):
            case Touch(path):
                return self._after(*_touch(self.catalog, step, [path], [*self._unentered, path]))
            case Mention(path):
                return self._mentioning(step, self._mentioned(path))
            case Invoke() as call:
                return self._caught_up()._invoking(step, call)
            case Delegate(name):
                current = self._caught_up()
                return current._after(current.catalog, _delegate(current.catalog, step, name))
            case Restart.CLEAR if reached_by(self.catalog, "clear", Caller.USER):
                # A skill may take the command's name.
                return self._caught_up()._invoking(step, Invoke(Caller.USER, "clear", ""))
            case Restart() as how:
                return self._after(*_restart(self.catalog, step, how))

    def through(self, steps: Iterable[str]) -> "Conversation":
        conversation = self
        for step in steps:
            conversation = conversation.then(step)
        return conversation

    def _after(self, catalog: Catalog, turn: Turn, unentered: Sequence[str] = ()) -> "Conversation":
        return Conversation(catalog, (*self.turns, turn), tuple(unentered))

    def _caught_up(self) -> "Conversation":
        catalog, _ = _touch(self.catalog, "", [], self._unentered)
        return Conversation(catalog, self.turns)

    def _mentioned(self, path: str) -> list[str]:
        """The files that a message with this one mention touches."""
        written = path.removeprefix("@")
        if " " in written and not written.startswith('"'):
            written = f'"{written}"'
        return self.catalog.rules.runner.mentions(f"@{written}")

    def _mentioning(
        self, step: str, files: list[str], invoked: Invoked | None = None
    ) -> "Conversation":
        world = self.catalog.world
        present = [file for file in files if os.path.exists(world.path(file))]
        catalog, touched = _touch(self.catalog, step, files, [*self._unentered, *present])
        missing = list(set(files).difference(present))
        if len(set(files)) > 1 and len(touched.woken) > 1:
            touched = touched._replace(remark=_SEVERAL_MENTIONS)
        elif _touch(catalog, step, [], missing)[1].discovered:
            touched = touched._replace(remark=_FOUND_LATER)
        turn = invoked._replace(mentioned=touched) if invoked else touched
        return self._after(catalog, turn, sorted(missing))

    def _invoking(self, step: str, call: Invoke) -> "Conversation":
        invoked = _invoke(self.catalog, step, call)
        files = self.catalog.rules.runner.mentions(_text_with_mentions(self.catalog, call, invoked))
        if files:
            return self._mentioning(step, files, invoked)
        return self._after(self.catalog, invoked)


def reached_by(catalog: Catalog, name: str, caller: Caller) -> Skill | None:
    """The skill that a call reaches.

    The user gets the first of a name, and the model the first that it was told of.
    """
    candidates = [skill for skill in catalog.skills if name in skill.handles]
    if caller is Caller.MODEL:
        candidates = [skill for skill in candidates if not _is_for_typing_only(skill, name)]
        candidates.sort(key=lambda skill: not skill.state.is_listed)
    return next(iter(candidates), None)


def _is_for_typing_only(skill: Skill, name: str) -> bool:
    is_losers_alias = skill.state is State.SHADOWED and name != skill.name
    return is_losers_alias or skill.kind is Kind.PROMPT


def _invoke(catalog: Catalog, step: str, call: Invoke) -> Invoked:
    skill = reached_by(catalog, call.name, call.caller)
    if skill is None:
        return _miss(catalog, step, call)
    runner = catalog.rules.runner
    render = runner.render_call if call.caller is Caller.MODEL else runner.render
    content = render(catalog.survey, skill, catalog.document(skill), call.typed)
    outcome, reason = runner.admit(catalog.survey, skill, call.caller, content)
    sent = "" if outcome is CallOutcome.REFUSED else content.text
    return Invoked(step, outcome, skill, reason, runner.forks(skill), sent)


def _miss(catalog: Catalog, step: str, call: Invoke) -> Invoked:
    if catalog.rules.runner.is_own_command(catalog.survey, call.name, call.caller):
        if call.caller is Caller.MODEL:
            text = f"/{call.name} is a command of the client's own, which the model cannot call."
        else:
            text = f"No skill runs: /{call.name} is the client's own command, and is not modelled."
        return Invoked(step, CallOutcome.REFUSED, reason=Reason(Cause.NOT_MODELLED, text))
    if catalog.spelt(call.name) != call.name.removeprefix("/"):
        text = "The skill's name is stored in another Unicode form than this (NFC and NFD)."
        return Invoked(step, CallOutcome.UNKNOWN, reason=Reason(Cause.NOT_FOUND, text))
    nearest = catalog.furthest(call.name)
    return Invoked(step, CallOutcome.UNKNOWN, reason=nearest.reason if nearest else None)


def _text_with_mentions(catalog: Catalog, call: Invoke, invoked: Invoked) -> str:
    """The text of a call in which mentions count.

    The model's own arguments mention nothing, and an unknown command is sent as a plain message.
    """
    if invoked.outcome is CallOutcome.UNKNOWN and call.caller is Caller.USER:
        return call.typed
    if invoked.outcome is not CallOutcome.RAN or invoked.skill is None:
        return ""
    if call.caller is Caller.MODEL and "@" in call.typed:
        return catalog.render(invoked.skill).text
    return invoked.content


def _restart(catalog: Catalog, step: str, how: Restart) -> tuple[Catalog, Restarted]:
    if how is Restart.RESUME:
        after = catalog.advanced(catalog.survey, ActivationState())
    else:
        after = Catalog.of(catalog.rules, catalog.survey, catalog.reader)
    awake = {skill.id for skill in catalog.skills if not skill.state.can_wake}
    asleep = tuple(skill for skill in after.skills if skill.state.can_wake and skill.id in awake)
    return after, Restarted(step, after.announcements[-1], asleep, how is Restart.RESUME)


def _delegate(catalog: Catalog, step: str, name: str) -> Delegated:
    survey = catalog.survey
    agent = survey.cast.find(name) if survey.cast else None
    if agent is None:
        cause = Cause.NOT_FOUND if survey.cast else Cause.NOT_MODELLED
        reason = Reason(cause, no_such_agent(survey, name))
        return Delegated(step, CallOutcome.UNKNOWN, Listing(), reason)
    if agent.denial:
        return Delegated(step, CallOutcome.REFUSED, Listing(), agent.denial)
    its_survey = replace(survey, world=replace(survey.world, sub_agent=agent.name))
    its_own = Catalog(catalog.rules, its_survey, catalog.reader)
    return start_of(agent, its_own.advanced(its_survey, catalog.progress), step)


def start_of(agent: SubAgent, catalog: Catalog, step: str = "") -> Delegated:
    """What a sub-agent starts with. The catalog is its own."""
    asked = tuple(preloads(agent, catalog.skills))
    texts = []
    for name, skill, dropped in asked:
        if skill is None or dropped:
            continue
        content = catalog.render(skill)
        outcome, reason = catalog.rules.runner.admit(catalog.survey, skill, Caller.PRELOAD, content)
        if reason and outcome is CallOutcome.REFUSED:
            text = f"It does not start, because it preloads {name}. {reason.text}"
            return Delegated(step, outcome, Listing(), reason._replace(text=text))
        texts.append(content.text.rstrip("\n"))
    lack = None
    if agent.tool_withheld_by:
        lack = Reason(Cause.NO_SKILL_TOOL, "It has no Skill tool, so it gets no listing.")
    return Delegated(step, CallOutcome.RAN, catalog.listing, lack, asked, "\n\n".join(texts))


def _touch(
    catalog: Catalog, step: str, files: Sequence[str], entering: Sequence[str]
) -> tuple[Catalog, Touched]:
    """The catalog after files are touched, and the turn.

    `files` are held against `paths`, and nested skills are looked for on the way to those of
    `entering`.
    """
    holders = list(dict.fromkeys(_new_holders(catalog, _inside(catalog, entering))))
    ignored = git_ignored(catalog.world, holders)
    discovered = tuple(holder for holder in holders if holder not in ignored)
    survey = _with_nested(catalog, discovered)
    progress = catalog.progress._replace(discovered=catalog.progress.discovered.union(discovered))
    skills: Sequence[Skill] = catalog.skills
    if discovered:
        skills = catalog.rules.lister.settle(survey, progress)
    woken = tuple(_woken(skills, _inside(catalog, files)))
    noticed = tuple((skill, pattern) for skill, pattern in woken if skill.state is not State.OFF)
    turn = Touched(step, Listing(), discovered, tuple(sorted(ignored)), noticed)
    if not discovered and not woken:
        return catalog, turn
    awake = progress.woken.union(skill.id for skill, _ in woken)
    after = catalog.advanced(survey, progress._replace(woken=awake))
    return after, turn._replace(listing=after.announcements[-1])


def _inside(catalog: Catalog, files: Iterable[str]) -> list[str]:
    """The files that lie in the working folder, as paths from it. Others do nothing."""
    world = catalog.world
    paths = (world.relative(world.path(file)) for file in files)
    return list(filter(None, paths))


def _woken(skills: Iterable[Skill], paths: list[str]) -> Iterator[tuple[Skill, str]]:
    for skill in skills:
        # One that is switched off wakes all the same, and only then is a call to it refused.
        is_off_asleep = skill.state is State.OFF and skill.has_cause(Cause.STANDBY)
        is_asleep = skill.state is State.STANDBY or is_off_asleep
        condition = skill.header.condition if is_asleep else None
        if condition and (pattern := next(filter(None, map(condition.match, paths)), None)):
            yield skill, pattern


def _new_holders(catalog: Catalog, paths: list[str]) -> Iterator[str]:
    nested = catalog.rules.scanner.nested_folders
    for path in paths:
        parts = path.split("/")
        for length in range(1, len(parts)):
            folder = "/".join(parts[:length])
            is_new = folder not in catalog.progress.discovered
            if is_new and any(os.path.isdir(catalog.world.cwd / folder / each) for each in nested):
                yield folder


def _with_nested(catalog: Catalog, holders: tuple[str, ...]) -> Survey:
    survey = catalog.survey
    if not holders:
        return survey
    skills = [
        each for each in survey.skills if not (each.root.is_nested and each.root.scope in holders)
    ]
    for holder in holders:
        skills += catalog.rules.scanner.read_nested(survey, holder, catalog.reader)
    return replace(survey, skills=tuple(skills))
