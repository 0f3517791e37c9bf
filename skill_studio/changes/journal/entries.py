"""The record of changes: one file an entry, and one for the change under way."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skill_studio.changes import disk
from skill_studio.changes.journal.steps import Folder, Rewrite, Step, Transfer
from skill_studio.changes.plan import Splice, ValueChange
from skill_studio.core.errors import StudioError
from skill_studio.sources.world import World

VERSION = 1
LOCK_SECONDS = 30.0
TOKEN_TIME = "%Y%m%d-%H%M%S"


class BusyError(StudioError):
    """Another copy of the program is in the middle of a change."""


@dataclass(frozen=True, slots=True)
class JournalEntry:
    number: int
    token: str
    """Names its folder in the trash, and its scratch files."""
    title: str
    folder: Path
    """The working folder at the time."""
    steps: tuple[Step, ...]
    is_undo: bool = False
    """It takes back the entry of its number, and is only ever pending."""
    is_redo: bool = False
    """It makes the undone entry of its number again, and is only ever pending."""


def new_token(world: World) -> str:
    stamp = time.strftime(TOKEN_TIME, time.gmtime(world.now))
    return f"{stamp}-{os.urandom(4).hex()}"


class Journal:
    def __init__(self, world: World) -> None:
        self.root = Path(os.path.realpath(world.state_dir))
        self.folder = self.root / "journal"
        self.trash = self.root / "trash"
        self.staging = self.root / "staging"
        self.pending = self.folder / "pending.json"
        self.undone = self.folder / "undone"
        """The steps of each undo. To redo is to take those back."""

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[None]:
        """Hold the lock for one change, across processes and threads. A killed process frees it."""
        from filelock import FileLock, Timeout

        self.root.mkdir(disk.PRIVATE_FOLDER, parents=True, exist_ok=True)
        for folder in (self.folder, self.trash):
            folder.mkdir(disk.PRIVATE_FOLDER, exist_ok=True)
        lock = FileLock(self.root / "lock")
        try:
            lock.acquire(timeout=LOCK_SECONDS if wait else 0)
        except Timeout:
            raise BusyError(
                "Another copy of Skill Studio is changing files. Try again when it is done."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def numbers(self) -> list[int]:
        """The numbers of the changes that can be undone, oldest first."""
        return _numbers_in(self.folder)

    def redo_numbers(self) -> list[int]:
        """The numbers of the changes that can be redone, oldest first."""
        latest = max(self.numbers(), default=0)
        return [number for number in _numbers_in(self.undone) if number > latest]

    def next_redo(self) -> int | None:
        return min(self.redo_numbers(), default=None)

    def files(self) -> list[Path]:
        """The files of the changes made and undone."""
        return [*map(self.file, self.numbers()), *map(self.undone_file, _numbers_in(self.undone))]

    def is_committed(self, entry: JournalEntry) -> bool:
        return os.path.exists(self.file(entry.number)) != entry.is_undo

    def is_in_trash(self, path: Path) -> bool:
        """Whether it is an item's place."""
        return path.parent.parent.parent == self.trash

    def is_arrival(self, step: Transfer) -> bool:
        """Whether the step brings something new, or something from the trash."""
        return step.is_new or self.is_in_trash(step.source)

    def undone_file(self, number: int) -> Path:
        return self.undone / f"{number:06}.json"

    def file(self, number: int) -> Path:
        return self.folder / f"{number:06}.json"

    def read(self, path: Path) -> JournalEntry:
        try:
            record = json.loads(path.read_bytes())
            if record["version"] != VERSION:
                raise StudioError(f"{path} was written by another version of Skill Studio.")
            steps = tuple(map(_step, record["steps"]))
            return JournalEntry(
                record["number"],
                record["token"],
                str(record["title"]),
                Path(record["folder"]),
                steps,
                record["undo"],
                record.get("redo", False),
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise StudioError(f"The journal's file {path} is damaged.") from None

    def write(self, path: Path, entry: JournalEntry) -> None:
        record = {
            "version": VERSION,
            "number": entry.number,
            "token": entry.token,
            "title": entry.title,
            "folder": entry.folder,
            "undo": entry.is_undo,
            "redo": entry.is_redo,
            "steps": [_record(step) for step in entry.steps],
        }
        self.staging.mkdir(disk.PRIVATE_FOLDER, exist_ok=True)
        disk.replace_file(
            path, json.dumps(record, default=str).encode(), self.staging / "entry.json"
        )


def _numbers_in(folder: Path) -> list[int]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    stems = (name.removesuffix(".json") for name in names if name.endswith(".json"))
    return sorted(int(stem) for stem in stems if stem.isascii() and stem.isdecimal())


def _record(step: Step) -> dict[str, object]:
    if isinstance(step, Folder):
        return {"step": "folder", "path": step.path, "made": step.is_made}
    if isinstance(step, Transfer):
        details = {"source": step.source, "new": step.is_new, "fingerprint": step.fingerprint}
        return {"step": "transfer", "path": step.path, **details, "values": step.values}
    return {
        "step": "rewrite",
        "path": step.path,
        "before": step.before,
        "after": step.after,
        "backup": step.backup,
        "splices": [
            (at, old.decode("latin-1"), new.decode("latin-1")) for at, old, new in step.splices
        ],
        "values": step.values,
        "modes": (step.old_mode, step.new_mode),
    }


def _step(record: dict[str, Any]) -> Step:
    path = Path(record["path"])
    if record["step"] == "folder":
        return Folder(path, record["made"])
    values = tuple(ValueChange(tuple(keys), old, new) for keys, old, new in record["values"])
    if record["step"] == "transfer":
        return Transfer(Path(record["source"]), path, record["new"], record["fingerprint"], values)
    return Rewrite(
        path,
        record["before"],
        record["after"],
        Path(record["backup"]) if record["backup"] else None,
        tuple(
            Splice(at, old.encode("latin-1"), new.encode("latin-1"))
            for at, old, new in record["splices"]
        ),
        values,
        *record["modes"],
    )
