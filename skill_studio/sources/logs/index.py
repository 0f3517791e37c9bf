"""Finding logs: `PROJECTS/FOLDER/CONVERSATION.jsonl`, with one folder for each working folder."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from skill_studio.core.text import utf16_length
from skill_studio.sources.logs.log import Log, LoggedRun, Stop, read_head, read_log
from skill_studio.sources.reader import real
from skill_studio.sources.repository import repository_root

_LONGEST_NAME = 200
_TRIES = 4
_MANY_LOGS = 300


def folder_name(cwd: Path | str) -> str:
    """The agent adds a hash to a name that had to be cut."""
    name = re.sub(r"[^A-Za-z0-9]", lambda char: "-" * utf16_length(char[0]), str(cwd))
    return name[:_LONGEST_NAME]


def newest_listing(projects: Path) -> Log | None:
    """The head of the newest log that opens with a listing. Only a few logs are tried."""
    # Starting a conversation updates its folder's time, so the other folders need not be opened.
    logs = (path for folder in _folders(projects)[:_TRIES] for path in _latest_logs(folder))
    heads = (read_head(Path(path), lambda log: log.first_listing) for path in islice(logs, _TRIES))
    return next((log for log in heads if log.first_listing), None)


def last_opening(projects: Path, cwd: Path) -> Log | None:
    """The head of the last conversation that began in this very folder with a listing."""
    heads = []
    for path in islice(_latest_logs(str(projects / folder_name(cwd))), _TRIES):
        head = read_head(Path(path), lambda log: log.first_listing)
        if head.first_listing and place_in(cwd, head.cwd) == ".":
            heads.append(head)
    # A resumed conversation has the newest file, yet did not start last.
    return max(heads, key=lambda head: head.started, default=None)


def opening_places(projects: Path, cwd: Path) -> Iterator[Path]:
    """Where a change can give `last_opening` another answer."""
    folder = projects / folder_name(cwd)
    yield folder
    yield from map(Path, islice(_latest_logs(str(folder)), _TRIES))


def last_permission_mode(projects: Path, cwd: Path) -> str | None:
    """The mode that the newest conversation in this very folder began in."""
    for path in islice(_latest_logs(str(projects / folder_name(cwd))), _TRIES):
        log = read_head(Path(path), lambda head: head.cwd)
        if log.permission_mode and place_in(cwd, log.cwd) == ".":
            return log.permission_mode
    return None


def project_logs(projects: Path, cwd: Path, should_stop: Stop = bool) -> list[Path]:
    """The logs of conversations that began in `cwd`, or below it in a repository. Newest first."""
    name = folder_name(cwd)
    reaches_below = repository_root(cwd) is not None

    def belongs(start: str) -> bool:
        place = place_in(cwd, start)
        return place == "." or (reaches_below and place is not None)

    found: list[str] = []
    for folder in _folders(projects):
        if should_stop():
            break
        logs = _logs_in(folder)
        own = os.path.basename(folder)
        # Names collide (every Chinese letter is a hyphen) and links hide them, so the logs decide.
        if not _is_named_so(own, name) and not belongs(_first_start(logs)):
            continue
        for log in logs:
            if should_stop():
                break
            start = _start(log)
            is_ours = belongs(start) if start else own == name
            if is_ours:
                found.append(log)
    return [Path(log) for log in sorted(found, key=modified, reverse=True)]


def starting_folders(projects: Path) -> Iterator[str]:
    """Where the conversations of each folder of logs began, the latest first."""
    for folder in _folders(projects):
        if start := _first_start(list(islice(_latest_logs(folder), _TRIES))):
            yield start


def all_logs(projects: Path) -> list[Path]:
    """Newest first."""
    found = [log for folder in _folders(projects) for log in _logs_in(folder)]
    return [Path(log) for log in sorted(found, key=modified, reverse=True)]


def log_folders(projects: Path, cwd: Path | None) -> list[Path]:
    """Those whose names fit `cwd` or a folder below it; with no `cwd`, all."""
    folders = [Path(folder) for folder in _folders(projects)]
    if cwd is None:
        return folders
    name = folder_name(cwd)
    return [folder for folder in folders if _is_named_so(folder.name, name)]


def unstarted_logs(folder: Path) -> list[Path]:
    """Of the newest logs, those that do not yet say where they began."""
    return [Path(log) for log in _logs_in(str(folder))[:_TRIES] if not _start(log)]


def _is_named_so(own: str, name: str) -> bool:
    return own == name or own.startswith(f"{name}-")


def _first_start(logs: list[str]) -> str:
    return next(filter(None, map(_start, logs[:_TRIES])), "")


def sub_agent_folder(log: Path) -> Path:
    return log.with_suffix("") / "subagents"


def sub_agent_logs(log: Path) -> Iterator[Path]:
    return map(Path, _logs_in(str(sub_agent_folder(log))))


def place_in(folder: Path, path: str) -> str | None:
    """The POSIX path from a folder to something in it, however they are spelt; `.` for itself."""
    if not os.path.isabs(path):
        return None
    for spell in (os.path.normpath, lambda each: unicodedata.normalize("NFC", real(Path(each)))):
        if (inner := Path(spell(path))).is_relative_to(outer := spell(str(folder))):
            return inner.relative_to(outer).as_posix()
    return None


def modified(path: Path | str) -> float:
    """0 for what is not there."""
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return 0.0


def _start(log: str) -> str:
    return read_head(Path(log), lambda head: head.cwd).cwd


def _folders(projects: Path) -> list[str]:
    return _newest_first(_entries(str(projects)), os.DirEntry.is_dir)


def _latest_logs(folder: str) -> Iterator[str]:
    """Timing thousands of files is slow, so the first found as new as the folder goes first."""
    entries = _entries(folder)
    if len(entries) > _MANY_LOGS and os.name == "posix":
        last_start = modified(folder)
        # New files tend to get the highest numbers, and reading those costs nothing.
        likely = filter(_is_log, sorted(entries, key=os.DirEntry.inode, reverse=True))
        with suppress(OSError):
            yield from islice(
                (each.path for each in likely if each.stat().st_mtime >= last_start), 1
            )
    yield from _newest_first(entries, _is_log)


def _logs_in(folder: str) -> list[str]:
    return _newest_first(_entries(folder), _is_log)


def _is_log(entry: os.DirEntry[str]) -> bool:
    return entry.name.endswith(".jsonl") and entry.is_file()


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (OSError, ValueError):
        return []


def _newest_first(
    entries: list[os.DirEntry[str]], is_wanted: Callable[[os.DirEntry[str]], bool]
) -> list[str]:
    found = []
    for entry in entries:
        with suppress(OSError):
            if is_wanted(entry):
                found.append((entry.stat().st_mtime, entry.path))
    return [path for _, path in sorted(found, reverse=True)]


class LogIndex:
    """The logs of one agent on one machine."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def folder_for(self, cwd: Path) -> Path:
        return self.folder / folder_name(cwd)

    def find(self, cwd: Path | None, should_stop: Stop = bool) -> list[Path]:
        return project_logs(self.folder, cwd, should_stop) if cwd else all_logs(self.folder)

    def read(self, path: Path, should_stop: Stop = bool) -> Log:
        log = read_log(path, should_stop)
        for other in sub_agent_logs(path):
            events = read_log(other, should_stop).events
            log.events += (run for run in events if isinstance(run, LoggedRun))
        return log

    def start_time(self, path: Path) -> float:
        return read_head(path, lambda head: head.started).started or modified(path)

    def last_opening(self, cwd: Path) -> Log | None:
        return last_opening(self.folder, cwd)

    def opening_places(self, cwd: Path) -> Iterator[Path]:
        return opening_places(self.folder, cwd)
