"""From a plan to its steps.

New content and backups are made ready in the state folder, and nothing else is touched.
"""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.journal.entries import Journal
from skill_studio.changes.journal.forecast import Forecast
from skill_studio.changes.journal.steps import Folder, Rewrite, Step, Transfer
from skill_studio.changes.plan import (
    ConflictError,
    Copy,
    Create,
    Link,
    Move,
    Operation,
    Prune,
    Remove,
    Write,
)
from skill_studio.changes.windows import make_link
from skill_studio.core.errors import StudioError


class Staging:
    def __init__(self, journal: Journal, token: str) -> None:
        self.steps: list[Step] = []
        self.contents: dict[int, bytes] = {}
        """What each `Rewrite` writes, by its place in `steps`."""
        self._staging = journal.staging
        self._trash = journal.trash / token
        self._forecast = Forecast()
        self._made: set[Path] = set()
        self._written: set[Path] = set()
        self._journal = journal
        self._slots = 0

    def add(self, operation: Operation) -> None:
        match operation:
            case Write(old=bytes() as old):
                self._rewrite(operation, old)
            case Move(source, path, values) if self._journal.is_in_trash(source):
                # With a fingerprint, so that undo can tell whether it was edited afterwards.
                found = disk.fingerprint(self._present(source))
                self._transfer(Transfer(source, path, fingerprint=found, values=values))
            case Move(source, path):
                if source in path.parents:
                    raise StudioError(f"{source} cannot be moved into itself.")
                # As text, because Windows' paths are equal whatever their case.
                if str(source) != str(path) and disk.folded(source) == disk.folded(path):
                    # A disk that ignores case takes the new name for one that is in use.
                    aside = source.with_name(f".skill-studio-{self._trash.name}.case")
                    self._transfer(Transfer(source, aside))
                    source = aside
                self._transfer(Transfer(source, path))
            case Remove(path, expected, values, place):
                if place is None or self._forecast.origin(place):
                    place = self._in_trash(path)
                self._transfer(Transfer(path, place, fingerprint=expected, values=values))
            case Create(path, files) if not files and not self._forecast.origin(path):
                # No more than a folder, so that undo drops it only while it is empty.
                self._make_folders((path, *path.parents))
            case Prune(path):
                if path in self._made or self._forecast.origin(path):
                    self.steps.append(Folder(path, is_made=False))
                    self._forecast.prune(path)
            case _:
                self._create(operation)

    def _create(self, operation: Write | Create | Copy | Link) -> None:
        self._slots += 1
        path = operation.path
        staged = self._staging / str(self._slots)
        self._staging.mkdir(disk.PRIVATE_FOLDER, exist_ok=True)
        match operation:
            case Write():
                # A link that leads nowhere yet gets its target.
                if self._forecast.origin(path):
                    path = self._forecast.real(path)
                disk.write_new(staged, operation.new, operation.mode)
            case Copy(source):
                disk.copy_tree(Path(os.path.realpath(self._present(source))), staged, writable=True)
            case Link(_, target):
                aim = Path(os.path.normpath(Path(os.path.realpath(path.parent), target)))
                is_file = os.path.isfile(self._forecast.origin(aim) or aim)
                make_link(staged, target, aim, is_folder=not is_file)
            case Create(_, files, modes):
                staged.mkdir()
                for name, data in files.items():
                    file = _inside(staged, name)
                    file.parent.mkdir(parents=True, exist_ok=True)
                    disk.write_new(file, data, modes.get(name))
        values = operation.values if isinstance(operation, Write) else ()
        found = disk.fingerprint(staged)
        self._transfer(Transfer(staged, path, is_new=True, fingerprint=found, values=values))

    def _transfer(self, step: Transfer) -> None:
        self._present(step.source)
        if self._forecast.origin(step.path):
            raise ConflictError(f"{step.path} already exists.")
        self._make_folders(step.path.parents)
        self.steps.append(step)
        self._forecast.move(step.source, step.path)

    def _make_folders(self, deepest_first: Iterable[Path]) -> None:
        missing = []
        for folder in deepest_first:
            if folder in self._made:
                break
            if found := self._forecast.origin(folder):
                if not os.path.isdir(found):
                    raise StudioError(
                        f"{folder} is in the way: it is not a folder, or a link to one."
                    )
                break
            missing.append(folder)
        self._made.update(missing)
        self.steps += map(Folder, reversed(missing))

    def _rewrite(self, write: Write, old: bytes) -> None:
        now = Path(os.path.realpath(self._present(write.path)))
        # Each step checks again in its turn. Checking here refuses before anything is touched.
        if now not in self._written and os.path.isfile(now) and disk.current_bytes(now) != old:
            raise ConflictError(f"{write.path} has changed on disk since it was read.")
        self._written.add(now)
        backup = None
        if not write.splices:
            backup = self._in_trash(write.path)
            disk.write_new(backup, old, disk.PRIVATE_FILE)
        old_mode = None if write.mode is None else stat.S_IMODE(os.stat(now).st_mode)
        hashes = disk.digest(old), disk.digest(write.new)
        self.contents[len(self.steps)] = write.new
        modes = old_mode, write.mode
        self.steps.append(
            Rewrite(write.path, *hashes, backup, write.splices, write.values, *modes, write.is_save)
        )

    def _present(self, path: Path) -> Path:
        origin = self._forecast.origin(path)
        if origin is None:
            raise ConflictError(f"{path} is no longer there.")
        return origin

    def _in_trash(self, path: Path) -> Path:
        self._slots += 1
        folder = self._trash / str(self._slots)
        folder.mkdir(parents=True)
        return folder / path.name


def _inside(folder: Path, name: str) -> Path:
    if Path(name).anchor or ".." in Path(name).parts or not Path(name).parts:
        raise StudioError(f'The name "{name}" leads out of its folder.')
    return folder / name
