"""Following all the logs of a project, or of every project."""

from collections import deque
from dataclasses import replace
from itertools import islice
from pathlib import Path

from skill_studio.sources.logs.index import (
    LogIndex,
    all_logs,
    log_folders,
    project_logs,
    sub_agent_folder,
    sub_agent_logs,
    unstarted_logs,
)
from skill_studio.sources.logs.log import Log, LoggedRun, Stop
from skill_studio.sources.logs.tail import Stamp, Tail, stamp_of

# Each look covers the folders and the newest logs. The others take turns, to keep it cheap.
_NEWEST = 10
_OLDER_A_LOOK = 100


class Thread:
    """One conversation's log, and those of its sub-agents."""

    def __init__(self, path: Path) -> None:
        self.main = Tail(path)
        self.stamps: dict[Path, Stamp] = {}
        """Of every place that was read."""
        self._sub_agents: dict[Path, Tail] = {}
        self._folder = sub_agent_folder(path)

    @property
    def log(self) -> Log:
        events = list(self.main.log.events)
        for tail in self._sub_agents.values():
            events += [event for event in tail.log.events if isinstance(event, LoggedRun)]
        return replace(self.main.log, events=events)

    @property
    def is_behind(self) -> bool:
        return not self.stamps or _any_changed(self.stamps)

    def catch_up(self, should_stop: Stop) -> None:
        stamps = {self._folder: stamp_of(self._folder)}
        known = self._sub_agents
        paths = sub_agent_logs(self.main.path)
        self._sub_agents = {path: known.get(path) or Tail(path) for path in paths}
        for tail in (self.main, *self._sub_agents.values()):
            tail.catch_up(should_stop)
            stamps[tail.path] = tail.stamp
        self.stamps = stamps


class FollowedLogs:
    def __init__(self, projects: Path | LogIndex, cwd: Path | None) -> None:
        """With no `cwd`, it holds every project's logs."""
        self._projects = projects if isinstance(projects, Path) else projects.folder
        self._cwd = cwd
        self._places: dict[Path, Stamp] = {}
        """Where a change can mean another set of logs."""
        self._threads: dict[Path, Thread] = {}
        self._newest: list[Thread] = []
        self._older: deque[Thread] = deque()

    def is_behind(self) -> bool:
        """Opens no file."""
        turn = list(islice(self._older, _OLDER_A_LOOK))
        self._older.rotate(-len(turn))
        # A sub-agent starts only after its conversation's own log has grown.
        if any(stamp_of(thread.main.path) != thread.main.stamp for thread in turn):
            return True
        return any(thread.is_behind for thread in self._newest) or _any_changed(self._places)

    def catch_up(self, should_stop: Stop = bool) -> list[Thread]:
        if not self._places or _any_changed(self._places):
            known = self._threads
            paths = self._find(should_stop)
            self._threads = {path: known.get(path) or Thread(path) for path in paths}
        for thread in self._threads.values():
            if thread.is_behind:
                thread.catch_up(should_stop)
        threads = sorted(self._threads.values(), key=lambda each: -each.main.stamp.modified_ns)
        self._newest = threads[:_NEWEST]
        self._older = deque(threads[_NEWEST:])
        return threads

    def _find(self, should_stop: Stop) -> list[Path]:
        # Stamps are taken before each search, so that what appears during it is seen next time.
        places = {self._projects: stamp_of(self._projects)}
        folders = log_folders(self._projects, self._cwd)
        places |= {folder: stamp_of(folder) for folder in folders}
        if self._cwd is None:
            paths = all_logs(self._projects)
        else:
            for folder in folders:
                places |= {path: stamp_of(path) for path in unstarted_logs(folder)}
            paths = project_logs(self._projects, self._cwd, should_stop)
        for folder in {path.parent for path in paths} - places.keys():
            places[folder] = stamp_of(folder)
        self._places = places
        return paths


def _any_changed(stamps: dict[Path, Stamp]) -> bool:
    return any(stamp_of(path) != stamp for path, stamp in stamps.items())
