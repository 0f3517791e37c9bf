"""Unsaved text, kept on disk so that it outlives the app.

docs/dev/formats.md has the format.
Each editor has a draft file of its own, and holds that file's lock. The system frees the lock
of a process that has ended, so a draft whose lock is free has been left behind.
"""

import json
import os
import threading
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock, FileLock, Timeout

from skill_studio.changes import disk
from skill_studio.changes.journal.outcomes import explained
from skill_studio.changes.targets import read_only_reason
from skill_studio.core.errors import StudioError
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.world import World

VERSION = 1
# Another app holds the lock for a moment while it looks for drafts.
_LOCK_SECONDS = 0.5


class Draft(NamedTuple):
    path: Path
    skill: Path
    """The skill's own file, of which `path` may be a supporting one."""
    opened: bytes
    """What the file held when the editing began."""
    data: bytes
    """What a save would have written."""


class LeftDraft(NamedTuple):
    file: Path
    draft: Draft
    written: datetime


class DraftOffer(NamedTuple):
    """A draft that was left behind, and what has become of its file."""

    left: LeftDraft
    is_file_gone: bool
    has_file_changed: bool
    moved: list[Draft]
    """The same text, for each skill that the one which has gone may have become."""


class DraftKeeper:
    """One editor's draft. `want` is instant; `flush` waits for the disk, on any thread."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._file = _folder(world) / f"{os.urandom(8).hex()}.json"
        self._lock = _lock_of(self._file)
        # Re-entrant, because a signal handler flushes too.
        self._turn = threading.RLock()
        self._wanted: Draft | None = None
        self._kept: Draft | None = None

    @classmethod
    def take_over(cls, world: World, left: LeftDraft) -> "DraftKeeper":
        keeper = cls(world)
        keeper._file = left.file
        keeper._lock = _lock_of(left.file)
        with explained(world, "The draft cannot be opened"):
            with suppress(Timeout):
                keeper._lock.acquire(timeout=_LOCK_SECONDS)
            is_unchanged = left.file.exists() and _read(left.file).draft == left.draft
        if not (keeper._lock.is_locked and is_unchanged):
            keeper._lock.release()
            raise StudioError("Another copy of Skill Studio has taken this draft.")
        keeper._wanted = left.draft
        keeper._kept = left.draft
        return keeper

    @property
    def draft(self) -> Draft | None:
        return self._wanted

    def want(self, draft: Draft | None) -> None:
        """Set what the next flush writes: `None` when nothing is unsaved."""
        self._wanted = draft

    def flush(self) -> None:
        with self._turn, explained(self._world, "The draft cannot be kept up to date"):
            wanted = self._wanted
            if wanted == self._kept:
                return
            if wanted is None:
                self._remove()
            else:
                self._write(wanted)
            self._kept = wanted

    def close(self) -> None:
        """Flush, and free the lock. A draft that is still wanted stays, and is offered again."""
        try:
            self.flush()
        finally:
            self._lock.release()

    def _write(self, draft: Draft) -> None:
        disk.make_private_folder(self._file.parent)
        if not self._lock.is_locked:
            self._lock.acquire(timeout=_LOCK_SECONDS)
        spare = self._file.with_suffix(".new")
        spare.unlink(missing_ok=True)
        disk.replace_file(self._file, _encoded(draft), spare, disk.PRIVATE_FILE)

    def _remove(self) -> None:
        self._file.unlink(missing_ok=True)
        self._file.with_suffix(".new").unlink(missing_ok=True)
        self._lock.release()
        with suppress(OSError):
            os.unlink(self._lock.lock_file)


def left_drafts(world: World) -> tuple[list[LeftDraft], list[str]]:
    """The drafts that no running editor holds, newest first, and a word on each unreadable one."""
    drafts = []
    faults = []
    for file in sorted(_folder(world).glob("*.json")):
        try:
            with _lock_of(file).acquire(timeout=0):
                drafts.append(_read(file))
        except (Timeout, FileNotFoundError):
            continue
        except OSError as error:
            faults.append(f"The draft {world.pretty(file)} cannot be read: {error.strerror}.")
        except StudioError as error:
            faults.append(f"{error} It is kept at {world.pretty(file)}.")
    drafts.sort(key=lambda left: left.written, reverse=True)
    return drafts, faults


def discard_draft(world: World, left: LeftDraft) -> None:
    keeper = DraftKeeper.take_over(world, left)
    keeper.want(None)
    keeper.close()


def draft_offer(catalog: Catalog, left: LeftDraft) -> DraftOffer | None:
    """What to offer. A draft whose text has reached its file is discarded, and gives `None`."""
    draft = left.draft
    try:
        on_disk = disk.current_bytes(draft.path)
    except StudioError:
        on_disk = None
    if on_disk == draft.data:
        discard_draft(catalog.world, left)
        return None
    if on_disk is None:
        return DraftOffer(left, True, True, _moved(catalog, draft))
    return DraftOffer(left, False, on_disk != draft.opened, [])


def _moved(catalog: Catalog, draft: Draft) -> list[Draft]:
    """The draft for each likely new place: a move keeps the name, a rename the description."""
    if not draft.path.is_relative_to(draft.skill.parent):
        return []
    inner = draft.path.relative_to(draft.skill.parent)
    description = catalog.rules.parser.read(draft.opened).header.description
    found = []
    for skill in catalog.skills:
        if skill.path is None or read_only_reason(catalog, skill):
            continue
        has_its_name = skill.path.parts[-2:] == draft.skill.parts[-2:]
        has_its_description = bool(description) and skill.description == description
        path = skill.path if draft.path == draft.skill else skill.path.parent / inner
        if (has_its_name or has_its_description) and path != draft.path:
            found.append(draft._replace(path=path, skill=skill.path))
    return found


def _folder(world: World) -> Path:
    return world.state_dir / "drafts"


def _lock_of(file: Path) -> BaseFileLock:
    return FileLock(file.with_suffix(".lock"), mode=disk.PRIVATE_FILE, thread_local=False)


def _encoded(draft: Draft) -> bytes:
    record = {
        "version": VERSION,
        "path": str(draft.path),
        "skill": str(draft.skill),
        "written": int(time.time()),
        "text": draft.data.decode("utf-8", "surrogateescape"),
        "opened": draft.opened.decode("utf-8", "surrogateescape"),
    }
    # Readable by a person. A byte that is not UTF-8 becomes the JSON escape of its surrogate.
    return json.dumps(record, ensure_ascii=False, indent=2).encode("utf-8", "backslashreplace")


def _read(file: Path) -> LeftDraft:
    try:
        record = json.loads(file.read_bytes())
        if record["version"] != VERSION:
            raise StudioError("A draft was written by another version of Skill Studio.")
        draft = Draft(
            _stored_path(record["path"]),
            _stored_path(record["skill"]),
            record["opened"].encode("utf-8", "surrogateescape"),
            record["text"].encode("utf-8", "surrogateescape"),
        )
        return LeftDraft(file, draft, datetime.fromtimestamp(record["written"]))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise StudioError("A draft is damaged.") from None


def _stored_path(text: str) -> Path:
    if "\0" in text or not Path(text).is_absolute():
        raise ValueError(text)
    return Path(text)
