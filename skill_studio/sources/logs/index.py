"""Finding and reading an agent's logs. Each agent says where they lie and how a line is read."""

import os
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from skill_studio.sources.folders import unsorted_entries
from skill_studio.sources.logs.log import HEAD_BYTES, LONGEST_LINE, Log, LoggedRun, LogParser, Stop
from skill_studio.sources.logs.newest import NewestRequests, requests_start
from skill_studio.sources.logs.tail import stamp_of
from skill_studio.sources.reader import real
from skill_studio.sources.repository import repository_root

LOGS_TRIED = 4
"""How many of the newest logs are opened to answer a question that one of them should."""
_MANY_LOGS = 300
_BUFFER = 1 << 16
_HEAD_BUFFER = 1 << 12


class LogIndex(ABC):
    """The logs of one agent on one machine: a file of JSON lines for each conversation."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        """It holds all the logs, at any depth."""

    @abstractmethod
    def parser(self, path: Path) -> LogParser:
        """A new parser for one log."""

    @abstractmethod
    def folder_for(self, cwd: Path) -> Path:
        """The folder in which a conversation that starts in `cwd` is logged."""

    @abstractmethod
    def find(self, cwd: Path | None, should_stop: Stop = bool) -> list[Path]:
        """The logs of the project at `cwd`, or with no `cwd` of every project. Newest first."""

    @abstractmethod
    def places(self, cwd: Path | None) -> Iterator[Path]:
        """The paths whose change can give `find` another answer, each before it is looked into."""

    @abstractmethod
    def sub_agent_folder(self, log: Path) -> Path:
        """The folder of the logs of a conversation's sub-agents. It need not exist."""

    def id_of(self, log: Path) -> str:
        """The id of the conversation in a log."""
        return log.stem

    def sub_agent_logs(self, log: Path) -> Iterator[Path]:
        return map(Path, logs_in(str(self.sub_agent_folder(log))))

    def read(self, path: Path, should_stop: Stop = bool, too_old: float = 0.0) -> Log:
        """A whole log with its sub-agents' runs, or what was read until `should_stop` said so.

        Requests up to the time `too_old` may be left out.
        """
        start = requests_start(path, self.parser, too_old, should_stop)
        parser = self.parser(path)
        _feed(parser, _lines(path, should_stop, budget=start), keeps_requests=False)
        _feed(parser, _lines(path, should_stop, start), keeps_requests=True)
        for other in self.sub_agent_logs(path):
            parser.log.events += self.runs_in(other, should_stop)
        return parser.log

    def read_all(self, paths: Iterable[Path], should_stop: Stop = bool) -> Iterator[Log]:
        """Each log, less most of the requests that `MOST_REQUESTS` newer ones came before."""
        newest = NewestRequests()
        for path in paths:
            log = self.read(path, should_stop, newest.too_old)
            newest.add(log)
            yield log

    def read_recent(self, path: Path, budget_bytes: int) -> Log:
        """A log's first listing and its last bytes, with as much again of its sub-agents' logs."""
        start = stamp_of(path).size - budget_bytes
        if start > HEAD_BYTES:
            parser = self._after_head(path, lambda log: log.first_listing)
            opening = parser.log.first_listing
            parser.log.events = [opening] if opening else []
            parser.log.has_gap = True
        else:
            parser, start = self.parser(path), 0
        _feed(parser, _lines_after(path, start, bool), keeps_requests=True)
        for other in self.sub_agent_logs(path):
            if budget_bytes <= 0:
                break
            size = stamp_of(other).size
            parser.log.events += self.runs_in(other, start=size - budget_bytes)
            budget_bytes -= size
        return parser.log

    def read_head(self, path: Path, has_enough: Callable[[Log], object]) -> Log:
        """The start of a log without its requests, however long the file is."""
        return self._after_head(path, has_enough).log

    def _after_head(self, path: Path, has_enough: Callable[[Log], object]) -> LogParser:
        parser = self.parser(path)
        lines = _lines(path, lambda: bool(has_enough(parser.log)), 0, HEAD_BYTES, _HEAD_BUFFER)
        _feed(parser, lines, keeps_requests=False)
        return parser

    def start_time(self, path: Path) -> float:
        """When a conversation began; if its log does not say, when that was last written."""
        return self.read_head(path, lambda head: head.started).started or modified(path)

    def last_opening(self, cwd: Path) -> Log | None:
        """The head of the last conversation that began in this very folder with a listing."""
        heads = []
        for path in self._latest_for(cwd):
            head = self.read_head(path, lambda log: log.first_listing)
            if head.first_listing and place_in(cwd, head.cwd) == ".":
                heads.append(head)
        # A resumed conversation has the newest file, yet did not start last.
        return max(heads, key=lambda head: head.started, default=None)

    def opening_places(self, cwd: Path) -> Iterator[Path]:
        """The paths whose change can give `last_opening` another answer."""
        yield self.folder_for(cwd)
        yield from self._latest_for(cwd)

    def last_permission_mode(self, cwd: Path) -> str | None:
        """The mode that the newest conversation in this very folder began in."""
        for path in self._latest_for(cwd):
            log = self.read_head(path, lambda head: head.cwd)
            if log.permission_mode and place_in(cwd, log.cwd) == ".":
                return log.permission_mode
        return None

    def _latest_for(self, cwd: Path) -> Iterator[Path]:
        return map(Path, islice(latest_logs(str(self.folder_for(cwd))), LOGS_TRIED))

    def runs_in(self, path: Path, should_stop: Stop = bool, start: int = 0) -> list[LoggedRun]:
        """The runs in one file, from an offset on."""
        parser = self.parser(path)
        _feed(parser, _lines_after(path, start, should_stop), keeps_requests=False)
        return [event for event in parser.log.events if isinstance(event, LoggedRun)]


