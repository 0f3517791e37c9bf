"""Finding a change that was interrupted, and taking it back."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from skill_studio.changes.journal.entries import BusyError, Journal
from skill_studio.changes.journal.outcomes import explained
from skill_studio.changes.journal.recovery import pending_entry, recover_locked, state_of
from skill_studio.changes.plan import Plan
from skill_studio.sources.world import World

T = TypeVar("T")


class Interruption(NamedTuple):
    """A change that stopped, and has not been taken back."""

    title: str
    state: str
    """A sentence on what it may have done to its files."""

    @property
    def plan(self) -> Plan:
        """What `recover` will do, to show before asking. It is not for applying."""
        notes = (self.state, "Undo takes back only what that did. Earlier changes stay.")
        return Plan(f'Take back the interrupted "{self.title}"', notes=notes)


def recover(world: World) -> str | None:
    """Take back an interrupted change, and say so. With none, this costs one look at the disk."""
    return _if_left_pending(world, lambda journal: recover_locked(journal, world))


def interrupted(world: World) -> Interruption | None:
    """The change that `recover` would take back."""
    return _if_left_pending(world, _uncommitted)


def _if_left_pending(world: World, work: Callable[[Journal], T]) -> T | None:
    journal = Journal(world)
    if not os.path.lexists(journal.pending):
        return None
    # While another holds the lock, the change is not interrupted but under way.
    with (
        suppress(BusyError),
        explained(world, "The journal cannot be opened"),
        journal.locked(wait=False),
    ):
        return work(journal)
    return None


def _uncommitted(journal: Journal) -> Interruption | None:
    entry = pending_entry(journal)
    if entry is None or journal.is_committed(entry):
        return None
    return Interruption(entry.title, state_of(entry))
