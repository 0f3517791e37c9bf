"""Claude Code's logs: `projects/FOLDER/CONVERSATION.jsonl`, a folder for each working folder.

The format is undocumented, so whatever is unknown is skipped.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from skill_studio.agents.about import CLAUDE_RELEASE
from skill_studio.agents.claude.built_in import ACCOUNT_PREFIX
from skill_studio.agents.claude.places import logs_folder, state_file
from skill_studio.core.skill import Tier
from skill_studio.core.steps import Caller
from skill_studio.core.text import utf16_length
from skill_studio.engine.survey import Survey
from skill_studio.engine.unplaced import Unplaced, with_unplaced
from skill_studio.sources.json_files import as_dict, as_list, as_text, as_texts, read_json
from skill_studio.sources.logs.index import (
    LOGS_TRIED,
    LogIndex,
    folders_in,
    latest_logs,
    logs_in,
    modified,
    place_in,
)
from skill_studio.sources.logs.log import (
    Log,
    LoggedListing,
    LoggedRun,
    LoggedTouch,
    LogParser,
    Stop,
)
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import repository_root
from skill_studio.sources.world import World

_LONGEST_NAME = 200
_FROM_ACCOUNT = "It comes with your account: the agent's newest log lists it."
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
_YEAR_3000 = 32_503_680_000


class ClaudeLogIndex(LogIndex):
    def __init__(self, world: World) -> None:
        super().__init__(logs_folder(world))

    def parser(self, path: Path) -> LogParser:
        return ClaudeLogParser(path)

    def folder_for(self, cwd: Path) -> Path:
        return self.folder / folder_name(cwd)

    def sub_agent_folder(self, log: Path) -> Path:
        return log.with_suffix("") / "subagents"

    def find(self, cwd: Path | None, should_stop: Stop = bool) -> list[Path]:
        if cwd is None:
            found = [log for folder in folders_in(self.folder) for log in logs_in(folder)]
        else:
            found = list(self._project_logs(cwd, should_stop))
        return [Path(log) for log in sorted(found, key=modified, reverse=True)]

    def places(self, cwd: Path | None) -> Iterator[Path]:
        yield self.folder
        folders = folders_in(self.folder)
        if cwd is None:
            yield from map(Path, folders)
            return
        name = folder_name(cwd)
        for folder in folders:
            if _is_named_so(os.path.basename(folder), name):
                yield Path(folder)
                # A log that does not yet say where it began may turn out to be ours.
                newest = logs_in(folder)[:LOGS_TRIED]
                yield from (Path(log) for log in newest if not self._start(log))

    def newest_listing(self) -> Log | None:
        """The head of the newest log that opens with a listing. Only a few logs are tried."""
        # Starting a conversation updates its folder's time, so the others need not be opened.
        folders = folders_in(self.folder)[:LOGS_TRIED]
        paths = (path for folder in folders for path in latest_logs(folder))
        for path in islice(paths, LOGS_TRIED):
            head = self.read_head(Path(path), lambda log: log.first_listing)
            if head.first_listing:
                return head
        return None

    def starting_folders(self) -> Iterator[str]:
        """Where the conversations of each folder of logs began, the latest first."""
        for folder in folders_in(self.folder):
            if start := self._first_start(list(islice(latest_logs(folder), LOGS_TRIED))):
                yield start

    def _project_logs(self, cwd: Path, should_stop: Stop) -> Iterator[str]:
        """The logs of conversations that began in `cwd`, or below it in a repository."""
        name = folder_name(cwd)
        reaches_below = repository_root(cwd) is not None

        def belongs(start: str) -> bool:
            place = place_in(cwd, start)
            return place == "." or (reaches_below and place is not None)

        for folder in folders_in(self.folder):
            if should_stop():
                return
            logs = logs_in(folder)
            own = os.path.basename(folder)
            # Names collide (a Chinese letter is a hyphen) and links hide them, so the logs decide.
            if not _is_named_so(own, name) and not belongs(self._first_start(logs)):
                continue
            for log in logs:
                if should_stop():
                    return
                start = self._start(log)
                is_ours = belongs(start) if start else own == name
                if is_ours:
                    yield log

    def _first_start(self, logs: list[str]) -> str:
        return next(filter(None, map(self._start, logs[:LOGS_TRIED])), "")

    def _start(self, log: str) -> str:
        return self.read_head(Path(log), lambda head: head.cwd).cwd


def folder_name(cwd: Path | str) -> str:
    """The name of a working folder's folder of logs, less the hash that a cut name gets."""
    name = re.sub(r"[^A-Za-z0-9]", lambda char: "-" * utf16_length(char[0]), str(cwd))
    return name[:_LONGEST_NAME]


def _is_named_so(own: str, name: str) -> bool:
    return own == name or own.startswith(f"{name}-")


def known_projects(world: World) -> list[Path]:
    """The folders that the agent was started in. Those with a log come first, the latest first."""
    recorded = as_dict(read_json(state_file(world), Reader()).data.get("projects"))
    return [Path(text) for text in (*ClaudeLogIndex(world).starting_folders(), *recorded)]


def with_logged(survey: Survey) -> Survey:
    """The survey with what only logs tell: the last mode, the release and an account's skills."""
    world = survey.world
    index = ClaudeLogIndex(world)
    survey = replace(survey, logged_mode=index.last_permission_mode(world.as_recorded(world.cwd)))
    log = index.newest_listing()
    if log is None or log.first_listing is None:
        return survey
    if log.version != CLAUDE_RELEASE:
        survey = replace(survey, other_release=log.version)
    if ACCOUNT_PREFIX not in log.first_listing.content:
        return survey
    # No file may have this prefix, so such an entry is never a skill that was deleted since.
    entries = [
        Unplaced(entry.name, entry.text, Tier.USER, _FROM_ACCOUNT)
        for entry in log.first_listing.entries
        if entry.name.startswith(f"{ACCOUNT_PREFIX}:")
    ]
    return with_unplaced(survey, entries)


class ClaudeLogParser(LogParser):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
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
            if at is None or not block.get("is_error"):
                continue
            run = self.log.events[at]
            if isinstance(run, LoggedRun):
                self.log.events[at] = run._replace(failed=True)
        texts = [as_text(block.get("text")) for block in _blocks(content, "text")]
        for text in [content] if isinstance(content, str) else texts:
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


def _seconds(timestamp: object) -> float:
    try:
        seconds = datetime.fromisoformat(as_text(timestamp)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
    return seconds if 0 < seconds < _YEAR_3000 else 0.0
