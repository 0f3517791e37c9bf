"""The few ways in which we touch the disk. What they write is flushed before it gets its name."""

import hashlib
import os
import shutil
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from skill_studio.changes.plan import ConflictError
from skill_studio.changes.windows import make_link, patiently
from skill_studio.core import limits
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.sources.junctions import own_mode, read_link
from skill_studio.sources.reader import Unreadable, read_bytes

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def folded(path: Path) -> str:
    """A key that is the same for two spellings that Windows or macOS takes for one name."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def current_bytes(path: Path, limit: int = limits.JSON_BYTES) -> bytes | None:
    """What a file holds, through links; `None` when there is no file."""
    data = read_bytes(path, limit)
    if not isinstance(data, Unreadable):
        return data
    is_absent = data.is_missing or data.cause is Cause.BROKEN_LINK
    if is_absent and not os.path.islink(os.path.realpath(path)):
        return None
    raise StudioError(f"{path} {data.detail}.")


def entries(top: Path) -> Iterator[tuple[str, Path, int]]:
    """The relative name, path and mode of `top` and all below it, parents first.

    Links are not followed.
    """
    pending = [("", top)]
    while pending:
        name, path = pending.pop()
        mode = own_mode(path)
        yield name, path, mode
        if stat.S_ISDIR(mode):
            prefix = f"{name}/" if name else ""
            for child in sorted(os.listdir(path), reverse=True):
                pending.append((prefix + child, path / child))


def is_empty(folder: Path) -> bool:
    with os.scandir(folder) as found:
        return next(found, None) is None


def inventory(top: Path) -> dict[str, str]:
    """What each entry holds. Modes are left out, because not every file system keeps them."""
    return {name: content_key(path, mode) for name, path, mode in entries(top)}


def content_key(path: Path, mode: int) -> str:
    """What stands for one entry in an inventory."""
    if stat.S_ISLNK(mode):
        return f"link {os.readlink(path)}"
    if not stat.S_ISREG(mode):
        return "folder" if stat.S_ISDIR(mode) else "special"
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(path: Path) -> str:
    """A digest of every name, content and link at or below `path`; empty if nothing is there."""
    if not os.path.lexists(path):
        return ""
    return inventory_digest(inventory(path))


def inventory_digest(contents: dict[str, str]) -> str:
    return digest(ascii(contents).encode())


def make_private_folder(folder: Path) -> None:
    """Make a folder of ours, directly in the state folder, and both private."""
    folder.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    folder.mkdir(PRIVATE_FOLDER, exist_ok=True)


def write_new(path: Path, data: bytes, mode: int | None = None) -> None:
    with open(os.open(path, _NEW_FILE, 0o666 if mode is None else PRIVATE_FILE), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if mode is not None:
        os.chmod(path, mode)


def require_content(path: Path, expected: str) -> None:
    current = current_bytes(path)
    if current is None or digest(current) != expected:
        raise ConflictError(f"{path} has changed on disk since it was read.")


def replace_file(
    path: Path, data: bytes, spare: Path, mode: int | None = None, expected: str | None = None
) -> None:
    """Swap in new content at once, by way of `spare`. Owner and attributes carry over.

    With `expected`, a digest, what another program has written meanwhile stays, as a conflict.
    """

    def swap() -> None:
        # After the flush and after each wait, since that is where the time passes.
        if expected:
            require_content(path, expected)
        os.replace(spare, path)

    with ExitStack() as held:
        # A program that has the file open goes on writing to it after it has lost its name.
        # Windows replaces no open file.
        old_file = None
        try:
            _prepare(spare, data, path, mode)
            if expected and os.name != "nt":
                require_content(path, expected)
                old_file = held.enter_context(open(path, "rb"))
            patiently(swap)
        except (OSError, StudioError):
            discard(spare)
            raise
        flush_folder(path.parent)
        late = old_file.read() if old_file else None
    if late is not None and digest(late) != expected:
        replace_file(path, late, spare, expected=digest(data))
        raise ConflictError(f"{path} has changed on disk since it was read.")


def _prepare(spare: Path, data: bytes, like: Path, mode: int | None) -> None:
    write_new(spare, data, PRIVATE_FILE)
    if os.path.exists(like):
        status = os.stat(like)
        if hasattr(os, "chown"):
            # Only root may give a file away.
            with suppress(PermissionError):
                os.chown(spare, status.st_uid, status.st_gid)
        shutil.copystat(like, spare)
        os.utime(spare)
    if mode is not None:
        os.chmod(spare, mode)


def copy_tree(source: Path, target: Path, *, writable: bool = False) -> None:
    """Copy a file, a link or a folder, with modes and times."""
    folders = []
    for name, path, mode in entries(source):
        copy = target / name
        if stat.S_ISLNK(mode):
            aim = Path(os.path.abspath(path.parent / read_link(path)))
            make_link(copy, os.readlink(path), aim, is_folder=not os.path.isfile(path))
        elif stat.S_ISDIR(mode):
            os.mkdir(copy)
            folders.append((path, copy, mode))
        elif stat.S_ISREG(mode):
            with open(path, "rb") as old, open(os.open(copy, _NEW_FILE, PRIVATE_FILE), "wb") as new:
                shutil.copyfileobj(old, new)
                new.flush()
                os.fsync(new.fileno())
            _copy_status(path, copy, mode, writable)
        else:
            raise StudioError(f"{path} is not a file, a folder or a link, so it cannot be copied.")
    for path, copy, mode in reversed(folders):
        flush_folder(copy)
        _copy_status(path, copy, mode, writable)


def _copy_status(path: Path, copy: Path, mode: int, writable: bool) -> None:
    shutil.copystat(path, copy)
    if writable and not mode & stat.S_IWUSR:
        os.chmod(copy, stat.S_IMODE(mode) | stat.S_IWUSR)


def discard(top: Path) -> None:
    """Delete for good, read-only or not. Only for our scratch files and what has a checked copy."""
    if not os.path.lexists(top):
        return
    found = []
    for _, path, mode in entries(top):
        # Windows will not delete a read-only file; elsewhere only its folder counts.
        is_guarded = stat.S_ISDIR(mode) or (os.name == "nt" and not stat.S_ISLNK(mode))
        if is_guarded and not mode & stat.S_IWUSR:
            os.chmod(path, PRIVATE_FOLDER)
        found.append((path, mode))
    for path, mode in reversed(found):
        patiently(os.rmdir if stat.S_ISDIR(mode) else os.unlink, path)


def flush_folder(folder: Path) -> None:
    """Make a new name survive a power cut, where the system can."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
