"""Slow work off the screen's thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from textual.dom import DOMNode

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """Unlike a pool's, this thread never holds up quitting."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


class Job(Generic[T]):
    """One run at a time. Requests made meanwhile collapse into the newest, so no result follows a newer one."""

    def __init__(self, owner: DOMNode, deliver: Callable[[T], object]) -> None:
        self._owner, self._deliver = owner, deliver
        self._waiting: Callable[[], T] | None = None
        self.is_running = False

    def run(self, work: Callable[[], T]) -> None:
        self._waiting = work
        if not self.is_running:
            self.is_running = True
            self._owner.run_worker(self._drain, group="job")

    async def _drain(self) -> None:
        try:
            while work := self._waiting:
                self._waiting = None
                self._deliver(await in_thread(work))
        finally:
            self.is_running = False
