"""Taking back a change that stopped, and clearing up after one that is over."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.journal import trash
from skill_studio.changes.journal.entries import Journal, JournalEntry
from skill_studio.changes.journal.outcomes import halfway, partly_taken_back
from skill_studio.changes.journal.steps import Rewrite, Step, Transfer
from skill_studio.changes.windows import patiently
from skill_studio.core.errors import StudioError
from skill_studio.sources.world import World


def state_of(entry: JournalEntry) -> str:
    """A sentence on an interrupted change that has not been taken back."""
    if not entry.steps:
        return f'"{entry.title}" was interrupted before it changed any file.'
    return f'"{entry.title}" was interrupted, and its files may be half changed.'


def recover_locked(journal: Journal, world: World) -> str | None:
    entry = pending_entry(journal)
    if entry is None:
        disk.discard(journal.staging)
        return None
    if journal.is_committed(entry):
        close(entry, journal)
        return None
    if left := roll_back(entry, entry.steps, journal, world):
        return f'"{entry.title}" was interrupted, and {partly_taken_back(left, world)}'
    if not entry.steps:
        return state_of(entry)
    return f'"{entry.title}" was interrupted, and has been taken back.'


def pending_entry(journal: Journal) -> JournalEntry | None:
    if not os.path.lexists(journal.pending):
        return None
    try:
        return journal.read(journal.pending)
    except StudioError as error:
        raise StudioError(
            f"{error} It records an interrupted change; delete it to go on without that."
        ) from None


def roll_back(
    entry: JournalEntry, steps: Sequence[Step], journal: Journal, world: World
) -> list[Path]:
    """Take the steps back. Returns the paths that stay, being no longer as the change left them."""
    left = set()
    try:
        for step in reversed(steps):
            if not step.roll_back(entry.token):
                left.add(step.path)
            # Of the steps at one path, only the first knows how it should be in the end.
            elif isinstance(step, Rewrite):
                left.discard(step.path)
            elif isinstance(step, Transfer):
                left.difference_update((step.source, step.path))
    except (OSError, StudioError) as error:
        raise StudioError(halfway(entry.title, error, world)) from error
    except KeyboardInterrupt as interrupt:
        raise KeyboardInterrupt(halfway(entry.title, interrupt, world)) from None
    with suppress(OSError):
        close(entry, journal)
    return sorted(left)


def close(entry: JournalEntry, journal: Journal) -> None:
    is_made = journal.is_committed(entry)
    if is_made and entry.is_redo:
        journal.undone_file(entry.number).unlink(missing_ok=True)
    elif is_made and not entry.is_undo:
        disk.discard(journal.undone)
    # Before staging goes, because steps tell how far they got by what is still there.
    with suppress(FileNotFoundError):
        patiently(os.unlink, journal.pending)
    disk.discard(journal.staging)
    if not is_made:
        _drop_needless_backups(entry)
    trash.record(entry, journal)


def _drop_needless_backups(entry: JournalEntry) -> None:
    for step in entry.steps:
        if isinstance(step, Rewrite) and step.backup:
            with suppress(StudioError):
                disk.require_content(step.path, step.before)
                disk.discard(step.backup)
