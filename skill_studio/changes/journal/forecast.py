"""What a path will hold once the moves planned so far are made."""

import os
from collections import defaultdict
from pathlib import Path

from skill_studio.changes.disk import folded
from skill_studio.sources.junctions import is_link


class Forecast:
    def __init__(self) -> None:
        self._events: dict[Path, list[tuple[int, Path | None]]] = defaultdict(list)
        self._clock = 0
        self._left: dict[str, Path] = {}
        self._arrivals: dict[Path, list[Path]] = defaultdict(list)

    def move(self, source: Path, target: Path | None) -> None:
        self._clock += 1
        self._events[source].append((self._clock, None))
        self._left[folded(source)] = source
        if target:
            self._events[target].append((self._clock, source))
            for folder in target.parents:
                self._arrivals[folder].append(target)

    def prune(self, path: Path) -> None:
        """The folder goes if nothing will be left in it."""
        now = self.origin(path)
        if now is None or is_link(now) or not os.path.isdir(now):
            return
        if not any(
            map(self.origin, (*(path / name for name in os.listdir(now)), *self._arrivals[path]))
        ):
            self.move(path, None)

    def origin(self, path: Path) -> Path | None:
        """Where the thing that will be at `path` is now; `None` when nothing will be there."""
        before = self._clock + 1
        while events := [
            (time, place, source)
            for place in (path, *path.parents)
            for time, source in self._events.get(place, ())
            if time < before
        ]:
            before, place, source = max(events, key=lambda event: event[0])
            if source is None:
                return None
            path = source / path.relative_to(place)
        return path if os.path.lexists(path) and not self._has_left_in_another_case(path) else None

    def _has_left_in_another_case(self, path: Path) -> bool:
        twin = self._left.get(folded(path), path)
        return (
            str(twin) != str(path)
            and os.path.lexists(twin)
            and os.path.samestat(os.lstat(twin), os.lstat(path))
        )
