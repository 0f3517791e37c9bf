"""Slow work off the screen's thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from textual.dom import DOMNode
from textual.worker import Worker, WorkerFailed

from skill_studio.core.errors import StudioError, sentence

T = TypeVar("T")
GROUP = "job"


async def _in_thread(work: Callable[[], T]) -> T:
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


async def in_job(owner: DOMNode, work: Callable[[], T]) -> T:
    """One piece of work, whose error is raised here."""
    try:
        return await owner.run_worker(_in_thread(work), group=GROUP, exit_on_error=False).wait()
    except WorkerFailed as failure:
        raise failure.error from None


class Job(Generic[T]):
    """One run at a time. Requests made meanwhile collapse into the newest, so none is stale."""

    def __init__(self, owner: DOMNode, deliver: Callable[[T], object], patience: float = 0) -> None:
        """With `patience`, a run starts only once requests have paused for that many seconds."""
        self._owner = owner
        self._deliver = deliver
        self._patience = patience
        self._waiting: Callable[[], T] | None = None
        self.is_running = False

    def run(self, work: Callable[[], T]) -> None:
        self._waiting = work
        if not self.is_running:
            self.is_running = True
            _: Worker[None] = self._owner.run_worker(self._drain, group=GROUP)

    async def _drain(self) -> None:
        try:
            while work := self._waiting:
                await asyncio.sleep(self._patience)
                if work is self._waiting:
                    self._waiting = None
                    await self._attempt(work)
        finally:
            self.is_running = False

    async def _attempt(self, work: Callable[[], T]) -> None:
        try:
            self._deliver(await _in_thread(work))
        except (StudioError, OSError) as error:
            self._owner.app.notify(sentence(error), severity="warning")
