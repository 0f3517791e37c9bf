"""What the model's replies mean for a prompt, and for one skill."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath
from typing import Literal, NamedTuple

from skill_studio.core.skill import SKILL_FILE, Skill
from skill_studio.core.steps import Caller
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import Failure, ModelChoice
from skill_studio.engine.conversation import reached_by
from skill_studio.sources.evals import Trigger
from skill_studio.triggers.live.poll import LiveRun


class LiveOutcome(StrEnum):
    FIRED = "fired"
    LOST = "lost"
    NONE = "none"
    ERROR = "error"


@dataclass(frozen=True)
class Tally:
    """All runs of one prompt."""

    prompt: str
    calls: Counter[str]
    """By the skill's name. The empty name counts the runs in which none was called."""
    errors: tuple[str, ...] = ()

    @property
    def runs(self) -> int:
        return self.calls.total() + len(self.errors)

    @property
    def chosen(self) -> str:
        return max(sorted(self.calls), key=self.calls.__getitem__, default="")

    @property
    def outcome(self) -> LiveOutcome:
        """With no skill in question, none can lose."""
        if self.errors:
            return LiveOutcome.ERROR
        return LiveOutcome.FIRED if self.chosen else LiveOutcome.NONE

    @property
    def summary(self) -> str:
        parts = [
            f"{name or 'no skill'} in {count:,} of {self.runs:,}"
            for name, count in self.calls.most_common()
        ]
        text = f"The model chose {', '.join(parts)}." if parts else ""
        if self.errors:
            text += f" {len(self.errors):,} of {self.runs:,} got no answer. {self.errors[0]}"
        return text.strip() or "No skill is listed, so the model was not asked."


@dataclass(frozen=True)
class Verdict:
    skill: Skill
    tally: Tally
    """Empty for a skill that is not listed."""

    @property
    def fired(self) -> int:
        return self.tally.calls[self.skill.name]

    @property
    def rival(self) -> str:
        """The other skill that was called most."""
        others = sorted(self.tally.calls.keys() - {"", self.skill.name})
        return max(others, key=self.tally.calls.__getitem__, default="")

    @property
    def outcome(self) -> LiveOutcome:
        tally = self.tally
        if tally.errors:
            return LiveOutcome.ERROR
        if self.fired * 2 > tally.runs:
            return LiveOutcome.FIRED
        to_others = tally.runs - self.fired - tally.calls[""]
        if to_others and to_others >= tally.calls[""]:
            return LiveOutcome.LOST
        return LiveOutcome.NONE

    def passes(self, should_trigger: bool) -> bool:
        """It takes more than half of the runs either way, so an even split never passes."""
        if self.tally.errors:
            return False
        if should_trigger:
            return self.outcome is LiveOutcome.FIRED
        return not self.fired or self.fired * 2 < self.tally.runs

    @property
    def label(self) -> str:
        if self.outcome is LiveOutcome.LOST:
            return f"lost to {self.rival}"
        return self.outcome

    @property
    def summary(self) -> str:
        if self.skill.state.is_listed:
            return self.tally.summary
        return unlisted_note(self.skill)


class Trial(NamedTuple):
    """One trigger test."""

    trigger: Trigger
    verdict: Verdict

    @property
    def passed(self) -> bool:
        return self.verdict.passes(self.trigger.should_trigger)

    @property
    def result(self) -> Literal["passed", "missed", "errors"]:
        if self.verdict.outcome is LiveOutcome.ERROR:
            return "errors"
        return "passed" if self.passed else "missed"


def trials_of(
    catalog: Catalog, poll: LiveRun, skill: Skill, triggers: Iterable[Trigger]
) -> list[Trial]:
    return [Trial(each, verdict_on(catalog, poll, skill, each.prompt)) for each in triggers]


def score(trials: Sequence[Trial]) -> str:
    counts = Counter(trial.result for trial in trials)
    text = f"{counts['passed']:,} of {plural(len(trials), 'test')} passed"
    if counts["errors"]:
        text += f", {counts['missed']:,} missed, and {counts['errors']:,} got no answer"
    return f"{text}."


def tally_of(catalog: Catalog, poll: LiveRun, prompt: str) -> Tally:
    replies = poll.replies(prompt) if prompt in poll.prompts else []
    names = [_name(catalog, reply.called) for reply in replies if isinstance(reply, ModelChoice)]
    errors = tuple(reply.text for reply in replies if isinstance(reply, Failure))
    return Tally(prompt, Counter(names), errors)


def verdict_on(catalog: Catalog, poll: LiveRun, skill: Skill, prompt: str) -> Verdict:
    if not skill.state.is_listed:
        return Verdict(skill, Tally(prompt, Counter()))
    return Verdict(skill, tally_of(catalog, poll, prompt))


def listed_text(catalog: Catalog, name: str) -> str:
    """A skill's description as the model saw it, or why there is none."""
    skill = catalog.furthest_copies.get(name)
    if skill is None or skill.id not in catalog.entries:
        return "(not in the listing that we know)"
    return catalog.entries[skill.id].text or "(listed by name only)"


def unlisted_note(skill: Skill) -> str:
    cause = skill.reason.text if skill.reason else ""
    return f"It is not listed, so the model was not asked. {cause}".strip()


def source_note(poll: LiveRun) -> str:
    if not poll.prompts:
        return "No request was made."
    source = "The model's own choice:" if poll.answering else "No answer came from"
    return (
        f"{source} {poll.model}, through {poll.route.title}. "
        f"Requests made: {poll.requests:,}. Saved answers used: {poll.saved:,}."
    )


def _name(catalog: Catalog, called: str) -> str:
    """A model calls a skill by a name or an alias, or under some agents reads its file."""
    if not called:
        return ""
    if skill := reached_by(catalog, called.strip().removeprefix("/"), Caller.MODEL):
        return skill.name
    path = PurePath(called)
    if path.name != SKILL_FILE:
        return called
    found = catalog.furthest(called) or catalog.furthest(path.parent.name)
    return found.name if found else called
