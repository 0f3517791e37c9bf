"""Following slow work, and stopping it, from another thread."""

from collections.abc import Callable
from threading import Event
from typing import NamedTuple

from skill_studio.core.errors import StudioError


class Cancelled(StudioError):
    """The user stopped the work."""


class ProgressStatus(NamedTuple):
    text: str
    fraction: float | None = None
    """From 0 to 1, where it is known."""


class ProgressTracker:
    """What slow work reports its progress to, and learns from that it is to stop."""

    def __init__(self, on_status: Callable[[ProgressStatus], object] | None = None) -> None:
        """`on_status` is called on the thread that does the work."""
        self._on_status = on_status
        self._cancelled = Event()
        self._last: ProgressStatus | None = None

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled("Cancelled. Nothing was changed.")

    def report(self, text: str, fraction: float | None = None) -> None:
        status = ProgressStatus(text, None if fraction is None else round(fraction, 2))
        if self._on_status and status != self._last:
            self._on_status(status)
        self._last = status
        self.check()
