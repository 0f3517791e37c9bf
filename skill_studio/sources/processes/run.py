"""Running another program: with a deadline, with no terminal, and leaving nothing of it behind."""

import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, NamedTuple

from skill_studio.core.progress import ProgressTracker
from skill_studio.sources.processes.leftovers import child
from skill_studio.sources.processes.sweeper import end_process

_POLL_SECONDS = 0.05
_LAST_WORDS_SECONDS = 1
_CHUNK = 65_536
_LONGEST_LINE = 10_000_000
_MOST_ERROR_BYTES = 1_000_000


class TimedOut(Exception):
    """The program ran out of time. The caller words that for the user."""


class ProgramResult(NamedTuple):
    code: int
    output: bytes
    errors: str
    """Its standard error, which may hold credentials."""

    @property
    def is_ok(self) -> bool:
        return self.code == 0


class Program(NamedTuple):
    """A program to run, and the terms on which it runs."""

    command: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    """Its whole environment."""
    seconds: float
    given: bytes = b""
    """Its input, which comes through a pipe."""
    tracker: ProgressTracker | None = None
    watch: Callable[["RunningProgram"], object] | None = None
    """Called while it works and as it ends, and stops it by raising.

    A change in what this returns counts as progress, and starts the `seconds` again.
    """
    output_file: IO[bytes] | None = None
    """Takes its output in place of a pipe, which a child of its could hold open for ever."""
    ends_family: bool = False
    """Whether its children are ended even when it ends by itself, or they have left its group."""


def run(program: Program) -> ProgramResult:
    """Run it to its end. Raises `OSError` if it cannot start, and `TimedOut`."""
    with started(program) as running:
        output = b"".join(running.chunks())
        code = running.wait()
    return ProgramResult(code, output, running.errors())


@contextmanager
def started(program: Program) -> Iterator["RunningProgram"]:
    """The program as it runs, for a caller that reads as it goes. It ends with the block."""
    if program.tracker:
        program.tracker.check()
    pipe = subprocess.PIPE
    streams = {"stdin": pipe, "stdout": program.output_file or pipe, "stderr": pipe}
    with child(program.command, cwd=program.cwd, env=program.env, bufsize=0, **streams) as process:
        try:
            running = RunningProgram(program, process)
            yield running
        finally:
            if program.ends_family:
                _end_family(process)
    # A child that outlives it, as an SSH master does, may never close the pipe.
    running.error_reader.join(_LAST_WORDS_SECONDS)


class RunningProgram:
    """A started program. A thread serves each pipe, so none fills up and silence cannot hang us."""

    def __init__(self, program: Program, process: subprocess.Popen[bytes]) -> None:
        self.printed = 0
        """How many bytes have come through its pipes."""
        self._program = program
        self._process = process
        self._deadline = time.monotonic() + program.seconds
        self._progress: object = None
        self._chunks: SimpleQueue[bytes] = SimpleQueue()
        self._errors = b""
        _in_thread(self._feed)
        _in_thread(self._read_output)
        self.error_reader = _in_thread(self._read_errors)

    def chunks(self) -> Iterator[bytes]:
        """Its output as it comes. A child that outlives it and holds the pipe is not awaited."""
        silence = 0.0
        while silence < _LAST_WORDS_SECONDS:
            self._check()
            try:
                chunk = self._chunks.get(timeout=_POLL_SECONDS)
            except Empty:
                if self._process.poll() is not None:
                    silence += _POLL_SECONDS
                continue
            if not chunk:
                return
            silence = 0
            self.printed += len(chunk)
            yield chunk

    def lines(self) -> Iterator[bytes]:
        """Its output line by line. An endless line comes in pieces."""
        unfinished = b""
        for chunk in self.chunks():
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            yield from (line + b"\n" for line in lines)
            if len(unfinished) > _LONGEST_LINE:
                yield unfinished
                unfinished = b""
        if unfinished:
            yield unfinished

    def errors(self, most_bytes: int = _MOST_ERROR_BYTES) -> str:
        """The end of its standard error so far."""
        return _last_lines(self._errors, most_bytes).decode("utf-8", "replace")

    def wait(self) -> int:
        """Its exit code, once it has ended."""
        while self._process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_POLL_SECONDS)
            self._check()
        return self._process.returncode

    def kill(self) -> None:
        self._process.kill()

    def ask_to_end(self, seconds: float) -> None:
        """Give it this long to tidy up and end."""
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    def _check(self) -> None:
        program = self._program
        if program.tracker:
            program.tracker.check()
        progress = program.watch(self) if program.watch else None
        if progress != self._progress:
            self._progress = progress
            self._deadline = time.monotonic() + program.seconds
        elif time.monotonic() > self._deadline:
            raise TimedOut

    def _feed(self) -> None:
        assert self._process.stdin
        with self._process.stdin as pipe:
            unwritten = memoryview(self._program.given)
            while unwritten:
                unwritten = unwritten[pipe.write(unwritten[:_CHUNK]) :]

    def _read_output(self) -> None:
        try:
            for chunk in _read(self._process.stdout):
                self._chunks.put(chunk)
        finally:
            self._chunks.put(b"")

    def _read_errors(self) -> None:
        for chunk in _read(self._process.stderr):
            self.printed += len(chunk)
            self._errors = _last_lines(self._errors + chunk, _MOST_ERROR_BYTES)


def _in_thread(work: Callable[[], None]) -> threading.Thread:
    def quietly() -> None:
        # A program need not read its input.
        with suppress(OSError):
            work()

    thread = threading.Thread(target=quietly, daemon=True)
    thread.start()
    return thread


def _read(pipe: IO[bytes] | None) -> Iterator[bytes]:
    """A pipe's chunks. The reader closes it, since on Windows another thread would block there."""
    if pipe:
        with pipe:
            yield from iter(lambda: pipe.read(_CHUNK), b"")


def _last_lines(data: bytes, most_bytes: int) -> bytes:
    """The end of `data`, from the start of a line, because half a secret is not recognised."""
    if len(data) <= most_bytes:
        return data
    return b"".join(data[-most_bytes:].splitlines(keepends=True)[1:])


def _end_family(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        import psutil

        with suppress(psutil.Error):
            for descendant in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
    end_process(process.pid)
