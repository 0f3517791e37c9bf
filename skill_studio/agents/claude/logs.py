"""Claude Code's logs: `projects/FOLDER/CONVERSATION.jsonl`, a folder for each working folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from skill_studio.agents.about import CLAUDE_RELEASE
from skill_studio.agents.claude.built_in import ACCOUNT_PREFIX
from skill_studio.agents.claude.log_parser import ClaudeLogParser
from skill_studio.agents.claude.places import logs_folder, state_file
from skill_studio.core.skill import Tier
from skill_studio.core.text import utf16_length
from skill_studio.engine.survey import Survey
from skill_studio.engine.unplaced import Unplaced, with_unplaced
from skill_studio.sources.json_files import as_dict, read_json
from skill_studio.sources.logs.index import (
    LOGS_TRIED,
    LogIndex,
    folders_in,
    latest_logs,
    logs_in,
    modified,
    project_test,
)
from skill_studio.sources.logs.log import (
    Log,
    LogParser,
    Stop,
)
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

_LONGEST_NAME = 200
_FROM_ACCOUNT = "It comes with your account: the agent's newest log lists it."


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
        belongs = project_test(cwd)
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
