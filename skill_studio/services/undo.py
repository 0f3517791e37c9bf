"""The plans that take back the last change, or the last undo. They are applied like any other."""

from dataclasses import replace
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.edits.settings import reverting_write
from skill_studio.changes.journal.entries import Journal, JournalEntry
from skill_studio.changes.journal.forecast import Forecast
from skill_studio.changes.journal.outcomes import explained
from skill_studio.changes.journal.past import written_path
from skill_studio.changes.journal.steps import Folder, Rewrite, Transfer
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
    swapped,
)
from skill_studio.core.errors import StudioError
from skill_studio.sources.world import World


def undo_plan(world: World, *, force: bool = False) -> Plan:
    """The plan that takes back the last change.

    Raises `ConflictError` if a file has changed since. With `force`, the older version wins.
    """
    journal = Journal(world)
    with explained(world, "The last change cannot be undone"):
        number = _latest(journal, world)
        entry = journal.read(journal.file(number))
        plan = reversal_plan(world, entry, False, force, Forecast())
    return replace(plan, undoes=number)


def redo_plan(world: World, *, force: bool = False) -> Plan:
    """The plan that takes back the last undo. Conflicts are as for `undo_plan`."""
    journal = Journal(world)
    with explained(world, "The change cannot be redone"):
        number = _next_redo(journal, world)
        entry = journal.read(journal.undone_file(number))
        plan = reversal_plan(world, entry, True, force, Forecast())
    return replace(plan, redoes=number)


def reversal_plan(
    world: World, entry: JournalEntry, is_undone: bool, force: bool, forecast: Forecast
) -> Plan:
    """What takes back the entry's steps, from the files of `forecast`, which it then joins."""
    verb, past_verb = ("Redo", "redone") if is_undone else ("Undo", "undone")
    refusal = f'"{entry.title}" cannot simply be {past_verb}'
    return _Reversal(world, force, refusal, forecast).plan(f'{verb} "{entry.title}"', entry)


def skip_undo_plan(world: World) -> Plan:
    """The plan that forgets the last change, which settles a conflict for the files as they are."""
    journal = Journal(world)
    number = _latest(journal, world)
    title = _quoted_title(journal, journal.file(number))
    note = "No file is touched, and that change can no longer be undone."
    return Plan(f"Keep {title} and forget it", notes=(note,), undoes=number)


def skip_redo_plan(world: World) -> Plan:
    journal = Journal(world)
    number = _next_redo(journal, world)
    title = _quoted_title(journal, journal.undone_file(number))
    note = "No file is touched, and that change can no longer be redone."
    return Plan(f"Leave {title} undone and forget it", notes=(note,), redoes=number)


def _quoted_title(journal: Journal, file: Path) -> str:
    try:
        return f'"{journal.read(file).title}"'
    except (StudioError, OSError):
        return "the last change"


def _next_redo(journal: Journal, world: World) -> int:
    with explained(world, "The journal cannot be read"):
        number = journal.next_redo()
    if number is None:
        raise StudioError("There is nothing to redo.")
    return number


def _latest(journal: Journal, world: World) -> int:
    with explained(world, "The journal cannot be read"):
        numbers = journal.numbers()
    if not numbers:
        raise StudioError("There is nothing to undo.")
    return numbers[-1]


