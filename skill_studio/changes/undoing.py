"""The plan that takes back the last change. It is shown and applied like any other."""

import os
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.applying import explained
from skill_studio.changes.forecast import Forecast
from skill_studio.changes.journal import Journal
from skill_studio.changes.plan import (
    ConflictError,
    Create,
    Move,
    Operation,
    Plan,
    Prune,
    Remove,
    ValueChange,
    Write,
    inverted,
)
from skill_studio.changes.settings import reverting_write
from skill_studio.changes.steps import Folder, Rewrite, Transfer
from skill_studio.core.errors import StudioError
from skill_studio.sources.world import World


def undo_plan(world: World, *, force: bool = False) -> Plan:
    """Raises `ConflictError` if a file has changed since, unless `force` settles that for the older version."""
    journal = Journal(world)
    with explained(world, "The last change cannot be undone"):
        entry = journal.read(journal.file(number := _latest(journal, world)))
        undo = _Undo(world, force)
        for step in reversed(entry.steps):
            if isinstance(step, Folder):
                undo.folder(step)
            elif isinstance(step, Rewrite):
                undo.rewrite(step)
            elif step.is_new:
                undo.creation(step)
            else:
                undo.move(step)
    notes = (
        ()
        if entry.folder == world.cwd
        else (f"That change was made in {world.pretty(entry.folder)}.",)
    )
    return Plan(
        f'Undo "{entry.title}"', tuple(undo.operations), notes, tuple(undo.warnings), number
    )


def skip_plan(world: World) -> Plan:
    """Settle a conflict for the files as they are: the last change is forgotten, so the one before is next."""
    journal = Journal(world)
    number = _latest(journal, world)
    try:
        title = f'"{journal.read(journal.file(number)).title}"'
    except (StudioError, OSError):
        title = "the last change"
    note = "No file is touched, and that change can no longer be undone."
    return Plan(f"Keep {title} and forget it", notes=(note,), undoes=number)


def _latest(journal: Journal, world: World) -> int:
    with explained(world, "The journal cannot be read"):
        numbers = journal.numbers()
    if not numbers:
        raise StudioError("There is nothing to undo.")
    return numbers[-1]


class _Undo:
    def __init__(self, world: World, force: bool) -> None:
        self.operations: list[Operation] = []
        self.warnings: list[str] = []
        self._world, self._force, self._forecast = world, force, Forecast()
        self._contents: dict[str, bytes] = {}
        self._touched: set[Path] = set()

    def folder(self, step: Folder) -> None:
        if step.is_made:
            self._add(Prune(step.path))
        elif self._forecast.origin(step.path) is None:
            self._add(Create(step.path, {}))

    def creation(self, step: Transfer) -> None:
        if self._forecast.origin(step.path) is None:
            return
        found = disk.fingerprint(step.path)
        if found != step.fingerprint:
            if step.values:
                self._revert(step.path, disk.current_bytes(step.path) or b"", step.values)
                return
            self._conflict(step.path, "has changed since", "It goes to the trash as it is now.")
        self._add(Remove(step.path, None if step.path in self._touched else found))

    def move(self, step: Transfer) -> None:
        """What was edited after a move goes back with its edits."""
        if self._forecast.origin(step.path) is None:
            if self._forecast.origin(step.source) is None:
                self._conflict(step.path, "is no longer there", "It cannot be brought back.")
            return
        if self._forecast.origin(step.source):
            self._conflict(step.source, "is in use again", "What is there now goes to the trash.")
            self._add(Remove(step.source))
        self._add(Move(step.path, step.source))

    def rewrite(self, step: Rewrite) -> None:
        origin = self._forecast.origin(step.path)
        key = os.path.realpath(origin or step.path)
        current = self._contents.get(key, disk.current_bytes(origin) if origin else None)
        found = None if current is None else disk.digest(current)
        if found == step.before and step.old_mode is None:
            return
        if found != step.after and step.values and current is not None:
            self._revert(step.path, current, step.values)
            return
        old = step.restored(current or b"")
        if old is None:
            fault = "has no earlier version in the trash" if step.backup else "has changed since"
            self._conflict(step.path, fault, "It stays as it is.")
            return
        if found != step.after:
            self._conflict(step.path, "has changed since", "What it holds now goes to the trash.")
        values = tuple(ValueChange(keys, new, old) for keys, old, new in reversed(step.values))
        self._contents[key] = old
        self._add(Write(step.path, current, old, step.old_mode, inverted(step.splices), values))

    def _revert(self, path: Path, current: bytes, values: tuple[ValueChange, ...]) -> None:
        self._conflict(
            path,
            "has changed since",
            "Only the settings of this change go back, and the rest stays.",
        )
        if write := reverting_write(path, current, values):
            self._add(write)

    def _conflict(self, path: Path, fault: str, outcome: str) -> None:
        text = f"{self._world.pretty(path)} {fault}."
        if not self._force:
            raise ConflictError(f"The last change cannot simply be undone: {text}")
        self.warnings.append(f"{text} {outcome}")

    def _add(self, operation: Operation) -> None:
        self.operations.append(operation)
        self._touched.update((operation.path, *operation.path.parents))
        if isinstance(operation, Move):
            self._forecast.move(operation.source, operation.path)
        elif isinstance(operation, Remove):
            self._forecast.move(operation.path, None)
        elif isinstance(operation, Prune):
            self._forecast.prune(operation.path)
