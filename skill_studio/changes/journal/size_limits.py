"""Keeping the trash and the journal within their limits, and saying what that takes away."""

import os
from dataclasses import replace
from pathlib import Path

from skill_studio.changes.journal import trash
from skill_studio.changes.journal.entries import Entry, Journal
from skill_studio.changes.plan import Plan, Remove, Write
from skill_studio.core.phrases import size_text
from skill_studio.core.text import plural
from skill_studio.sources.world import World

TRASH_BYTES = 500_000_000
JOURNAL_BYTES = 50_000_000
JOURNAL_ENTRIES = 1_000
# Going well below a limit spares the next changes the same message.
_SHARE_KEPT = 0.9
_TITLES_NAMED = 3


def forewarned(plan: Plan, world: World) -> Plan:
    """The plan, with a warning if it will push older things out of the trash."""
    added = 0
    for operation in plan.operations:
        if isinstance(operation, Remove):
            added += trash.size_of(operation.path)
        elif isinstance(operation, Write) and not operation.splices:
            added += len(operation.old or b"")
    if not added or plan.is_replay:
        return plan
    doomed = _overflow(_labels(Journal(world)), added)
    if not doomed:
        return plan
    warning = (
        f"This takes the trash past its limit of {size_text(TRASH_BYTES)}, so what it holds "
        f"from {_named(doomed)} will be deleted for good."
    )
    return replace(plan, warnings=(*plan.warnings, warning))


def trim_trash(entry: Entry, journal: Journal) -> list[str]:
    """Never at the cost of the change just made."""
    own = trash.read_label(journal.trash / entry.token)
    if own is None:
        return []
    labels = _labels(journal)
    del labels[journal.trash / entry.token]
    doomed = _overflow(labels, own.size)
    trash.delete(doomed, journal)
    limit = size_text(TRASH_BYTES)
    notices = []
    if doomed:
        notices.append(
            f"The trash passed its limit of {limit}, so what it held from {_named(doomed)} "
            "was deleted for good."
        )
    if own.size > TRASH_BYTES:
        notices.append(
            f"This change alone put {size_text(own.size)} in the trash, whose limit is {limit}. "
            "That stays only until the next change adds to the trash."
        )
    return notices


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


def _labels(journal: Journal) -> dict[Path, trash.Label]:
    """A folder without a label was promised to stay, so it neither counts nor goes."""
    labels = {}
    for folder in trash.folders(journal):
        if label := trash.read_label(folder):
            labels[folder] = label
    return labels


def _overflow(labels: dict[Path, trash.Label], added: int) -> dict[Path, trash.Label]:
    size = added + sum(label.size for label in labels.values())
    doomed: dict[Path, trash.Label] = {}
    if size <= TRASH_BYTES:
        return doomed
    for folder in sorted(labels, key=lambda folder: labels[folder].time):
        if size <= TRASH_BYTES * _SHARE_KEPT:
            break
        doomed[folder] = labels[folder]
        size -= labels[folder].size
    return doomed


def _named(labels: dict[Path, trash.Label]) -> str:
    titles = [f'"{label.title}"' for label in labels.values()]
    named = ", ".join(titles[:_TITLES_NAMED])
    if len(titles) <= _TITLES_NAMED:
        return named
    return f"{named} and {plural(len(titles) - _TITLES_NAMED, 'more change')}"
