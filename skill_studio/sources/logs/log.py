"""Reading one of Claude Code's conversation logs.

The format is undocumented, so whatever is unknown is skipped. Only names, paths, times and the
listings are kept: no message, and no skill's arguments.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from skill_studio.core.steps import Caller
from skill_studio.sources.json_files import as_dict, as_list, as_text, as_texts

LONGEST_LINE = 16_000_000
HEAD_BYTES = 512_000
_BUFFER = 1 << 16
_HEAD_BUFFER = 1 << 12
_TOUCHES = {"Read": "read", "Write": "write", "Edit": "edit", "MultiEdit": "edit"}
_LOCAL_COMMAND = "<local-command-caveat>"
# Parsing is most of the cost, so only lines with one of these marks are parsed.
# A rare first byte makes a search fast.
_KIND_MARK = re.compile(rb'_(?:use"|listing"|error": ?true)')
_COMMAND_MARK = re.compile(rb'<(?<=["n]<)(?:command-|local-command-caveat)')
_EARLY_MARK = re.compile(rb'"(?:filename|modelId)"')
_EARLY_BYTES = 600
_COMMAND = re.compile(
    r"\s*(?P<message><command-message>[^<]*+</command-message>\s*)?"
    r"<command-name>/?(?P<name>[^<\n]{1,256})</"
)
_BARE_COMMAND = re.compile(r"/(\S{1,256})")
_ENTRY_NAME = re.compile(r"- (.+?)(?: \([^\s()]+\))?(?:: |$)", re.DOTALL)
_YEAR_3000 = 32_503_680_000

Stop = Callable[[], bool]


class LoggedEntry(NamedTuple):
    name: str
    line: str
    """Exactly as sent."""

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
        """A description may have lines that look like entries, so any logged names decide."""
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
    """The same in every log that a resumed conversation copied it to."""
    failed: bool = False
    """The call was refused, not approved, or named no skill."""
    may_be_built_in: bool = False
    """It was typed, and logged the way commands such as /clear are."""


class LoggedTouch(NamedTuple):
    when: float
    verb: str
    path: str


Event = LoggedListing | LoggedRun | LoggedTouch


@dataclass(slots=True)
class Log:
    path: Path
    cwd: str = ""
    """The folder that the conversation started in."""
    version: str = ""
    model: str = ""
    permission_mode: str = ""
    """The one that it began in."""
    started: float = 0.0
    events: list[Event] = field(default_factory=list)

    @property
    def first_listing(self) -> LoggedListing | None:
        return next(
            (each for each in self.events if isinstance(each, LoggedListing) and each.is_initial),
            None,
        )


def read_log(path: Path, should_stop: Stop = bool) -> Log:
    """The whole log, or as much as was read before `should_stop` said so."""
    parser = LogParser(path)
    for line in _lines(path, should_stop):
        parser.take(line)
    return parser.log


def read_head(path: Path, has_enough: Callable[[Log], object]) -> Log:
    """The start of a log, however long the file is."""
    parser = LogParser(path)
    for line in _lines(path, lambda: bool(has_enough(parser.log)), HEAD_BYTES, _HEAD_BUFFER):
        parser.take(line)
    return parser.log


def _lines(
    path: Path, should_stop: Stop, budget: float = float("inf"), buffer: int = _BUFFER
) -> Iterator[bytes]:
    """A line that is too long comes in pieces, none of which is valid JSON."""
    try:
        with open(path, "rb", buffering=buffer) as file:
            while (
                budget > 0
                and not should_stop()
                and (line := file.readline(int(min(LONGEST_LINE, budget))))
            ):
                budget -= len(line)
                yield line
    except OSError:
        return


class LogParser:
    """Takes a log line by line."""

    def __init__(self, path: Path) -> None:
        self.log = Log(path)
        self._when = 0.0
        self._calls: dict[str, int] = {}
        """Where the model's calls of skills are among the events."""
        self._after_caveat = False

    def take(self, line: bytes) -> None:
        if not self._is_wanted(line):
            return
        after_caveat = self._after_caveat
        self._after_caveat = False
        try:
            row = as_dict(json.loads(line.decode("utf-8-sig", "replace")))
        except (ValueError, RecursionError):
            return
        log = self.log
        message = as_dict(row.get("message"))
        self._when = _seconds(row.get("timestamp")) or self._when
        log.started = log.started or self._when
        log.cwd = log.cwd or as_text(row.get("cwd"))
        log.version = log.version or as_text(row.get("version"))[:40]
        log.permission_mode = log.permission_mode or as_text(row.get("permissionMode"))
        match row.get("type"):
            case "attachment" if not row.get("isSidechain"):
                self._attachment(as_dict(row.get("attachment")))
            case "assistant":
                self._assistant(row, message)
            case "user":
                self._user(row, message.get("content"), after_caveat)

    def _is_wanted(self, line: bytes) -> bool:
        if self._after_caveat or not self.log.cwd:
            return True
        return bool(
            _KIND_MARK.search(line)
            or _COMMAND_MARK.search(line)
            or _EARLY_MARK.search(line, 0, _EARLY_BYTES)
        )

    def _attachment(self, attachment: dict[str, Any]) -> None:
        match attachment.get("type"):
            case "skill_listing":
                content = as_text(attachment.get("content"))
                is_initial = attachment.get("isInitial") is True
                names = tuple(as_texts(attachment.get("names")))
                self.log.events.append(LoggedListing(self._when, content, is_initial, names))
            case "model":
                identity = as_dict(attachment.get("identity"))
                self.log.model = self.log.model or as_text(identity.get("modelId"))
            case "file":
                self._touch("read", attachment.get("filename"))

    def _assistant(self, row: dict[str, Any], message: dict[str, Any]) -> None:
        is_main = not row.get("isSidechain")
        if is_main and not self.log.model:
            self.log.model = as_text(message.get("model"))
        for block in _blocks(message.get("content"), "tool_use"):
            tool = as_text(block.get("name"))
            given = as_dict(block.get("input"))
            name = as_text(given.get("skill")).strip().removeprefix("/")
            if tool == "Skill" and name:
                call = as_text(block.get("id"))
                row_id = as_text(row.get("uuid"))
                key = row_id + call if row_id else ""
                self._calls[call] = len(self.log.events)
                self.log.events.append(LoggedRun(self._when, name[:256], Caller.MODEL, key))
            elif tool in _TOUCHES and is_main:
                self._touch(_TOUCHES[tool], given.get("file_path"))

    def _touch(self, verb: str, path: object) -> None:
        if isinstance(path, str) and 0 < len(path) <= 4_096 and "\0" not in path:
            self.log.events.append(LoggedTouch(self._when, verb, os.path.join(self.log.cwd, path)))

    def _user(self, row: dict[str, Any], content: object, after_caveat: bool) -> None:
        for block in _blocks(content, "tool_result"):
            at = self._calls.pop(as_text(block.get("tool_use_id")), None)
            if (
                at is not None
                and block.get("is_error")
                and isinstance(run := self.log.events[at], LoggedRun)
            ):
                self.log.events[at] = run._replace(failed=True)
        for text in [content] if isinstance(content, str) else _texts(content):
            self._after_caveat = text.startswith(_LOCAL_COMMAND)
            typed = LoggedRun(self._when, "", Caller.USER, as_text(row.get("uuid")))
            if command := _COMMAND.match(text):
                self.log.events.append(
                    typed._replace(name=command["name"], may_be_built_in=not command["message"])
                )
            # A typed skill that forks is logged as it was typed, with no tags.
            elif after_caveat and (command := _BARE_COMMAND.match(text)):
                self.log.events.append(typed._replace(name=command[1], may_be_built_in=True))


def _blocks(content: object, kind: str) -> Iterator[dict[str, Any]]:
    return (block for block in map(as_dict, as_list(content)) if block.get("type") == kind)


def _texts(content: object) -> list[str]:
    return [as_text(block.get("text")) for block in _blocks(content, "text")]


def _seconds(timestamp: object) -> float:
    try:
        seconds = datetime.fromisoformat(as_text(timestamp)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
    return seconds if 0 < seconds < _YEAR_3000 else 0.0
