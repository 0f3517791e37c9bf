"""What each step of a conversation gave."""

from typing import NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.cause import Reason
from skill_studio.core.skill import Skill
from skill_studio.core.text import plural
from skill_studio.engine.runner import CallOutcome
from skill_studio.engine.sub_agents import Preload


class Touched(NamedTuple):
    step: str
    listing: Listing
    """Only what is newly announced."""
    discovered: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    """Folders with skills that were passed over because git ignores them."""
    woken: tuple[tuple[Skill, str], ...] = ()
    """Each with the pattern that matched."""
    remark: str = ""

    @property
    def changes(self) -> list[str]:
        changes = [f"Found the skills of {folder}/" for folder in self.discovered]
        changes += [f"Skipped the skills of {each}/, which git ignores" for each in self.ignored]
        changes += [f"{pattern} woke {skill.name}" for skill, pattern in self.woken]
        return [*changes, self.remark] if self.remark else changes

    @property
    def events(self) -> list[str]:
        return self.changes or ["Nothing new"]


class Restarted(NamedTuple):
    step: str
    listing: Listing
    """The whole first one after `/clear`, and what is newly announced after `resume`."""
    asleep: tuple[Skill, ...]
    """Those that a file had woken."""
    keeps_history: bool

    @property
    def events(self) -> list[str]:
        if self.keeps_history:
            opening = "The history stays, with its announcements"
            ending = "sleeps again: a call fails until a file wakes it"
        else:
            opening = f"A new conversation, with {plural(len(self.listing.entries), 'skill')}"
            ending = "sleeps again"
        return [opening, *(f"{skill.name} {ending}" for skill in self.asleep)]


class Invoked(NamedTuple):
    step: str
    outcome: CallOutcome
    skill: Skill | None = None
    reason: Reason | None = None
    fork: bool = False
    content: str = ""
    mentioned: Touched | None = None
    """What the `@files` in its text did."""

    @property
    def listing(self) -> Listing:
        return self.mentioned.listing if self.mentioned else Listing()

    @property
    def summary(self) -> str:
        if self.outcome is CallOutcome.RAN:
            return "ran in a sub-agent" if self.fork else "ran inline"
        return "asks first" if self.outcome is CallOutcome.ASKS else self.outcome

    @property
    def events(self) -> list[str]:
        reasons = [self.reason.text] if self.reason else []
        return reasons + (self.mentioned.changes if self.mentioned else [])


class Delegated(NamedTuple):
    step: str
    outcome: CallOutcome
    listing: Listing
    """The sub-agent's own."""
    reason: Reason | None = None
    preloads: tuple[Preload, ...] = ()
    content: str = ""
    """Its preloaded skills, with a blank line between them."""

    @property
    def summary(self) -> str:
        if self.outcome is CallOutcome.RAN:
            return f"started, with {plural(len(self.listing.entries), 'skill')} listed"
        return self.outcome

    @property
    def events(self) -> list[str]:
        events = [self.reason.text] if self.reason else []
        for preload in self.preloads:
            events.append(preload.dropped.text if preload.dropped else f"Preloaded {preload.name}")
        return events


Turn = Touched | Restarted | Invoked | Delegated
