"""Results that depend only on a file's bytes and on our code, kept from one run to the next.

A cache file is sealed with a digest of its contents and of the installed code. One that is
damaged, or that other code wrote, counts as empty. So it cannot be stale, and may be deleted at
any time. It holds no secret. A log is too long to digest, so its stamp stands for its bytes.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Generic, TypeVar

from skill_studio.sources.world import World

T = TypeVar("T")
FEWEST_ENTRIES = 30
"""Below this, working the results out is about as quick as reading them, and no file is kept."""
_MOST_FILES = 40
_SEAL_BYTES = sha256().digest_size
_PIECE_BYTES = 65_536
_PACKAGE = Path(__file__).parents[1]
# Their releases can change what a file parses to, or what is found in it.
_LIBRARIES = ("yaml", "rich", "tree_sitter", "tree_sitter_bash", "wcmatch")


class ContentCache(Generic[T]):
    """The results of one job in one project. It keeps only what the latest run asked for."""

    def __init__(self, world: World, job: str) -> None:
        self._file = None
        # A commit is laid out in a new scratch folder each time.
        if world.cache_dir and not world.stand_in:
            name = sha256(repr((job, world.cwd, world.skills_dirs)).encode()).hexdigest()
            self._file = world.cache_dir / f"{name[:32]}.cache"
        self._stored: dict[bytes, T | None] = _read(self._file) if self._file else {}
        """`None` stands for a result with a secret in it, which is worked out each time."""
        self._used: dict[bytes, T | None] = {}
        self._new: dict[bytes, T] = {}

    def get(self, key: bytes) -> T | None:
        if key in self._stored:
            self._used[key] = self._stored[key]
        return self._used.get(key)

    def put(self, key: bytes, result: T) -> None:
        if self._stored.get(key, result) is not None:
            self._new[key] = result

    def around(self, compute: Callable[[bytes], T]) -> Callable[[bytes], T]:
        """A function that gives what `compute` gives, and calls it only for new bytes."""

        def cached(data: bytes) -> T:
            key = content_key(data)
            result = self.get(key)
            if result is None:
                result = compute(data)
                self.put(key, result)
            return result

        return cached if self._file else compute

    def save(self) -> None:
        """Write what was used, if that differs. A cache that cannot be written is no fault."""
        if self._file is None:
            return
        with suppress(OSError):
            if len(self._used.keys() | self._new.keys()) < FEWEST_ENTRIES:
                self._file.unlink()
            elif self._new or len(self._used) < len(self._stored):
                self._used |= _without_secrets(self._new)
                _write(self._file, self._used)


def content_key(data: bytes, circumstances: object = "") -> bytes:
    """The key of a result. `circumstances` is all else that it depends on, and has a full repr."""
    digest = sha256(repr(circumstances).encode())
    digest.update(data)
    return digest.digest()


def _without_secrets(results: Mapping[bytes, T]) -> Iterator[tuple[bytes, T | None]]:
    from skill_studio.core.secrets import redact_text

    is_safe = cache(lambda text: redact_text(text) == text)
    for key, result in results.items():
        yield key, result if all(map(is_safe, _texts_in(result))) else None


def _texts_in(value: object) -> Iterator[str]:
    """The texts of a result. A field comes with its name, which is often what gives it away."""
    if isinstance(value, tuple):
        for part in value:
            yield from _texts_in(part)
    elif isinstance(value, dict):
        yield from (f"{key}: {each}" for key, each in value.items() if not isinstance(each, tuple))
    elif isinstance(value, bytes):
        yield value.decode("utf-8", "replace")
    elif isinstance(value, str):
        yield value


def _read(file: Path) -> dict[bytes, T]:
    """The entries, if the seal holds. They are read piece by piece, which keeps memory low."""
    entries: dict[bytes, T] = {}
    with suppress(OSError), file.open("rb") as stream:
        if stream.read(_SEAL_BYTES) == _seal(stream):
            stream.seek(_SEAL_BYTES)
            entries = pickle.load(stream)
    return entries


def _write(file: Path, entries: object) -> None:
    """Replace the file whole, for its owner's eyes alone, and drop the folder's oldest files."""
    from tempfile import NamedTemporaryFile

    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=file.parent, suffix=".cache", delete=False) as scratch:
        scratch.seek(_SEAL_BYTES)
        pickle.dump(entries, scratch, pickle.HIGHEST_PROTOCOL)
        seal = _seal(scratch)
        scratch.seek(0)
        scratch.write(seal)
    os.replace(scratch.name, file)
    for old in sorted(file.parent.glob("*.cache"), key=os.path.getmtime)[:-_MOST_FILES]:
        old.unlink()


def _seal(stream: IO[bytes]) -> bytes:
    """The digest of our code, and of all that follows the seal's own place in the file."""
    stream.seek(_SEAL_BYTES)
    digest = sha256(_code_stamp().encode())
    while piece := stream.read(_PIECE_BYTES):
        digest.update(piece)
    return digest.digest()


@cache
def _code_stamp() -> str:
    """A digest that differs once Python, any file of ours or one of the libraries has changed.

    It takes in inodes and times of change, so no file from another machine passes for ours.
    """
    specs = filter(None, map(find_spec, _LIBRARIES))
    files = [*_files_under(str(_PACKAGE)), *(spec.origin for spec in specs if spec.origin)]
    stamps: list[object] = [sys.version]
    for file in sorted(files):
        status = os.stat(file)
        stamps.append((file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return sha256(repr(stamps).encode()).hexdigest()


def _files_under(folder: str) -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield entry.path
            elif entry.is_dir() and entry.name != "__pycache__":
                yield from _files_under(entry.path)
