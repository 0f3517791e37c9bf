"""Children and scratch folders that do not outlive us, even when we are hung up on or killed."""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from skill_studio.sources.processes import sweeper

_SWEEP_SECONDS = 3
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class _Sweeper:
    """This process's one sweeper, which starts when it is first needed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._things: set[bytes] = set()
        self._lock = threading.RLock()

    def start(self) -> None:
        """See that it runs. One that was killed is replaced, and told of all that is there."""
        with self._lock:
            if self._process and self._process.poll() is None:
                return
            self.finish()
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", sweeper.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                cwd=os.path.abspath(os.sep),
                start_new_session=True,
                creationflags=_NO_WINDOW,
            )
            for thing in self._things:
                self._tell(b"+" + thing)

    @contextmanager
    def watching(self, description: str) -> Iterator[None]:
        """Have a thing cleared away if we die within the block, and never after it."""
        thing = os.fsencode(description)
        with self._lock:
            self.start()
            self._things.add(thing)
            self._tell(b"+" + thing)
        try:
            yield
        finally:
            with self._lock:
                self._things.discard(thing)
                self._tell(b"-" + thing)

    def finish(self) -> None:
        """Let it sweep, and wait for that. It takes no lock, since a signal handler calls it."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SWEEP_SECONDS)

    def disown(self) -> None:
        """Leave it to the parent, in a forked copy of this process."""
        self._things = set()
        self._lock = threading.RLock()
        self.finish()

    def _tell(self, message: bytes) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError, ValueError):
                self._process.stdin.write(message + b"\0")


_sweeper = _Sweeper()
atexit.register(_sweeper.finish)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_sweeper.disown)


@contextmanager
def child(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A process that cannot reach the terminal. If it outlasts the block, its group is ended.

    Its pipes are left for the caller to close.
    """
    _sweeper.start()
    process = subprocess.Popen(command, start_new_session=True, creationflags=_NO_WINDOW, **options)
    with ExitStack() as guards:
        try:
            guards.enter_context(_sweeper.watching(f"process {process.pid}"))
            yield process
        finally:
            if process.poll() is None:
                sweeper.end_process(process.pid)
            process.wait()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder, which is deleted with the block."""
    import tempfile

    _sweeper.start()
    scratch = tempfile.TemporaryDirectory(prefix="skill-studio-", ignore_cleanup_errors=True)
    with _sweeper.watching(f"folder {scratch.name}"), scratch:
        yield Path(scratch.name)


def sweep_now() -> None:
    """Clear everything away, so that a process which is about to die leaves nothing."""
    _sweeper.finish()
