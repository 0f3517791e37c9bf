"""What a conversation's log holds, whichever agent wrote it.

Names, paths, times, the listings and the user's own requests are kept, and only in memory. What
the model or a tool said is not, and neither are a typed skill's arguments.
"""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from skill_studio.core.secrets import cut_between_secrets
from skill_studio.core.steps import Caller
from skill_studio.sources.json_files import as_dict, as_text

LONGEST_LINE = 16_000_000
HEAD_BYTES = 512_000
LONGEST_REQUEST = 1_000
MOST_REQUESTS = 2_000
"""How many requests are kept, the newest."""
_YEAR_3000 = 32_503_680_000
_ENTRY_NAME = re.compile(r"- (.+?)(?: \([^\s()]+\))?(?:: |$)", re.DOTALL)

Stop = Callable[[], bool]


class LoggedEntry(NamedTuple):
    name: str
    line: str
    """The whole entry, exactly as sent."""
    file: str = ""
    """The file that the entry ends with, for an agent whose model opens that itself."""

    @property
    def text(self) -> str:
        text = self.line[len(self.name) + 2 :].partition(": ")[2]
        return text.removesuffix(f"(file: {self.file})").rstrip() if self.file else text


class LoggedListing(NamedTuple):
    when: float
    content: str
    is_initial: bool
    names: tuple[str, ...] = ()
    has_files: bool = False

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
        return [LoggedEntry(head[1], head.string, self._file_in(head.string)) for head in heads]

    def _file_in(self, entry: str) -> str:
        _, mark, file = entry.rpartition("(file: ")
        return file.removesuffix(")") if mark and self.has_files else ""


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
    has_gap: bool = False
    """What lies between its first listing and its latest events was not read."""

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
        self.keeps_requests = True
        """A reader turns it off for the lines whose requests are too old to be kept."""
        self._when = 0.0
        self._waiting: list[LoggedRequest] = []
        """The requests that the model's next reply answers."""
        self._requests = 0
        self._oldest_at = 0

    @abstractmethod
    def take(self, line: bytes) -> None:
        """Add what the line says to `log`. A line that is unknown or broken is skipped."""

    @abstractmethod
    def may_be_request(self, line: bytes) -> bool:
        """Whether a line can hold a request, from a glance that costs far less than parsing."""

    def _row(self, line: bytes) -> dict[str, Any]:
        """The line's object, whose time becomes that of the next events. Empty if it is broken."""
        try:
            row = as_dict(json.loads(line.decode("utf-8-sig", "replace")))
        except (ValueError, RecursionError):
            return {}
        self._when = _seconds(row.get("timestamp")) or self._when
        self.log.started = self.log.started or self._when
        return row

    def _add_request(self, text: str, key: str) -> None:
        if not self.keeps_requests or not text:
            return
        events = self.log.events
        # JSON can hold half of a character, which no file could be written with.
        text = cut_between_secrets(text, LONGEST_REQUEST).encode(errors="replace").decode()
        request = LoggedRequest(self._when, text, key, False)
        events.append(request)
        self._waiting.append(request)
        self._requests += 1
        if self._requests > MOST_REQUESTS:
            while not isinstance(events[self._oldest_at], LoggedRequest):
                self._oldest_at += 1
            del events[self._oldest_at]
            del self._waiting[:-MOST_REQUESTS]

    def _answer(self) -> None:
        while self._waiting:
            request = self._waiting.pop()
            self._amend(request, request._replace(was_answered=True))

    def _touch(self, verb: str, path: object) -> None:
        if isinstance(path, str) and 0 < len(path) <= 4_096 and "\0" not in path:
            self.log.events.append(LoggedTouch(self._when, verb, os.path.join(self.log.cwd, path)))

    def _amend(self, old: Event, *new: Event) -> None:
        """Put these events, or none, in place of a recent one."""
        events = self.log.events
        for at in reversed(range(len(events))):
            if events[at] is old:
                events[at : at + 1] = new
                return


def _seconds(timestamp: object) -> float:
    try:
        seconds = datetime.fromisoformat(as_text(timestamp)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
    return seconds if 0 < seconds < _YEAR_3000 else 0.0
