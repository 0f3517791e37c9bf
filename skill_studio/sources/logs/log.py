"""What a conversation's log holds, whichever agent wrote it.

Names, paths, times, the listings and the user's own requests are kept, and only in memory. What
the model or a tool said is not, and neither are a typed skill's arguments.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.steps import Caller

LONGEST_LINE = 16_000_000
HEAD_BYTES = 512_000
LONGEST_REQUEST = 2_000
MOST_REQUESTS = 2_000
"""How many requests are kept, the newest."""
_ENTRY_NAME = re.compile(r"- (.+?)(?: \([^\s()]+\))?(?:: |$)", re.DOTALL)

Stop = Callable[[], bool]


class LoggedEntry(NamedTuple):
    name: str
    line: str
    """The whole entry, exactly as sent."""

    @property
    def text(self) -> str:
        return self.line[len(self.name) + 2 :].partition(": ")[2]


class LoggedListing(NamedTuple):
    when: float
    content: str
    is_initial: bool
    names: tuple[str, ...] = ()

    @property
    def entries(self) -> list[LoggedEntry]:
        """Its entries. A description may look like more of them, so any logged names decide."""
        pieces = [piece for piece in re.split(r"\n(?=- )", self.content) if piece.startswith("- ")]
        groups: list[list[str]] = []
        for piece in pieces:
            if len(groups) < len(self.names) and piece.startswith(f"- {self.names[len(groups)]}"):
                groups.append([piece])
            elif groups:
                groups[-1].append(piece)
        if self.names and len(groups) == len(self.names):
            return list(map(LoggedEntry, self.names, map("\n".join, groups)))
        heads = filter(None, map(_ENTRY_NAME.match, pieces))
        return [LoggedEntry(head[1], head.string) for head in heads]


class LoggedRun(NamedTuple):
    when: float
    name: str
    caller: Caller
    key: str = ""
    """An id that is the same in every log that a resumed conversation copied it to."""
    failed: bool = False
    """The call was refused, not approved, or named no skill."""
    may_be_built_in: bool = False
    """It was typed, and logged the way commands such as /clear are."""


class LoggedTouch(NamedTuple):
    when: float
    verb: str
    path: str


class LoggedRequest(NamedTuple):
    """A message that the user wrote to the model. A typed command is a `LoggedRun` instead."""

    when: float
    text: str
    """As it was typed, so any secret is still in it. Past `LONGEST_REQUEST` it ends in `…`."""
    key: str = ""
    """As for a run."""
    was_answered: bool = True
    """The model replied to it. Not so if it was interrupted first, failed, or is still waiting."""


Event = LoggedListing | LoggedRun | LoggedTouch | LoggedRequest


@dataclass(slots=True)
class Log:
    path: Path
    cwd: str = ""
    """The folder that the conversation started in."""
    version: str = ""
    model: str = ""
    permission_mode: str = ""
    """The mode that the conversation began in."""
    started: float = 0.0
    events: list[Event] = field(default_factory=list)

    @property
    def first_listing(self) -> LoggedListing | None:
        return next(
            (each for each in self.events if isinstance(each, LoggedListing) and each.is_initial),
            None,
        )


class LogParser(ABC):
    """Builds a `Log` from one agent's format, a line at a time."""

    def __init__(self, path: Path) -> None:
        self.log = Log(path)

    @abstractmethod
    def take(self, line: bytes) -> None:
        """Add what the line says to `log`. A line that is unknown or broken is skipped."""
