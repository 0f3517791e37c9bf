"""Following all the logs of a project, or of every project."""

from collections import deque
from dataclasses import replace
from itertools import islice
from pathlib import Path

from skill_studio.sources.logs.index import LogIndex
from skill_studio.sources.logs.log import Log, LoggedRun, Stop
from skill_studio.sources.logs.newest import NewestRequests
from skill_studio.sources.logs.tail import Stamp, Tail, stamp_of

# Each look covers the folders and the newest logs. The others take turns, to keep it cheap.
_NEWEST = 10
_OLDER_A_LOOK = 100


class Thread:
    """One conversation's log, and those of its sub-agents."""

    def __init__(self, index: LogIndex, path: Path) -> None:
        self.main = Tail(path, index.parser)
        self.stamps: dict[Path, Stamp] = {}
        """The stamp of every place that was read."""
        self._index = index
        self._sub_agents: dict[Path, Tail] = {}
        self._folder = index.sub_agent_folder(path)

    @property
    def log(self) -> Log:
        events = list(self.main.log.events)
        for tail in self._sub_agents.values():
            events += [event for event in tail.log.events if isinstance(event, LoggedRun)]
        return replace(self.main.log, events=events)

    @property
    def is_behind(self) -> bool:
        return not self.stamps or _any_changed(self.stamps)

    def catch_up(self, should_stop: Stop, too_old: float) -> None:
        stamps = {self._folder: stamp_of(self._folder)}
        known = self._sub_agents
        paths = self._index.sub_agent_logs(self.main.path)
        self._sub_agents = {
            path: known.get(path) or Tail(path, self._index.parser) for path in paths
        }
        for tail in (self.main, *self._sub_agents.values()):
            tail.catch_up(should_stop, too_old)
            stamps[tail.path] = tail.stamp
        self.stamps = stamps


class FollowedLogs:
    """The logs of the project at `cwd`, or with no `cwd` of every project, as they grow."""

    def __init__(self, index: LogIndex, cwd: Path | None) -> None:
        self._index = index
        self._cwd = cwd
        self._places: dict[Path, Stamp] = {}
        """Where a change can mean another set of logs."""
        self._threads: dict[Path, Thread] = {}
        self._newest: list[Thread] = []
        self._older: deque[Thread] = deque()

    def is_behind(self) -> bool:
        """Whether `catch_up` has anything to read. It opens no file."""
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
            self._threads = {path: known.get(path) or Thread(self._index, path) for path in paths}
        newest = NewestRequests()
        for thread in self._threads.values():
            if thread.is_behind:
                thread.catch_up(should_stop, newest.too_old)
                newest.add(thread.main.log)
        threads = sorted(self._threads.values(), key=lambda each: -each.main.stamp.modified_ns)
        self._newest = threads[:_NEWEST]
        self._older = deque(threads[_NEWEST:])
        return threads

    def _find(self, should_stop: Stop) -> list[Path]:
        # Stamps are taken before each search, so that what appears during it is seen next time.
        places = {place: stamp_of(place) for place in self._index.places(self._cwd)}
        paths = self._index.find(self._cwd, should_stop)
        for folder in {path.parent for path in paths} - places.keys():
            places[folder] = stamp_of(folder)
        self._places = places
        return paths


def _any_changed(stamps: dict[Path, Stamp]) -> bool:
    return any(stamp_of(path) != stamp for path, stamp in stamps.items())
