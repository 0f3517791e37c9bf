"""What the model's replies mean for a prompt, and for one skill."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import PurePath
from typing import Literal, NamedTuple

from skill_studio.core.skill import SKILL_FILE, Skill
from skill_studio.core.steps import Caller
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import Failure, ModelChoice, Reply
from skill_studio.engine.conversation import reached_by
from skill_studio.engine.trace_tools import READ_FILE
from skill_studio.sources.evals import Trigger


class LiveOutcome(StrEnum):
    FIRED = "fired"
    LOST = "lost"
    NONE = "none"
    UNKNOWN = "unknown"
    ERROR = "error"


@dataclass(frozen=True)
class Tally:
    """All runs of one prompt."""

    prompt: str
    calls: Counter[str]
    """How often each listed skill was called. The empty name counts runs that called none."""
    errors: tuple[str, ...] = ()
    unknown: Counter[str] = field(default_factory=Counter)
    """How often each name was called that no listed skill has."""

    @property
    def runs(self) -> int:
        return self.calls.total() + self.unknown.total() + len(self.errors)

    @property
    def chosen(self) -> str:
        best = max(sorted(self.calls), key=self.calls.__getitem__, default="")
        return best if self.calls[best] > self.unknown.total() else ""

    @property
    def outcome(self) -> LiveOutcome:
        """What came of the prompt. It is never `LOST`, as no one skill is in question."""
        if self.errors:
            return LiveOutcome.ERROR
        if self.chosen:
            return LiveOutcome.FIRED
        return self.outcome_without_skill

    @property
    def outcome_without_skill(self) -> LiveOutcome:
        is_unknown = self.unknown and self.unknown.total() >= self.calls[""]
        return LiveOutcome.UNKNOWN if is_unknown else LiveOutcome.NONE

    @property
    def summary(self) -> str:
        parts = [
            f"{name or 'no skill'} in {count:,} of {self.runs:,}"
            for name, count in self.calls.most_common()
        ]
        text = f"The model chose {', '.join(parts)}." if parts else ""
        for name, count in self.unknown.most_common():
            text += (
                f' In {count:,} of {self.runs:,} {"it" if text else "the model"} called "{name}", '
                "which is not in the listing that we know."
            )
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
        to_others = tally.calls.total() - self.fired - tally.calls[""]
        if to_others and to_others >= max(tally.calls[""], tally.unknown.total()):
            return LiveOutcome.LOST
        return tally.outcome_without_skill

    def passes(self, should_trigger: bool) -> bool:
        """Whether more than half of the runs went as wanted. An even split never passes.

        A call to an unknown name goes neither way: the model may have meant this skill.
        """
        if self.tally.errors:
            return False
        if should_trigger:
            return self.outcome is LiveOutcome.FIRED
        return (self.tally.calls.total() - self.fired) * 2 > self.tally.runs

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
    def result(self) -> Literal["passed", "missed", "errors", "not_judged"]:
        if self.verdict.outcome is LiveOutcome.ERROR:
            return "errors"
        if self.passed:
            return "passed"
        fired, runs = self.verdict.fired, self.verdict.tally.runs
        if self.trigger.should_trigger or (fired and fired * 2 >= runs):
            return "missed"
        return "not_judged"


def listed_name(catalog: Catalog, called: str) -> str:
    """The listed skill that a model called by name, by alias or by its file; empty if none."""
    if not called:
        return ""
    skill = reached_by(catalog, called.strip().removeprefix("/"), Caller.MODEL)
    path = PurePath(called)
    if skill is None and path.name == SKILL_FILE:
        # Only the listing's own short path tells two folders of one name apart.
        shown = (each for each in catalog.listing.entries if f" {called})" in each.line)
        skill = next((catalog.by_id[entry.skill_id] for entry in shown), None)
        skill = skill or catalog.furthest(called) or catalog.furthest(path.parent.name)
    return skill.name if skill and skill.state.is_listed else ""


def tally_of(catalog: Catalog, prompt: str, replies: Sequence[Reply]) -> Tally:
    errors = tuple(reply.text for reply in replies if isinstance(reply, Failure))
    tally = Tally(prompt, Counter(), errors)
    reads_files = catalog.rules.runner.tool is READ_FILE
    for called in (reply.called for reply in replies if isinstance(reply, ModelChoice)):
        name = listed_name(catalog, called)
        path = PurePath(called)
        is_other_file = reads_files and path.suffix and path.name != SKILL_FILE
        if name or not called or is_other_file:
            tally.calls[name] += 1
        else:
            tally.unknown[called] += 1
    return tally


def unlisted_note(skill: Skill) -> str:
    """Why the model was not asked about a skill."""
    cause = skill.reason.text if skill.reason else ""
    return f"It is not listed, so the model was not asked. {cause}".strip()