def _feed(parser: LogParser, lines: Iterator[bytes], *, keeps_requests: bool) -> None:
    parser.keeps_requests = keeps_requests
    for line in lines:
        parser.take(line)


def _lines_after(path: Path, offset: int, should_stop: Stop) -> Iterator[bytes]:
    """The lines that begin at the offset or later."""
    return islice(_lines(path, should_stop, max(offset - 1, 0)), int(offset > 0), None)


def _lines(
    path: Path,
    should_stop: Stop,
    start: int = 0,
    budget: float = float("inf"),
    buffer: int = _BUFFER,
) -> Iterator[bytes]:
    """A file's lines. One that is too long comes in pieces, none of which is valid JSON."""
    with suppress(OSError), open(path, "rb", buffering=buffer) as file:
        file.seek(start)
        while budget > 0 and not should_stop():
            line = file.readline(int(min(LONGEST_LINE, budget)))
            if not line:
                return
            budget -= len(line)
            yield line


def project_test(cwd: Path) -> Callable[[str], bool]:
    """A test of where a conversation began: in `cwd`, or below it in a repository."""
    reaches_below = repository_root(cwd) is not None

    @cache
    def belongs(start: str) -> bool:
        place = place_in(cwd, start)
        return place == "." or (reaches_below and place is not None)

    return belongs


def place_in(folder: Path, path: str) -> str | None:
    """The POSIX path from a folder to something in it, however they are spelt; `.` for itself."""
    if not os.path.isabs(path):
        return None
    for spell in (os.path.normpath, lambda each: unicodedata.normalize("NFC", real(Path(each)))):
        if (inner := Path(spell(path))).is_relative_to(outer := spell(str(folder))):
            return inner.relative_to(outer).as_posix()
    return None


def modified(path: Path | str) -> float:
    """The time of a file's last change; 0 for what is not there."""
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return 0.0


def latest_logs(folder: str) -> Iterator[str]:
    """A folder's logs, newest first, for a caller that wants only a few.

    Timing thousands of files is slow, so the first found as new as the folder goes first.
    """
    entries = unsorted_entries(folder)
    if len(entries) > _MANY_LOGS and os.name == "posix":
        last_start = modified(folder)
        # New files tend to get the highest numbers, and reading those costs nothing.
        likely = filter(_is_log, sorted(entries, key=os.DirEntry.inode, reverse=True))
        with suppress(OSError):
            yield from islice(
                (each.path for each in likely if each.stat().st_mtime >= last_start), 1
            )
    yield from _newest_first(entries, _is_log)


def folders_in(folder: Path) -> list[str]:
    """Its folders, newest first."""
    return _newest_first(unsorted_entries(folder), os.DirEntry.is_dir)


def logs_in(folder: str) -> list[str]:
    """A folder's logs, newest first."""
    return _newest_first(unsorted_entries(folder), _is_log)


def _is_log(entry: os.DirEntry[str]) -> bool:
    return entry.name.endswith(".jsonl") and entry.is_file()


def _newest_first(
    entries: list[os.DirEntry[str]], is_wanted: Callable[[os.DirEntry[str]], bool]
) -> list[str]:
    found = []
    for entry in entries:
        with suppress(OSError):
            if is_wanted(entry):
                found.append((entry.stat().st_mtime, entry.path))
    return [path for _, path in sorted(found, reverse=True)]
