"""Noticing changes on disk: through the system's watches, or by polling once those fail."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple

from skill_studio.sources.junctions import is_link
from skill_studio.sources.reader import located
from skill_studio.sources.watch_plan import Places, WatchPlan, identities, plan_for, stamps

Changed = frozenset[Path] | None
"""The paths that changed, with their folders' links resolved. `None` means: look everywhere."""

# A watch wakes this often even when idle, so only that of the skills is quick.
_SKILLS_QUIET_MS = 12
_WAYS_QUIET_MS = 40
# Setting up watches reads every folder, which would hold up showing the change that asks for it.
_RENEWAL_SECONDS = 0.25
_LONGEST_BURST_MS = 300
_READY_MS = 100
_CHECK_SECONDS = 1
_REST_PER_SECOND_POLLED = 10
_RETRY_SECONDS = 0.05
_MOST_RETRIES = 40
# In a larger burst the system may have dropped events.
_LARGEST_BATCH = 2_000


class Trouble(NamedTuple):
    cause: str
    is_polling: bool
    """Whether polling took over. If not, changes go unnoticed."""


class _Batch(NamedTuple):
    paths: frozenset[str] = frozenset()
    added_or_deleted: frozenset[str] = frozenset()
    is_first: bool = False
    """Whether it only says that the watch is up."""


class _Watch:
    """One of the system's watches, on a thread of its own. Its news includes its own death."""

    def __init__(
        self,
        folders: Set[str],
        names: Set[str] | None,
        news: SimpleQueue[_Batch | BaseException],
        listed: Set[str] = frozenset(),
    ) -> None:
        """With `names`, only those paths in the folders count; without, all that is below them.

        In the `listed` ones, every entry counts.
        """
        self._listed = listed
        self._folders = folders
        self._names = names
        self._news = news
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            self._listen()
            self._news.put(RuntimeError("the watch ended"))
        # A panic in the library's Rust code is no `Exception`.
        except BaseException as error:
            self._news.put(error)

    def _counts(self, _change: object, path: str) -> bool:
        if self._names is None or path in self._names or path in self._folders:
            return True
        return os.path.dirname(path) in self._listed

    def _listen(self) -> None:
        # Imported here, on the watch's thread, to keep it off the start-up path.
        import watchfiles

        batches = watchfiles.watch(
            *self._folders,
            watch_filter=self._counts,
            debounce=_LONGEST_BURST_MS,
            step=_SKILLS_QUIET_MS if self._names is None else _WAYS_QUIET_MS,
            stop_event=self._stopping,
            rust_timeout=_READY_MS,
            yield_on_timeout=True,
            recursive=self._names is None,
            # True would hide every error, running out of watches included.
            ignore_permission_denied=False,
        )
        for serial, batch in enumerate(batches):
            if batch:
                paths = frozenset(path for _, path in batch)
                modified = watchfiles.Change.modified
                moved = frozenset(path for change, path in batch if change is not modified)
                self._news.put(_Batch(paths, moved))
            if serial == 0:
                self._news.put(_Batch(is_first=True))


class Watcher:
    def __init__(
        self, on_change: Callable[[Changed], object], on_trouble: Callable[[Trouble], object]
    ) -> None:
        """Both functions are called from another thread."""
        self._on_change = on_change
        self._on_trouble = on_trouble
        self._places = Places()
        self._news: SimpleQueue[_Batch | BaseException] = SimpleQueue()
        self._closing = threading.Event()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def follow(self, trees: Iterable[Path], files: Iterable[Path]) -> None:
        """Watch these from now on, whether or not they exist yet."""
        places = Places(frozenset(trees), frozenset(files))
        with self._lock:
            if places.trees <= self._places.trees and places.files <= self._places.files:
                return
            self._places = places
            self._wake()
            if self._thread is None and not self._closing.is_set():
                self._thread = threading.Thread(target=self._run, daemon=True)
                self._thread.start()

    def close(self) -> None:
        with self._lock:
            self._closing.set()
            self._wake()
        if self._thread:
            self._thread.join()

    def _wake(self) -> None:
        self._news.put(_Batch())

    def _run(self) -> None:
        try:
            self._watch_until_closed()
        except BaseException as error:
            self._on_trouble(Trouble(_cause(error), is_polling=True))
        try:
            self._poll_until_closed()
        except Exception as error:
            self._on_trouble(Trouble(_cause(error), is_polling=False))

    def _watch_until_closed(self) -> None:
        retries = 0
        while not self._closing.is_set():
            try:
                self._watch_while_valid()
                retries = 0
            except (FileNotFoundError, NotADirectoryError):
                # A folder vanished while its watch was being set up.
                retries += 1
                if retries > _MOST_RETRIES:
                    raise
                self._closing.wait(_RETRY_SECONDS)

    def _watch_while_valid(self) -> None:
        self._news = SimpleQueue()
        places = self._places
        plan = plan_for(places)
        parents = identities(plan.parents)
        watches = [_Watch(plan.parents, plan.links | plan.ends, self._news, plan.listed)]
        try:
            if plan.trees:
                watches.append(_Watch(plan.trees, None, self._news))
            starting = len(watches)
            renew_at = math.inf
            while places is self._places and not self._closing.is_set():
                batch = self._next_batch(min(_CHECK_SECONDS, renew_at - time.monotonic()))
                # No watch reports that a folder further up was moved.
                if len(batch.paths) > _LARGEST_BATCH or identities(parents) != parents:
                    self._on_change(None)
                    return
                if batch.paths:
                    self._on_change(_located(batch.paths))
                if _outdates(batch, plan):
                    renew_at = min(renew_at, time.monotonic() + _RENEWAL_SECONDS)
                if time.monotonic() >= renew_at:
                    return
                if batch.is_first:
                    starting -= 1
                if batch.is_first and not starting:
                    # This covers whatever changed before the watches were up.
                    self._on_change(None)
                    if plan_for(places) != plan:
                        return
        finally:
            for watch in watches:
                watch.stop()

    def _next_batch(self, seconds: float) -> _Batch:
        with suppress(Empty):
            news = self._news.get(timeout=max(seconds, 0))
            if isinstance(news, BaseException):
                raise news
            return news
        return _Batch()

    def _poll_until_closed(self) -> None:
        before = None
        while not self._closing.is_set():
            began = time.thread_time()
            now = stamps(self._places)
            cost = time.thread_time() - began
            if before is None:
                self._on_change(None)
            elif changed := {path for path, _ in now.items() ^ before.items()}:
                has_new_way = any(os.path.isdir(path) for path in changed)
                self._on_change(None if has_new_way else _located(changed))
            before = now
            self._closing.wait(max(_CHECK_SECONDS, cost * _REST_PER_SECOND_POLLED))


def _outdates(batch: _Batch, plan: WatchPlan) -> bool:
    """Whether the watches must be set up anew.

    The library watches a new folder by itself, but keeps quiet when no watch is left for it.
    """
    for path in batch.added_or_deleted:
        if path in plan.links or path in plan.trees or os.path.isdir(path) or is_link(path):
            return True
    return False


def _located(paths: Iterable[str]) -> frozenset[Path]:
    return frozenset(located(Path(path)) for path in paths)


def _cause(error: BaseException) -> str:
    text = str(error)
    if "watch limit" in text or "Too many open files" in text:
        return "the system has no file watches left"
    if isinstance(error, PermissionError):
        return "a folder may not be read"
    return text or type(error).__name__
