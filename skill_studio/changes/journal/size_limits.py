"""The limits of the trash and the journal.

Only the journal's entries, and the versions that saves left, give way to a limit. All else in the
trash may be the user's only copy, so past the limit the user is told, and decides.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.journal import trash
from skill_studio.changes.journal.entries import Journal, JournalEntry
from skill_studio.core.phrases import size_text
from skill_studio.core.text import plural
from skill_studio.sources.world import World

TRASH_BYTES = 500_000_000
JOURNAL_BYTES = 50_000_000
JOURNAL_ENTRIES = 1_000
# Going well below a limit spares the next changes the same message.
_SHARE_KEPT = 0.9


class TrashSize(NamedTuple):
    """What the trash holds, and what it should stay within, in bytes."""

    used: int
    limit: int

    @property
    def is_past_limit(self) -> bool:
        return self.used > self.limit


def trash_size(item_sizes: Iterable[int]) -> TrashSize:
    return TrashSize(sum(item_sizes), TRASH_BYTES)


def overfull_trash(world: World) -> TrashSize | None:
    """The trash's size, if it is past its limit."""
    journal = Journal(world)
    with suppress(OSError):
        # The labels are quick to add up, but do not know what was deleted by hand.
        if _labelled_size(trash.read_labels(journal)) > TRASH_BYTES:
            size = trash_size(trash.size_of(item.path) for item in trash.items(journal))
            if size.is_past_limit:
                return size
    return None


def prune_versions(entry: JournalEntry, journal: Journal) -> list[str]:
    """Delete the oldest versions that saves left, if that makes room. Returns what to tell."""
    own = journal.trash / entry.token
    if not os.path.isdir(own):
        return []
    labels = trash.read_labels(journal)
    size = _labelled_size(labels)
    if size <= TRASH_BYTES:
        return []
    others = {folder: label for folder, label in labels.items() if label and folder != own}
    doomed = []
    for folder in sorted(others, key=lambda folder: others[folder].time):
        for file in trash.prunable_files(folder, others[folder]):
            if size > TRASH_BYTES * _SHARE_KEPT:
                doomed.append(file)
                size -= trash.size_of(file)
    # Where something else fills the trash, the saves would lose their undo for nothing.
    if size > TRASH_BYTES:
        return []
    trash.delete(doomed, journal)
    return [
        f"The trash passed its limit of {size_text(TRASH_BYTES)}, so it dropped the earlier "
        f"version from {plural(len(doomed), 'old save')}, which can no longer be undone."
    ]


def trim_journal(journal: Journal) -> list[str]:
    files = [journal.file(number) for number in journal.numbers()]
    sizes = [os.path.getsize(file) for file in files]
    size = sum(sizes)
    if len(files) <= JOURNAL_ENTRIES and size <= JOURNAL_BYTES:
        return []
    dropped = 0
    for file, file_size in zip(files[:-1], sizes, strict=False):
        is_few = len(files) - dropped <= JOURNAL_ENTRIES * _SHARE_KEPT
        if is_few and size <= JOURNAL_BYTES * _SHARE_KEPT:
            break
        os.unlink(file)
        size -= file_size
        dropped += 1
    if not dropped:
        return []
    return [
        f"The journal passed its limit of {JOURNAL_ENTRIES:,} changes or "
        f"{size_text(JOURNAL_BYTES)}, so the oldest {plural(dropped, 'change')} "
        "can no longer be undone."
    ]


def _labelled_size(labels: dict[Path, trash.Label | None]) -> int:
    """The trash's size by its labels. A folder that has none is measured."""
    return sum(label.size if label else trash.size_of(folder) for folder, label in labels.items())
