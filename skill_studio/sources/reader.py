"""Reading files safely, and parsing each only once while it stays the same."""

import errno
import os
import stat
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from skill_studio.core import limits
from skill_studio.core.cause import Cause
from skill_studio.sources.junctions import is_link, read_link

T = TypeVar("T")
# File times are coarse, so a file this fresh could change again without its stamp changing.
_SETTLING_NS = 50_000_000
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Unreadable(NamedTuple):
    cause: Cause
    detail: str
    """Finishes the sentence "The file …"."""
    is_missing: bool = False


def read_bytes(path: Path, limit: int = limits.SKILL_BYTES) -> bytes | Unreadable:
    status = _status(path, limit)
    return status if isinstance(status, Unreadable) else _read(path, status)


def _status(path: Path, limit: int) -> os.stat_result | Unreadable:
    try:
        status = os.stat(path)
    except (OSError, ValueError) as error:
        return explain(path, error)
    if not stat.S_ISREG(status.st_mode):
        return Unreadable(
            Cause.UNREADABLE,
            "is a folder" if stat.S_ISDIR(status.st_mode) else "is not a regular file",
        )
    if status.st_size > limit:
        return Unreadable(
            Cause.TOO_LARGE, f"has {status.st_size:,} bytes, and the limit is {limit:,}"
        )
    return status


def _read(path: Path, status: os.stat_result) -> bytes | Unreadable:
    try:
        descriptor = os.open(path, _OPEN_FLAGS)
        try:
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except OSError as error:
        return explain(path, error)


def explain(path: Path, error: OSError | ValueError) -> Unreadable:
    number = error.errno if isinstance(error, OSError) else errno.ENOENT
    if number == errno.ELOOP:
        return Unreadable(Cause.BROKEN_LINK, "is a link that leads back to itself")
    if number not in (errno.ENOENT, errno.ENOTDIR):
        return Unreadable(
            Cause.UNREADABLE, f"cannot be read ({os.strerror(number or errno.EIO).lower()})"
        )
    if is_link(path):
        return Unreadable(
            Cause.BROKEN_LINK, f"is a link to {read_link(path)}, which does not exist"
        )
    return Unreadable(Cause.UNREADABLE, "does not exist", is_missing=True)


class Reader:
    """One look at the disk. It notes where it looked, so that those places can be watched."""

    def __init__(
        self, previous: "Reader | None" = None, drafts: Mapping[Path, bytes] | None = None
    ) -> None:
        """`drafts` stand in for what is on disk, to show unsaved text or the effect of a planned change."""
        self.trees: set[Path] = set()
        self.files: set[Path] = set()
        self._drafts = {os.path.realpath(path): data for path, data in (drafts or {}).items()}
        self._earlier = previous._parsed if previous else {}
        self._parsed: dict[tuple[str, object], tuple[object, Any]] = {}

    def read(self, path: Path, limit: int = limits.SKILL_BYTES) -> bytes | Unreadable:
        draft = self._draft(path)
        return read_bytes(path, limit) if draft is None else draft

    def parsed(
        self,
        path: Path,
        parse: Callable[[bytes], T],
        limit: int = limits.SKILL_BYTES,
        real_path: str = "",
    ) -> T | Unreadable:
        if (draft := self._draft(path, real_path)) is not None:
            return parse(draft)
        status = _status(path, limit)
        if isinstance(status, Unreadable):
            return status
        key, stamp = (
            (str(path), parse),
            (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino),
        )
        known = self._parsed.get(key) or self._earlier.get(key)
        if known is None or known[0] != stamp:
            is_settled = abs(time.time_ns() - status.st_mtime_ns) > _SETTLING_NS
            data = _read(path, status)
            known = (
                stamp if is_settled else None,
                data if isinstance(data, Unreadable) else parse(data),
            )
        self._parsed[key] = known
        result: T | Unreadable = known[1]
        return result

    def _draft(self, path: Path, real_path: str = "") -> bytes | None:
        return self._drafts.get(real_path or real(path)) if self._drafts else None


def real(path: Path) -> str:
    try:
        return os.path.realpath(path)
    except (OSError, ValueError):
        return str(path)


def located(path: Path) -> Path:
    """Where an entry really is, without following it if it is a link itself."""
    return Path(real(path.parent), path.name)
