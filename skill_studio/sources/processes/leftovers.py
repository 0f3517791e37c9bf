"""Children and scratch folders that do not outlive us, even when we are hung up on or killed."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from skill_studio.sources.processes import sweeper

_SWEEP_SECONDS = 3
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_sweepers: list[subprocess.Popen[bytes]] = []


@contextmanager
def child(command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A process that cannot reach the terminal. It ends with the block, and so do its own."""
    with (
        subprocess.Popen(
            command, start_new_session=True, creationflags=_NO_WINDOW, **options
        ) as process,
        ExitStack() as guards,
    ):
        try:
            guards.enter_context(_swept("process", str(process.pid)))
            yield process
        finally:
            if process.poll() is None:
                sweeper.end_process(process.pid)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    import tempfile

    scratch = tempfile.TemporaryDirectory(prefix="skill-studio-", ignore_cleanup_errors=True)
    with _swept("folder", scratch.name), scratch:
        yield Path(scratch.name)


def sweep_now() -> None:
    """For a process that is about to die, so that nothing is left by the time it has."""
    for process in _sweepers[::-1]:
        assert process.stdin
        process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SWEEP_SECONDS)


@contextmanager
def _swept(kind: str, what: str) -> Iterator[None]:
    with subprocess.Popen(
        [sys.executable, "-I", "-S", sweeper.__file__, kind, what],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        start_new_session=True,
        creationflags=_NO_WINDOW,
    ) as process:
        _sweepers.append(process)
        try:
            yield
        finally:
            _sweepers.remove(process)
            process.kill()
