"""Making a change that the user has agreed to."""

from collections.abc import Sequence
from typing import NamedTuple

from skill_studio.changes.journal.apply import apply
from skill_studio.changes.journal.size_limits import TrashSize, overfull_trash
from skill_studio.changes.plan import Plan
from skill_studio.sources.world import World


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
