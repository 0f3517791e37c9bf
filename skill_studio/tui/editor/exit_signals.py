"""Finishing a write when the terminal closes or the system asks us to end."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import FrameType
from typing import Any

_ENDING_SIGNALS = ("SIGHUP", "SIGTERM")


@contextmanager
def before_ending(work: Callable[[], object]) -> Iterator[None]:
    """Do `work` first, and then whatever the signal would have done."""

    def handle(previous: Any, number: int, _frame: FrameType | None) -> None:
        try:
            work()
        finally:
            signal.signal(number, previous)
            signal.raise_signal(number)

    with ExitStack() as stack:
        for name in _ENDING_SIGNALS:
            number = getattr(signal, name, None)
            if number and threading.current_thread() is threading.main_thread():
                previous = signal.getsignal(number)
                signal.signal(number, partial(handle, previous))
                stack.callback(signal.signal, number, previous)
        yield
