"""What a path will hold once the moves planned so far are made."""

import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.disk import folded
from skill_studio.sources.junctions import is_link


class _Event(NamedTuple):
    time: int
    place: Path
    source: Path | None
    """Where the thing that arrives comes from; `None` when something leaves."""


class Forecast:
    def __init__(self) -> None:
        self._events: dict[Path, list[_Event]] = defaultdict(list)
        self._clock = 0
        self._left: dict[str, Path] = {}
        self._arrivals: dict[Path, list[Path]] = defaultdict(list)

    def move(self, source: Path, target: Path | None) -> None:
        self._clock += 1
        self._events[source].append(_Event(self._clock, source, None))
        self._left[folded(source)] = source
        if target:
            self._events[target].append(_Event(self._clock, target, source))
            for folder in target.parents:
                self._arrivals[folder].append(target)

    def prune(self, path: Path) -> None:
        """Note that the folder goes, if nothing will be left in it."""
        now = self.origin(path)
        if now is None or is_link(now) or not os.path.isdir(now):
            return
        held = [path / name for name in os.listdir(now)]
        if not any(map(self.origin, held + self._arrivals[path])):
            self.move(path, None)

    def origin(self, path: Path) -> Path | None:
        """Where the thing that will be at `path` is now; `None` when nothing will be there."""
        before = self._clock + 1
        while event := self._last_event(path, before):
            if event.source is None:
                return None
            before = event.time
            path = event.source / path.relative_to(event.place)
        if not os.path.lexists(path) or self._has_left_in_another_case(path):
            return None
        return path

    def _last_event(self, path: Path, before: int) -> _Event | None:
        """The last move before that time, at the path or at a folder above it."""
        events = []
        for place in (path, *path.parents):
            events += [event for event in self._events.get(place, ()) if event.time < before]
        return max(events, key=lambda event: event.time, default=None)

    def _has_left_in_another_case(self, path: Path) -> bool:
        twin = self._left.get(folded(path), path)
        return (
            str(twin) != str(path)
            and os.path.lexists(twin)
            and os.path.samestat(os.lstat(twin), os.lstat(path))
        )
