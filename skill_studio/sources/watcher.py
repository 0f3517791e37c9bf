"""Noticing changes on disk. An event only ever means "look again"."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from skill_studio.sources.reader import located, real

_QUIET_MS = 20
_LONGEST_BURST_MS = 300
_READY_MS = 250
_POLL_MS = 1_000


class _Targets(NamedTuple):
    trees: frozenset[str]
    """Watched with everything below them."""
    parents: frozenset[str]
    """Watched alone, because a watch on a file dies when the file is replaced, and a missing path cannot have one."""
    wanted: frozenset[str]
    """The paths whose coming and going matters in those parents."""
    identities: frozenset[tuple[str, int]]
    """A watch stays with its folder, even when another takes its name."""

    def covers(self, other: "_Targets") -> bool:
        return all(theirs <= ours for ours, theirs in zip(self, other, strict=True))


def _targets(trees: Iterable[Path], files: Iterable[Path]) -> _Targets:
    real_trees = {tree: real(tree) for tree in trees}
    parents, wanted = set(), set()
    for given in (*real_trees, *files):
        for path in {located(given), Path(real(given))}:
            while path != path.parent and not os.path.isdir(path.parent):
                path = path.parent
            parents.add(str(path.parent))
            wanted.add(str(path))
    existing = frozenset(filter(os.path.isdir, real_trees.values()))
    return _Targets(
        existing,
        frozenset(parents),
        frozenset(wanted),
        frozenset(map(_identity, existing | parents)),
    )


def _identity(folder: str) -> tuple[str, int]:
    try:
        return folder, os.stat(folder).st_ino
    except OSError:
        return folder, 0


class Watcher:
    def __init__(self, on_change: Callable[[], object]) -> None:
        """`on_change` is called from another thread."""
        self._on_change = on_change
        self._lock = threading.Lock()
        self._targets: _Targets | None = None
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._is_closed = False

    def follow(self, trees: Iterable[Path], files: Iterable[Path]) -> None:
        """Watch these from now on, whether or not they exist yet."""
        targets = _targets(trees, files)
        with self._lock:
            if self._is_closed or ((current := self._targets) and current.covers(targets)):
                return
            self._stopping.set()
            self._targets, self._stopping = targets, threading.Event()
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            for is_recursive in (True, False):
                thread = threading.Thread(
                    target=self._run, args=(targets, is_recursive, self._stopping), daemon=True
                )
                self._threads.append(thread)
                thread.start()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _run(self, targets: _Targets, is_recursive: bool, stopping: threading.Event) -> None:
        folders = targets.trees if is_recursive else targets.parents
        for polls in (False, True) if folders else ():
            try:
                return self._watch(targets, folders, is_recursive, polls, stopping)
            except (OSError, ValueError, RuntimeError):
                # A folder vanished under us, or the system has run out of watches and only polling is left.
                if not all(map(os.path.isdir, folders)):
                    self._targets = None
                    self._on_change()
                    return None
        return None

    def _watch(
        self,
        targets: _Targets,
        folders: frozenset[str],
        is_recursive: bool,
        polls: bool,
        stopping: threading.Event,
    ) -> None:
        # Imported here, on the watch's thread, to keep it off the start-up path.
        import watchfiles

        batches = watchfiles.watch(
            *folders,
            watch_filter=lambda _change, path: (
                is_recursive or path in targets.wanted or path in folders
            ),
            debounce=_LONGEST_BURST_MS,
            step=_QUIET_MS,
            stop_event=stopping,
            rust_timeout=_READY_MS,
            yield_on_timeout=True,
            recursive=is_recursive,
            ignore_permission_denied=True,
            force_polling=polls or None,
            poll_delay_ms=_POLL_MS,
        )
        for serial, batch in enumerate(batches):
            # A folder that is deleted and made again has the same name and no watch.
            if any(
                change is watchfiles.Change.deleted and path in folders for change, path in batch
            ):
                self._targets = None
            # The first batch shows that the watch is up, and covers whatever changed before it was.
            if batch or serial == 0:
                self._on_change()
