"""Making a change that the user has agreed to, and taking back one that was interrupted."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from skill_studio.changes.journal.apply import apply
from skill_studio.changes.journal.entries import BusyError, Journal
from skill_studio.changes.journal.outcomes import explained
from skill_studio.changes.journal.recovery import pending_entry, recover_locked, state_of
from skill_studio.changes.journal.size_limits import TrashSize, overfull_trash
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


class Applied(NamedTuple):
    """What else the user must be told, now that the change is made."""

    notices: Sequence[str] = ()
    overfull_trash: TrashSize | None = None
    """Its size, if the change added to the trash and that is past its limit."""


def apply_plan(plan: Plan, world: World, *, measures_trash: bool = True) -> Applied:
    """Make the whole change or none of it. What it raises says what state the files are in.

    A full trash is slow to measure, so a caller that has told of it may leave that out.
    """
    notices = apply(plan, world)
    if measures_trash and plan.adds_to_trash:
        return Applied(notices, overfull_trash(world))
    return Applied(notices)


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
