"""A simulated run of the agent. Nothing is sent, run or written."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Kind, Skill, State
from skill_studio.core.steps import Caller, Invoke, Touch, parse_step
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import Outcome
from skill_studio.engine.survey import Progress, Survey
from skill_studio.sources.repository import git_ignored


class Touched(NamedTuple):
    step: str
    listing: Listing
    """Only what is newly announced."""
    discovered: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    """Folders with skills that were passed over because git ignores them."""
    woken: tuple[tuple[Skill, str], ...] = ()
    """Each with the pattern that matched."""

    @property
    def events(self) -> list[str]:
        events = [f"Found the skills of {folder}/" for folder in self.discovered]
        events += [f"Skipped the skills of {folder}/, which git ignores" for folder in self.ignored]
        events += [f"{pattern} woke {skill.name}" for skill, pattern in self.woken]
        return events or ["Nothing new"]


class Invoked(NamedTuple):
    step: str
    outcome: Outcome
    skill: Skill | None = None
    reason: Reason | None = None
    fork: bool = False
    content: str = ""

    @property
    def summary(self) -> str:
        ran = "ran in a sub-agent" if self.fork else "ran inline"
        return {Outcome.RAN: ran, Outcome.ASKS: "asks first"}.get(self.outcome, self.outcome)


@dataclass(frozen=True)
class Conversation:
    catalog: Catalog
    """As it stands after the last turn."""
    turns: tuple[Touched | Invoked, ...] = ()

    def then(self, step: str) -> "Conversation":
        parsed = parse_step(step)
        if isinstance(parsed, Touch):
            catalog, touched = _touch(self.catalog, step, parsed.path)
            return Conversation(catalog, (*self.turns, touched))
        return Conversation(self.catalog, (*self.turns, _invoke(self.catalog, step, parsed)))

    def through(self, steps: Iterable[str]) -> "Conversation":
        conversation = self
        for step in steps:
            conversation = conversation.then(step)
        return conversation


def _touch(catalog: Catalog, step: str, text: str) -> tuple[Catalog, Touched]:
    path = catalog.world.relative(catalog.world.path(text))
    if path is None:
        return catalog, Touched(step, Listing())
    holders = _holders_on_the_way(catalog, path)
    ignored = git_ignored(catalog.world, holders)
    discovered = tuple(holder for holder in holders if holder not in ignored)
    survey = _with_nested(catalog, discovered)
    progress = Progress(catalog.progress.discovered.union(discovered), catalog.progress.woken)
    skills = catalog.rules.lister.settle(survey, progress) if discovered else catalog.skills
    waiting = ((skill, skill.header.condition) for skill in skills if skill.state is State.STANDBY)
    woken = tuple(
        (skill, pattern)
        for skill, condition in waiting
        if condition and (pattern := condition.match(path))
    )
    if not discovered and not woken:
        return catalog, Touched(step, Listing(), ignored=tuple(sorted(ignored)))
    after = catalog.advanced(
        survey, replace(progress, woken=progress.woken.union(skill.id for skill, _ in woken))
    )
    return after, Touched(step, after.announcements[-1], discovered, tuple(sorted(ignored)), woken)


def _holders_on_the_way(catalog: Catalog, path: str) -> list[str]:
    nested, parts = catalog.rules.scanner.nested_folder, path.split("/")
    folders = ("/".join(parts[:length]) for length in range(1, len(parts)))
    new = (folder for folder in folders if folder not in catalog.progress.discovered)
    return [
        folder for folder in new if nested and os.path.isdir(catalog.world.cwd / folder / nested)
    ]


def _with_nested(catalog: Catalog, holders: tuple[str, ...]) -> Survey:
    survey = catalog.survey
    kept = (
        skill
        for skill in survey.skills
        if not (skill.root.is_nested and skill.root.scope in holders)
    )
    found = (
        skill
        for holder in holders
        for skill in catalog.rules.scanner.read_nested(survey, holder, catalog.reader)
    )
    return replace(survey, skills=(*kept, *found))


def reached_by(catalog: Catalog, name: str, caller: Caller) -> Skill | None:
    """The user gets the first skill of a name, and the model the first that it was told of."""
    candidates = [skill for skill in catalog.skills if name in skill.handles]
    if caller is Caller.MODEL:
        candidates = [skill for skill in candidates if skill.kind is not Kind.PROMPT]
    listed = [skill for skill in candidates if skill.state.is_listed and caller is Caller.MODEL]
    return next(iter(listed or candidates), None)


def _invoke(catalog: Catalog, step: str, call: Invoke) -> Invoked:
    skill = reached_by(catalog, call.name, call.caller)
    if skill is None:
        if catalog.spelt(call.name) != call.name.removeprefix("/"):
            text = "The skill's name is stored in another Unicode form than this (NFC and NFD)."
            return Invoked(step, Outcome.UNKNOWN, reason=Reason(Cause.NOT_FOUND, text))
        nearest = next(iter(catalog.named(call.name)), None)
        return Invoked(step, Outcome.UNKNOWN, reason=nearest.reason if nearest else None)
    render = (
        catalog.rules.runner.render_call
        if call.caller is Caller.MODEL
        else catalog.rules.runner.render
    )
    content = render(catalog.survey, skill, catalog.document(skill), call.typed)
    outcome, reason = catalog.rules.runner.admit(catalog.survey, skill, call.caller, content)
    sent = "" if outcome is Outcome.REFUSED else content.text
    return Invoked(step, outcome, skill, reason, catalog.rules.runner.forks(skill), sent)
