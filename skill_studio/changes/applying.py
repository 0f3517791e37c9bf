"""Carrying out a plan, all or nothing, and clearing up after a change that was interrupted."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.journal import KEPT_ENTRIES, BusyError, Entry, Journal
from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.changes.staging import Staging
from skill_studio.changes.steps import Folder, Rewrite, Step, Transfer
from skill_studio.changes.windows import patiently
from skill_studio.core.errors import StudioError
from skill_studio.sources.world import World


def apply(plan: Plan, world: World) -> None:
    """Make the change and journal it. Raises `ConflictError` or `StudioError`, with the old state back in place."""
    if plan.is_empty:
        return
    journal = Journal(world)
    with explained(world, f"{plan.title} failed, and nothing was changed"), journal.locked():
        _recover(journal, world)
        latest = max(journal.numbers(), default=0)
        if plan.undoes not in (None, latest):
            raise ConflictError("Another change was made or undone in the meantime.")
        token = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(world.now))}-{os.urandom(4).hex()}"
        entry = Entry(
            plan.undoes or latest + 1, token, plan.title, world.cwd, (), plan.undoes is not None
        )
        _carry_out(plan, entry, journal, world)


def recover(world: World) -> str | None:
    """Take back a change that was interrupted, and say so. With none, this costs one look at the disk."""
    journal = Journal(world)
    if not os.path.lexists(journal.pending):
        return None
    # While the lock is held, the change is not interrupted but under way.
    with (
        suppress(BusyError),
        explained(world, "The journal cannot be opened"),
        journal.locked(wait=False),
    ):
        return _recover(journal, world)
    return None


@contextmanager
def explained(world: World, outcome: str) -> Iterator[None]:
    """Turn the system's error into a sentence."""
    try:
        yield
    except OSError as error:
        raise StudioError(f"{outcome}: {_cause(error, world)}.") from error


def _cause(error: Exception, world: World) -> str:
    if not isinstance(error, OSError):
        return str(error).rstrip(".")
    places = [
        Path(name) for name in (error.filename, error.filename2) if isinstance(name, str | Path)
    ]
    theirs = [path for path in places if not path.is_relative_to(Journal(world).root)] or places
    shown = [path.parent if path.name.startswith(".skill-studio-") else path for path in theirs]
    return (error.strerror or str(error)).lower() + (
        f" at {world.pretty(shown[0])}" if shown else ""
    )


def _carry_out(plan: Plan, entry: Entry, journal: Journal, world: World) -> None:
    staging, begun = Staging(journal, entry.token), 0
    try:
        # Written before staging too, so that a kill leaves nothing behind that the next run does not know of.
        journal.write(journal.pending, entry)
        for operation in plan.operations:
            staging.add(operation)
        disk.flush_folder(journal.staging)
        entry = replace(entry, steps=tuple(staging.steps))
        journal.write(journal.pending, entry)
        for at, step in enumerate(entry.steps):
            begun = at + 1
            if isinstance(step, Rewrite):
                step.write(entry.token, staging.contents[at])
            else:
                step.run(entry.token)
        _commit(entry, journal)
    except (Exception, KeyboardInterrupt) as error:
        if not _is_committed(entry, journal):
            # A step that meets a conflict has done nothing, and what it found there is not ours to take back.
            _roll_back(
                entry,
                entry.steps[: max(begun - isinstance(error, ConflictError), 0)],
                journal,
                world,
            )
        raise
    # The change is made. Whatever cannot be tidied now is left to the next run.
    with suppress(OSError):
        _close(entry, journal)


def _commit(entry: Entry, journal: Journal) -> None:
    if entry.is_undo:
        patiently(os.unlink, journal.file(entry.number))
        disk.flush_folder(journal.folder)
        return
    steps = [
        replace(step, fingerprint=disk.fingerprint(step.path))
        if isinstance(step, Transfer) and step.is_new
        else step
        for step in entry.steps
    ]
    journal.write(journal.file(entry.number), replace(entry, steps=tuple(steps)))


def _is_committed(entry: Entry, journal: Journal) -> bool:
    return os.path.exists(journal.file(entry.number)) != entry.is_undo


def _recover(journal: Journal, world: World) -> str | None:
    if not os.path.lexists(journal.pending):
        disk.discard(journal.staging)
        return None
    try:
        entry = journal.read(journal.pending)
    except StudioError as error:
        raise StudioError(
            f"{error} It records an interrupted change; delete it to go on without that."
        ) from None
    if _is_committed(entry, journal):
        _close(entry, journal)
        return None
    _roll_back(entry, entry.steps, journal, world)
    return f'"{entry.title}" was interrupted, and has been taken back.'


def _roll_back(entry: Entry, steps: Sequence[Step], journal: Journal, world: World) -> None:
    try:
        for step in reversed(steps):
            step.roll_back(entry.token)
    except (OSError, StudioError) as error:
        raise StudioError(
            f'"{entry.title}" stopped halfway, and cannot be taken back yet: {_cause(error, world)}. Nothing is lost, '
            f"and the next run tries again. To keep things as they are, delete {world.pretty(journal.pending)}."
        ) from error
    with suppress(OSError):
        _close(entry, journal)


def _close(entry: Entry, journal: Journal) -> None:
    # First, because steps tell how far they got by what is still in staging.
    journal.pending.unlink(missing_ok=True)
    disk.discard(journal.staging)
    restored = [step.source for step in entry.steps if isinstance(step, Transfer)]
    emptied = {
        path.parent.parent for path in restored if path.parent.parent.parent == journal.trash
    }
    for trash in filter(os.path.isdir, {journal.trash / entry.token, *emptied}):
        for folder in (*trash.iterdir(), trash):
            Folder(folder, is_made=False).run(entry.token)
    for number in journal.numbers()[:-KEPT_ENTRIES]:
        os.unlink(journal.file(number))
