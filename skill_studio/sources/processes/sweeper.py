"""Clears away what a process leaves, once that process is gone, however it ended.

usage: python -I -S sweeper.py

Its input is a series of messages, each ended by a NUL: `+process ID` or `+folder PATH` for a thing
to clear away, and the same with `-` once that thing is gone. It acts at the end of its input.
It imports only the standard library, and that as late as it can.
"""

import os
import sys

_CHUNK = 65_536
_ATTEMPTS = 20
_PAUSE_SECONDS = 0.05


def end_process(process_id: int) -> None:
    """End a process that leads its own group, and all that it started."""
    import signal
    import subprocess
    from contextlib import suppress

    with suppress(OSError):
        if sys.platform == "win32":
            taskkill = os.path.expandvars(r"%SYSTEMROOT%\System32\taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process_id)], capture_output=True)
            os.kill(process_id, signal.SIGTERM)
        else:
            os.killpg(process_id, signal.SIGKILL)


def _delete_folder(folder: bytes) -> None:
    import shutil
    import time

    # A process that is being ended may still write there.
    for _ in range(_ATTEMPTS):
        shutil.rmtree(os.fsdecode(folder), ignore_errors=True)
        if not os.path.lexists(folder):
            return
        time.sleep(_PAUSE_SECONDS)


def _left_over() -> set[bytes]:
    """What is not gone when the input ends. Half a message, as a path cut short, is ignored."""
    things = set()
    unfinished = b""
    while chunk := os.read(0, _CHUNK):
        *messages, unfinished = (unfinished + chunk).split(b"\0")
        for message in messages:
            if message.startswith(b"+"):
                things.add(message[1:])
            else:
                things.discard(message[1:])
    return things


def _sweep() -> None:
    things = [thing.split(b" ", 1) for thing in _left_over()]
    for kind, name in things:
        if kind == b"process":
            end_process(int(name))
    for kind, name in things:
        if kind == b"folder":
            _delete_folder(name)


if __name__ == "__main__":
    _sweep()
