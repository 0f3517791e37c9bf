"""Codex's logs: `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`, and `archived_sessions`.

All projects and sub-agents share those folders, so only a log's first line says whose it is.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from skill_studio.agents.codex import config, plugins
from skill_studio.agents.codex.frontmatter import PARSER
from skill_studio.agents.codex.log_parser import CodexLogParser
from skill_studio.core.header import Header
from skill_studio.engine.survey import UseCount
from skill_studio.sources.cache import ContentCache, content_key
from skill_studio.sources.json_files import as_dict, as_text
from skill_studio.sources.logs.index import LOGS_TRIED, LogIndex, modified, place_in, project_test
from skill_studio.sources.logs.log import HEAD_BYTES, LogParser, Stop
from skill_studio.sources.logs.tail import Stamp, stamp_of
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.world import World

_BEFORE_ID = re.compile(r"rollout-[0-9T-]{20}(?:[0-9a-f-]{36}_)?")
_SKILL_FOLDER = re.compile(r"[/\\]\.(?:agents|codex)[/\\]skills[/\\]")
_MOST_LOGS = 50_000
_WATCHED_FOLDERS = 8

_Runs = tuple[tuple[str, float], ...]
"""The name and time of each run in a log that did not fail."""
_counted: dict[Path, tuple[Stamp, _Runs]] = {}


class _Origin(NamedTuple):
    id: str = ""
    cwd: str = ""
    parent: str | None = None
    """For a sub-agent's log, the id of the one that started it, or nothing if that is not said."""


class CodexLogIndex(LogIndex):
    def __init__(self, world: World) -> None:
        self._world = world
        self._own = config.own_folder(world)
        self._archive = self._own / "archived_sessions"
        self._children: dict[str, list[Path]] | None = None
        super().__init__(self._own / "sessions")

    def parser(self, path: Path) -> LogParser:
        return CodexLogParser(path, str(self._world.home), self._name_at)

    def id_of(self, log: Path) -> str:
        return _BEFORE_ID.sub("", log.stem)

    def folder_for(self, cwd: Path) -> Path:
        return self.folder

    def sub_agent_folder(self, log: Path) -> Path:
        return log.parent

    def sub_agent_logs(self, log: Path) -> Iterator[Path]:
        if self._children is None:
            self.find(None)
        assert self._children is not None
        found = list(self._children.get(_origin(log).id, ()))
        for child in found:
            found += (
                each for each in self._children.get(_origin(child).id, ()) if each not in found
            )
        return iter(found)

    def find(self, cwd: Path | None, should_stop: Stop = bool) -> list[Path]:
        belongs = project_test(cwd) if cwd else lambda _: True
        found = []
        children = defaultdict(list)
        for log in self._logs():
            if should_stop():
                break
            origin = _origin(log)
            if origin.parent:
                children[origin.parent].append(log)
            elif origin.parent is None and belongs(origin.cwd):
                found.append(log)
        self._children = children
        return found

    def places(self, cwd: Path | None) -> Iterator[Path]:
        yield from (self.folder, self._archive)
        folders = (Path(folder) for folder, _, _ in os.walk(self.folder))
        # A new log goes in today's folder. Its month's and its year's change when that is made.
        newest = sorted(folders, reverse=True)[:_WATCHED_FOLDERS]
        yield from {*newest, *(each for folder in newest[:1] for each in folder.parents[:2])}
        yield from (log for log in self._logs()[:LOGS_TRIED] if not _origin(log).cwd)

    def opening_places(self, cwd: Path) -> Iterator[Path]:
        yield from self.places(cwd)
        yield from self._latest_for(cwd)

    def use_counts(self) -> dict[str, UseCount] | None:
        """The runs of each name in all logs; `None` if there is no log, or one cannot be read."""
        errors: list[OSError] = []
        files = list(self._files(errors))
        logs = [file for file in files if file.suffix == ".jsonl"]
        is_packed = any(".jsonl" in file.suffixes[:-1] for file in files)
        is_closed = not all(os.access(log, os.R_OK) for log in logs)
        if errors or is_packed or is_closed or not logs:
            return None
        stored = ContentCache[_Runs](replace(self._world, cwd=self.folder), "uses")
        times = defaultdict(list)
        for log in logs:
            for name, when in self._runs(log, stored):
                times[name].append(when)
        stored.save()
        return {name: UseCount(len(each), max(each)) for name, each in times.items()}

    def _runs(self, log: Path, stored: ContentCache[_Runs]) -> _Runs:
        stamp = stamp_of(log)
        key = content_key(os.fsencode(log), stamp)
        runs = stored.get(key)
        if runs is None:
            if log not in _counted or _counted[log][0] != stamp:
                ran = (run for run in self.runs_in(log) if not run.failed)
                _counted[log] = stamp, tuple((run.name, run.when) for run in ran)
            runs = _counted[log][1]
            stored.put(key, runs)
        return runs

    def _latest_for(self, cwd: Path) -> Iterator[Path]:
        is_here = cache(lambda start: place_in(cwd, start) == ".")
        origins = ((log, _origin(log)) for log in self._logs())
        own = (log for log, origin in origins if origin.parent is None and is_here(origin.cwd))
        return islice(own, LOGS_TRIED)

    def _logs(self) -> list[Path]:
        logs = (file for file in self._files([]) if file.suffix == ".jsonl")
        return sorted(logs, key=modified, reverse=True)

    def _files(self, errors: list[OSError]) -> Iterator[Path]:
        for top in filter(os.path.exists, (self.folder, self._archive)):
            for folder, _, names in os.walk(top, onerror=errors.append, followlinks=True):
                paths = (os.path.join(folder, name) for name in names)
                yield from map(Path, filter(os.path.isfile, paths))

    def _name_at(self, file: str) -> str:
        """The name that the file has today, if it lies where Codex looks for skills."""
        folders = (self._own / "skills", plugins.cache_folder(self._world))
        if "\0" in file or not (
            _SKILL_FOLDER.search(file) or any(map(Path(file).is_relative_to, folders))
        ):
            return ""
        reader = Reader()
        header = reader.parsed(Path(file), PARSER.read_header)
        folder = os.path.dirname(real(Path(file)))
        name = " ".join(header.name.split()) if isinstance(header, Header) else ""
        parts = plugins.Prefixes(reader).at(folder), name or os.path.basename(folder)
        return ":".join(filter(None, parts))


def _origin(log: Path) -> _Origin:
    return _read_origin(log, stamp_of(log))


@lru_cache(_MOST_LOGS)
def _read_origin(log: Path, _: Stamp) -> _Origin:
    meta = {}
    with suppress(OSError, ValueError, RecursionError), open(log, "rb") as file:
        row = json.loads(file.readline(HEAD_BYTES).decode("utf-8-sig", "replace"))
        meta = as_dict(as_dict(row).get("payload"))
    parent = None
    if kind := as_dict(meta.get("source")).get("subagent"):
        spawn = as_dict(as_dict(kind).get("thread_spawn"))
        parent = as_text(meta.get("parent_thread_id") or spawn.get("parent_thread_id"))
    return _Origin(as_text(meta.get("id")), as_text(meta.get("cwd")), parent)
