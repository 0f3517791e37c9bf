"""The answer to why a skill did not fire: one verdict, the chain behind it, and every cause."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from skill_studio.core.skill import Skill, State
from skill_studio.diagnosis.excerpt import Excerpt
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.why.chain import ChainLink, StageStatus
from skill_studio.diagnosis.why.choice import NO_REQUEST, PromptAnswer, RequestOutcome
from skill_studio.diagnosis.why.trials import FileAnswer
from skill_studio.diagnosis.why.unknowns import OF_EVERY_SKILL
from skill_studio.evidence.basis import Basis


class Outlook(StrEnum):
    """What kind of news an answer is."""

    BLOCKED = "blocked"
    UNKNOWN = "unknown"
    """The files cannot tell, or the request could not be judged."""
    DOUBTFUL = "doubtful"
    """The model can call it, but may pass it over, or it may go wrong."""
    CLEAR = "clear"


class ShownFinding(NamedTuple):
    """A finding, with the line at fault."""

    finding: Finding
    excerpt: Excerpt | None


@dataclass(frozen=True, slots=True)
class Explanation:
    name: str
    headline: str
    blocked_by: Finding | None
    chain: tuple[ChainLink, ...]
    causes: tuple[ShownFinding, ...]
    """Of every copy: what the answer leads with first, then the gravest."""
    copies: tuple[Skill, ...] = ()
    """The one that is explained comes first. Empty when nothing has the name."""
    sequel: str = ""
    """The rest of the verdict. What was seen, if anything was, is this or the headline."""
    concern: Finding | None = None
    """What the answer leads with, though it does not block."""
    choice: RequestOutcome = NO_REQUEST
    file: FileAnswer | None = None
    prompt: PromptAnswer | None = None
    logs: tuple[str, ...] = ()
    last_miss: Finding | None = None
    basis: Basis = field(default_factory=Basis)
    today: str = ""
    """In an answer for a past conversation, the verdict on the files as they are now."""
    seen_blocked: bool | None = None
    """What a log or the client showed, where that outranks `blocked_by`."""
    unseen: tuple[str, ...] = ()
    """What files cannot show of this skill in particular."""
    may_be_elsewhere: bool = False
    """The name may come from a place that we could not read."""
    is_from_a_slip: bool = False
    """A settings file that the agent ignores decides its state."""
    is_assumed: bool = False
    """The answer leads with what we take for granted, and cannot see."""
    is_mistyped: bool = False
    """Typed in the agent, the name that was asked about does not run it."""
    is_typed: bool = False
    """The model cannot call it, but typing it does, so it is followed into its run."""
    is_opened: bool = False
    """It is not installed, and is judged as if it were."""

    @property
    def verdict(self) -> str:
        return f"{self.headline} {self.sequel}" if self.sequel else self.headline

    @property
    def is_blocked(self) -> bool:
        if self.seen_blocked is None:
            return self.blocked_by is not None
        return self.seen_blocked

    @property
    def lead(self) -> Finding | None:
        """The finding that the verdict is about."""
        if self.blocked_by or self.concern:
            return self.causes[0].finding
        return None

    @property
    def outlook(self) -> Outlook:
        if self.state is State.UNKNOWN:
            return Outlook.UNKNOWN
        if self.is_blocked:
            return Outlook.BLOCKED
        if self.is_assumed:
            return Outlook.UNKNOWN
        if self.lead or self.basis.lead or self.choice.is_against or self.is_mistyped:
            return Outlook.DOUBTFUL
        if self.choice.sentence and self.choice.status is StageStatus.NOT_CHECKED:
            return Outlook.UNKNOWN
        return Outlook.CLEAR

    @property
    def skill(self) -> Skill | None:
        return self.copies[0] if self.copies else None

    @property
    def state(self) -> State:
        if self.basis.state:
            return self.basis.state
        if self.may_be_elsewhere:
            return State.UNKNOWN
        return self.copies[0].state if self.copies else State.NOT_LOADED

    @property
    def beyond_files(self) -> tuple[str, ...]:
        """What could still explain it, when nothing on disk does."""
        if self.is_blocked or not self.state.is_listed:
            return ()
        return (*self.unseen, *OF_EVERY_SKILL)
