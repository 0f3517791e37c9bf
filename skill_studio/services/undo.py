"""The plans that take back the last change, or the last undo. They are applied like any other."""

from dataclasses import replace
from pathlib import Path

from skill_studio.changes.journal.entries import Journal
from skill_studio.changes.journal.outcomes import explained
from skill_studio.changes.journal.reversal import Reversal
from skill_studio.changes.plan import Plan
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
        reversal = Reversal(world, force, "The last change cannot simply be undone")
        plan = reversal.plan(f'Undo "{entry.title}"', entry)
    return replace(plan, undoes=number)


def redo_plan(world: World, *, force: bool = False) -> Plan:
    """The plan that takes back the last undo. Conflicts are as for `undo_plan`."""
    journal = Journal(world)
    with explained(world, "The change cannot be redone"):
        number = _next_redo(journal, world)
        entry = journal.read(journal.undone_file(number))
        reversal = Reversal(world, force, f'"{entry.title}" cannot simply be redone')
        plan = reversal.plan(f'Redo "{entry.title}"', entry)
    return replace(plan, redoes=number)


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
