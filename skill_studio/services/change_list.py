"""The list of the user's changes, and what each one did."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.journal.entries import Journal, JournalEntry
from skill_studio.changes.journal.outcomes import explained
from skill_studio.changes.journal.past import past_plan
from skill_studio.changes.plan import Plan
from skill_studio.core.errors import StudioError, sentence
from skill_studio.sources.world import World

NO_CHANGE = "You have made no change yet."


class ListedChange(NamedTuple):
    number: int
    is_undone: bool
    time: float | None
    """When it was last made, or undone."""
    entry: JournalEntry | None
    fault: str = ""
    """Why there is no entry."""

    @property
    def title(self) -> str:
        return self.entry.title if self.entry else "A change that cannot be read"

    def other_folder(self, world: World) -> Path | None:
        """Where it was made, if that was not here."""
        if self.entry and self.entry.folder != world.cwd:
            return self.entry.folder
        return None


def listed_changes(world: World) -> list[ListedChange]:
    """Those that can be redone and those that can be undone, newest first."""
    journal = Journal(world)
    with explained(world, "The journal cannot be read"):
        changes = [read_change(journal, number, False) for number in journal.numbers()]
        changes += [read_change(journal, number, True) for number in journal.redo_numbers()]
    return changes[::-1]


def read_change(journal: Journal, number: int, is_undone: bool) -> ListedChange:
    file = journal.undone_file(number) if is_undone else journal.file(number)
    time = None
    try:
        # The time in an entry's token is when the program started, which may be days before.
        time = os.path.getmtime(file)
        return ListedChange(number, is_undone, time, journal.read(file))
    except (StudioError, OSError) as error:
        return ListedChange(number, is_undone, time, None, sentence(error))


def changes_up_to(changes: Sequence[ListedChange], chosen: ListedChange) -> list[ListedChange]:
    """The chosen change and all that must be undone or redone before it, in that order."""
    alike = [each for each in changes if each.is_undone == chosen.is_undone]
    if chosen.is_undone:
        return [each for each in reversed(alike) if each.number <= chosen.number]
    return [each for each in alike if each.number >= chosen.number]


def shown_plan(world: World, changes: Sequence[ListedChange], chosen: ListedChange) -> Plan:
    """What the chosen change did, to show. Its warnings say what can no longer be shown."""
    if chosen.entry is None:
        return Plan(chosen.title, warnings=(chosen.fault,))
    between = [each.entry for each in changes_up_to(changes, chosen)[:-1] if each.entry]
    return past_plan(world, chosen.entry, between, is_undone=chosen.is_undone)
