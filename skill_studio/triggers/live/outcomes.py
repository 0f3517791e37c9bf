"""What the model's replies mean for a prompt, and for one skill."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath
from typing import Literal, NamedTuple

from skill_studio.core.skill import SKILL_FILE, Skill
from skill_studio.core.steps import Caller
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.conversation import reached_by
from skill_studio.sources.evals import Trigger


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
    """How often each skill was called, by name. The empty name counts runs that called none."""
    errors: tuple[str, ...] = ()

    @property
    def runs(self) -> int:
        return self.calls.total() + len(self.errors)

    @property
    def chosen(self) -> str:
        return max(sorted(self.calls), key=self.calls.__getitem__, default="")

    @property
    def outcome(self) -> LiveOutcome:
        """What came of the prompt. It is never `LOST`, as no one skill is in question."""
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
    """What a prompt's runs mean for one skill."""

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
        """Whether more than half of the runs went as wanted. An even split never passes."""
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
    """One trigger test, as a model answered it."""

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


def listed_name(catalog: Catalog, called: str) -> str:
    """The listed skill that a model called by name, by alias or by its file; empty if none."""
    if not called:
        return ""
    skill = reached_by(catalog, called.strip().removeprefix("/"), Caller.MODEL)
    path = PurePath(called)
    if skill is None and path.name == SKILL_FILE:
        skill = catalog.furthest(called) or catalog.furthest(path.parent.name)
    return skill.name if skill and skill.state.is_listed else ""


def unlisted_note(skill: Skill) -> str:
    """Why the model was not asked about a skill."""
    cause = skill.reason.text if skill.reason else ""
    return f"It is not listed, so the model was not asked. {cause}".strip()
