"""Runs one stdio server, and sees to it that nothing the server started is left behind.

usage: python -I -S keeper.py MOST_BYTES COMMAND...

It is a process of its own so that it can clean up even after we are killed: its input then closes.
It passes input and output through, keeps the server's stderr to itself, and leaves one line of JSON
on its own stderr: why the server ended, and its last words. It imports only the standard library.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import IO

_CHUNK = 65_536
_GRACE_SECONDS = 0.4
_LONGEST_LINE = 600
_SET_CHILD_SUBREAPER = 36


class Keeper:
    def __init__(self, process: "subprocess.Popen[bytes]", most_bytes: int) -> None:
        self.process = process
        self.most_bytes = most_bytes
        self.endings: SimpleQueue[str] = SimpleQueue()
        self.requests: SimpleQueue[bytes] = SimpleQueue()
        self.last_errors = b""

    def run(self) -> str:
        """What went wrong, once the server has ended; nothing, if it was we who hung up."""
        assert self.process.stdin and self.process.stdout and self.process.stderr
        signal.signal(signal.SIGTERM, lambda *_: self.endings.put(""))
        _in_thread(self._take_requests)
        _in_thread(partial(self._give_requests, self.process.stdin))
        _in_thread(self._await_exit)
        readers = [
            _in_thread(partial(self._pass_answers, self.process.stdout)),
            _in_thread(partial(self._keep_errors, self.process.stderr)),
        ]
        ending = self.endings.get()
        self._stop()
        for reader in readers:
            reader.join(_GRACE_SECONDS)
        return ending

    def last_words(self) -> str:
        """The last error that it printed, as a whole line: half a secret is not recognised."""
        lines = self.last_errors.splitlines()
        is_start_lost = len(self.last_errors) >= _CHUNK
        if is_start_lost:
            del lines[0]
        said = [line.strip() for line in lines if line.strip() and len(line) <= _LONGEST_LINE]
        errors = [line for line in said if b"error" in line.lower()]
        return (errors or said or [b""])[-1].decode(errors="replace")

    def _take_requests(self) -> None:
        # The queue lets this thread see the end of its input even when the server reads nothing.
        for chunk in iter(partial(os.read, 0, _CHUNK), b""):
            self.requests.put(chunk)
        self.endings.put("")

    def _give_requests(self, pipe: IO[bytes]) -> None:
        with pipe:
            for chunk in iter(self.requests.get, b""):
                pipe.write(chunk)
                pipe.flush()

    def _pass_answers(self, pipe: IO[bytes]) -> None:
        size = 0
        for chunk in iter(partial(os.read, pipe.fileno(), _CHUNK), b""):
            size += len(chunk)
            if size > self.most_bytes:
                self.endings.put(f"sent more than {self.most_bytes:,} bytes")
                return
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()

    def _keep_errors(self, pipe: IO[bytes]) -> None:
        for chunk in iter(partial(os.read, pipe.fileno(), _CHUNK), b""):
            self.last_errors = (self.last_errors + chunk)[-_CHUNK:]

    def _await_exit(self) -> None:
        code = self.process.wait()
        if code >= 0:
            self.endings.put(f"exited with code {code}")
        else:
            self.endings.put(f"was ended by signal {-code}")

    def _stop(self) -> None:
        """Close its input, then ask, then insist. On Windows the SDK's job object ends the rest."""
        self.requests.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_GRACE_SECONDS)
        if sys.platform == "win32":
            self.process.kill()
            return
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(self.process.pid, number)
                self.process.wait(_GRACE_SECONDS)
        _end_adopted()


def _in_thread(work: Callable[[], None]) -> threading.Thread:
    def quietly() -> None:
        with suppress(OSError):
            work()

    thread = threading.Thread(target=quietly, daemon=True)
    thread.start()
    return thread


def _adopt_orphans() -> None:
    """Become the parent of orphans on Linux, even of a daemon that left the server's group."""
    with suppress(ImportError, OSError):
        import ctypes

        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _end_adopted() -> None:
    if sys.platform != "linux":
        return
    with suppress(OSError):
        while children := _children():
            for child in children:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)


def _children() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal() and _is_child(name)]


def _is_child(process_id: str) -> bool:
    with suppress(OSError, ValueError), open(f"/proc/{process_id}/stat", "rb") as status:
        _state, parent, *_ = status.read().rpartition(b")")[2].split()
        return int(parent) == os.getpid()
    return False


def keep(most_bytes: int, program: str, *arguments: str) -> tuple[str, str]:
    if sys.platform == "linux":
        _adopt_orphans()
    pipe = subprocess.PIPE
    try:
        command = [shutil.which(program) or program, *arguments]
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        cause = (error.strerror or "unknown error").lower()
        return f"could not be started ({cause})", program[:_LONGEST_LINE]
    keeper = Keeper(process, most_bytes)
    return keeper.run(), keeper.last_words()


if __name__ == "__main__":
    with suppress(OSError):
        os.write(2, json.dumps(keep(int(sys.argv[1]), *sys.argv[2:])).encode())
    # The threads that are left wait on pipes, and a normal exit would wait for them.
    os._exit(0)