class _Reversal:
    """Goes back through an entry's steps. A conflict raises, or with `force` is a warning."""

    def __init__(self, world: World, force: bool, refusal: str, forecast: Forecast) -> None:
        self._operations: list[Operation] = []
        self._warnings: list[str] = []
        self._world = world
        self._force = force
        self._forecast = forecast
        self._touched: set[Path] = set()
        self._journal = Journal(world)
        self._refusal = refusal

    def plan(self, title: str, entry: JournalEntry) -> Plan:
        # An entry has the fingerprints that the whole change left, so these are taken first.
        fingerprints = {
            step.path: self._forecast.fingerprint(step.path)
            for step in entry.steps
            if isinstance(step, Transfer) and self._journal.is_arrival(step)
        }
        for step in reversed(entry.steps):
            if isinstance(step, Folder):
                self._folder(step)
            elif isinstance(step, Rewrite):
                self._rewrite(step)
            elif self._journal.is_arrival(step):
                self._creation(step, fingerprints[step.path])
            else:
                self._move(step)
        notes = []
        if entry.folder != self._world.cwd:
            notes.append(f"That change was made in {self._world.pretty(entry.folder)}.")
        return Plan(title, tuple(self._operations), tuple(notes), tuple(self._warnings))

    def _folder(self, step: Folder) -> None:
        if step.is_made:
            self._add(Prune(step.path))
        elif not self._forecast.exists(step.path):
            self._add(Create(step.path, {}))

    def _creation(self, step: Transfer, found: str) -> None:
        if not self._forecast.exists(step.path):
            return
        if found != step.fingerprint:
            if step.values:
                self._revert(step.path, self._forecast.read(step.path) or b"", step.values)
                return
            self._conflict(step.path, "has changed since", "It goes to the trash as it is now.")
        expected = None if step.path in self._touched else found
        place = None if step.is_new else step.source
        self._add(
            Remove(step.path, expected, step.values, place, self._forecast.holdings(step.path))
        )

    def _move(self, step: Transfer) -> None:
        """Take back a move. What was edited after it goes back with its edits."""
        if not self._forecast.exists(step.path):
            if not self._forecast.exists(step.source):
                self._conflict(step.path, "is no longer there", "It cannot be brought back.")
            elif self._journal.is_in_trash(step.path) and step.values:
                self._set_again(step)
            return
        if step.values and self._forecast.exists(step.source):
            self._set_again(step)
            return
        if self._forecast.exists(step.source):
            self._conflict(step.source, "is in use again", "What is there now goes to the trash.")
            self._add(Remove(step.source, holdings=self._forecast.holdings(step.source)))
        self._add(Move(step.path, step.source, step.values))

    def _set_again(self, step: Transfer) -> None:
        """Write our values into a settings file that the agent has made anew, and keep its own."""
        self._revert(step.source, self._forecast.read(step.source) or b"", swapped(step.values))

    def _rewrite(self, step: Rewrite) -> None:
        current = self._forecast.read(step.path)
        found = None if current is None else disk.digest(current)
        if found == step.before and step.old_mode is None:
            return
        if found != step.after and step.values and current is not None:
            self._revert(step.path, current, step.values)
            return
        old = step.restored(current or b"")
        # Splices leave no copy in the trash, so they must not pass over a later edit.
        if old is None or (step.splices and found != step.after):
            fault = "has no earlier version in the trash" if step.backup else "has changed since"
            self._conflict(step.path, fault, "It stays as it is.")
            return
        if found != step.after:
            self._conflict(step.path, "has changed since", "What it holds now goes to the trash.")
        values = swapped(step.values)
        path = written_path(step.path, self._forecast)
        self._add(Write(path, current, old, step.old_mode, inverted(step.splices), values))

    def _revert(self, path: Path, current: bytes, values: tuple[ValueChange, ...]) -> None:
        outcome = "Only the settings of this change are touched, and the rest stays."
        self._conflict(path, "has changed since", outcome)
        if write := reverting_write(path, current, values):
            self._add(write)

    def _conflict(self, path: Path, fault: str, outcome: str) -> None:
        text = f"{self._world.pretty(path)} {fault}."
        if not self._force:
            raise ConflictError(f"{self._refusal}: {text}")
        self._warnings.append(f"{text} {outcome}")

    def _add(self, operation: Operation) -> None:
        self._operations.append(operation)
        self._touched.update((operation.path, *operation.path.parents))
        if isinstance(operation, Move):
            self._forecast.move(operation.source, operation.path)
        elif isinstance(operation, Remove):
            is_free = operation.place and not self._forecast.exists(operation.place)
            self._forecast.move(operation.path, operation.place if is_free else None)
        elif isinstance(operation, Prune):
            self._forecast.prune(operation.path)
        elif isinstance(operation, Write):
            self._forecast.write(operation.path, operation.new)
        else:
            self._forecast.make_folder(operation.path)
