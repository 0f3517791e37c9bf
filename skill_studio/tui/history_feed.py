"""Following the agent's logs while it runs in another pane."""

import threading
from collections.abc import Callable
from functools import partial

from textual.dom import DOMNode

from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.history import History
from skill_studio.services.history import FollowedHistory
from skill_studio.tui.jobs import Job, on_app_thread

_REST_SECONDS = 0.5


class HistoryFeed:
    """A feed that delivers a new history whenever a log or the catalog changes.

    Logs can be huge, so a feed is made only for a view that needs one.
    """

    def __init__(
        self, host: DOMNode, deliver: Callable[[History], object], *, everywhere: bool = False
    ) -> None:
        self._live = FollowedHistory(everywhere=everywhere)
        self._catalog: Catalog | None = None
        self._job: Job[History] = Job(host, deliver)
        self._reading = threading.Lock()
        self._closed = threading.Event()
        self._wake = on_app_thread(self.refresh)
        threading.Thread(target=self._watch, daemon=True).start()

    def follow(self, catalog: Catalog) -> None:
        if catalog is not self._catalog:
            self._catalog = catalog
            self.refresh()

    def refresh(self) -> None:
        if self._catalog and not self._closed.is_set():
            self._job.run(partial(self._read, self._catalog))

    def close(self) -> None:
        self._closed.set()

    def _read(self, catalog: Catalog) -> History:
        with self._reading:
            return self._live.read(catalog, self._closed.is_set)

    def _watch(self) -> None:
        while not self._closed.wait(_REST_SECONDS):
            with self._reading:
                is_behind = self._live.is_behind()
            if is_behind:
                try:
                    self._wake()
                except RuntimeError:
                    # The app's loop has ended.
                    return
