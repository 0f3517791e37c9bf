"""Following one log as it grows."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from skill_studio.sources.logs.log import LONGEST_LINE, Log, LogParser, Stop
from skill_studio.sources.logs.newest import requests_start

_SEAM_BYTES = 256


class Stamp(NamedTuple):
    """The state of a file or a folder. It differs once that has been written."""

    inode: int = 0
    size: int = 0
    modified_ns: int = 0


def stamp_of(path: Path) -> Stamp:
    """The stamp of a path; all zeros for what is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return Stamp()
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns)


class Tail:
    """Reads only what was appended. A file that was cut or replaced is read from its start."""

    def __init__(self, path: Path, new_parser: Callable[[Path], LogParser]) -> None:
        self.path = path
        self.stamp = Stamp()
        """The file's stamp when it was last read."""
        self._new_parser = new_parser
        self._parser = new_parser(path)
        self._offset = 0
        self._seam = b""

    @property
    def log(self) -> Log:
        return self._parser.log

    def catch_up(self, should_stop: Stop = bool, too_old: float = 0.0) -> None:
        """Read what is new. Requests up to the time `too_old` may be left out."""
        before = self.stamp
        self.stamp = stamp_of(self.path)
        if self.stamp == before:
            return
        # An append always makes the file longer.
        if self.stamp.inode != before.inode or self.stamp.size <= before.size:
            self._start_over()
        try:
            with open(self.path, "rb") as file:
                if self._seam_in(file) != self._seam:
                    self._start_over()
                self._read(file, should_stop, too_old)
                self._seam = self._seam_in(file)
        except OSError:
            self._start_over()

    def _start_over(self) -> None:
        self._parser = self._new_parser(self.path)
        self._offset = 0
        self._seam = b""

    def _seam_in(self, file: BinaryIO) -> bytes:
        """The bytes before the place that we stopped at. They tell a rewrite from an append."""
        start = max(self._offset - _SEAM_BYTES, 0)
        file.seek(start)
        return file.read(self._offset - start)

    def _read(self, file: BinaryIO, should_stop: Stop, too_old: float) -> None:
        start = 0
        if not self._offset:
            start = requests_start(self.path, self._new_parser, too_old, should_stop)
        file.seek(self._offset)
        while not should_stop() and (line := file.readline(LONGEST_LINE)):
            if _is_half_written(line):
                return
            self._parser.keeps_requests = self._offset >= start
            self._offset += len(line)
            if not line.isspace():
                self._parser.take(line)


def _is_half_written(line: bytes) -> bool:
    if line.endswith(b"\n") or len(line) == LONGEST_LINE:
        return False
    try:
        json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return True
    return False
