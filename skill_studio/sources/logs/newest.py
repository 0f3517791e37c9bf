"""Which requests are new enough to keep, so that the others need not be parsed."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from skill_studio.sources.logs.log import (
    LONGEST_LINE,
    MOST_REQUESTS,
    Log,
    LoggedRequest,
    LogParser,
    Stop,
)

_BLOCK = 1 << 16
_GLANCE = 1 << 12
# Some lines that look like a request turn out to be none.
_MOST_LINES = 2 * MOST_REQUESTS
_DATED_EVERY = 100


class NewestRequests:
    """The times of the newest requests in the logs that were read so far."""

    def __init__(self) -> None:
        self._times: list[float] = []

    @property
    def too_old(self) -> float:
        """The time up to which a request has enough newer ones before it; 0 while there is room."""
        return self._times[-1] if len(self._times) == MOST_REQUESTS else 0.0

    def add(self, log: Log) -> None:
        if times := [each.when for each in log.events if isinstance(each, LoggedRequest)]:
            self._times = sorted(self._times + times, reverse=True)[:MOST_REQUESTS]


def requests_start(
    path: Path, new_parser: Callable[[Path], LogParser], too_old: float, should_stop: Stop
) -> int:
    """The offset in a log before which no request would be kept."""
    may_be_request = new_parser(path).may_be_request
    with suppress(OSError), open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if not too_old and status.st_size <= _BLOCK:
            return 0
        found = 0
        for start, end, glance in _lines_backwards(file, status.st_size, should_stop):
            if not may_be_request(glance):
                continue
            if too_old and found % _DATED_EVERY == 0:
                file.seek(start)
                parser = new_parser(path)
                parser.take(file.readline(LONGEST_LINE))
                if 0 < parser.log.started <= too_old:
                    return end
            found += 1
            if found == _MOST_LINES:
                return start
    return 0


def _lines_backwards(
    file: BinaryIO, size: int, should_stop: Stop
) -> Iterator[tuple[int, int, bytes]]:
    """Where each line starts and ends, and its first bytes."""
    end = size
    for offset in reversed(range(0, size, _BLOCK)):
        if should_stop():
            return
        file.seek(offset)
        block = file.read(_BLOCK + _GLANCE)
        at = _BLOCK
        while at >= 0:
            at = block.rfind(b"\n", 0, at)
            if at >= 0 or not offset:
                start = offset + at + 1
                yield start, end, block[at + 1 : at + 1 + min(end - start, _GLANCE)]
                end = start
