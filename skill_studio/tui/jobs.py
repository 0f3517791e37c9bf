"""Slow work off the screen's thread."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Generic, ParamSpec, TypeVar

from textual.dom import DOMNode
from textual.worker import Worker, WorkerFailed, get_current_worker

from skill_studio.core.errors import StudioError, sentence

P = ParamSpec("P")
T = TypeVar("T")
GROUP = "job"


async def _in_thread(work: Callable[[], T]) -> T:
    """The work's result, from a thread of its own. A pool's thread would hold up quitting."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


async def in_job(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """The result of one call, made on a thread for the running action. Its error is raised here."""
    owner = get_current_worker().node
    call = _in_thread(partial(work, *args, **kwargs))
    try:
        return await owner.run_worker(call, group=GROUP, exit_on_error=False).wait()
    except WorkerFailed as failure:
        raise failure.error from None


@contextmanager
def warning_of_failure(node: DOMNode) -> Iterator[None]:
    """Show an error that the user can do something about as a warning, and go on."""
    try:
        yield
    except (StudioError, OSError) as error:
        node.app.notify(sentence(error), severity="warning")


def in_action(node: DOMNode, action: Awaitable[object]) -> None:
    """Let an action that has to wait go on as a worker, and say why if it fails."""

    async def finish() -> None:
        with warning_of_failure(node):
            await action

    node.run_worker(finish(), group="action")


def on_app_thread(callback: Callable[..., object]) -> Callable[..., object]:
    """The callback for another thread to call. It runs on this one, with the app's context."""
    return partial(
        asyncio.get_running_loop().call_soon_threadsafe, callback, context=copy_context()
    )


class Job(Generic[T]):
    """Work on a thread, one run at a time. Requests made meanwhile collapse into the newest.

    With `patience`, a run starts only once requests have paused for that many seconds.
    """

    def __init__(self, owner: DOMNode, deliver: Callable[[T], object], patience: float = 0) -> None:
        self._owner = owner
        self._deliver = deliver
        self._patience = patience
        self._waiting: Callable[[], T] | None = None
        self._subject: object = None
        self.is_running = False

    @property
    def has_more(self) -> bool:
        """Whether a newer request awaits its run."""
        return self._waiting is not None

    def run_for(self, subject: object, work: Callable[[], T]) -> None:
        """Run the work, unless the last request was about the same subject."""
        if subject != self._subject:
            self._subject = subject
            self.run(work)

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
                    with warning_of_failure(self._owner):
                        self._deliver(await _in_thread(work))
        finally:
            self.is_running = False
