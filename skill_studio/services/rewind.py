"""Undoing back to a chosen change, or redoing up to one.

The journal takes one change at a time. So all are first tried in a `Forecast`, which finds the
conflicts while nothing is touched, and each is then planned again in its turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from skill_studio.changes.journal.entries import Journal
from skill_studio.changes.journal.forecast import Forecast
from skill_studio.changes.journal.outcomes import explained
from skill_studio.changes.journal.size_limits import overfull_trash
from skill_studio.changes.plan import ConflictError, Plan, combined
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import first_few
from skill_studio.core.text import plural
from skill_studio.services.applying import Applied, apply_plan
from skill_studio.services.change_list import ListedChange, read_change
from skill_studio.services.undo import reversal_plan
from skill_studio.sources.world import World

_MOST_NAMED = 3


class RewindConflictError(ConflictError):
    """One of the changes has a conflict. Those in `clear` come before it, and have none."""

    def __init__(self, message: str, clear: Sequence[ListedChange]) -> None:
        super().__init__(message)
        self.clear = clear


@dataclass(frozen=True, slots=True)
class Rewind:
    changes: Sequence[ListedChange]
    """In the order in which they are undone, or redone."""
    plans: Sequence[Plan]
    """What each is expected to do."""

    @property
    def is_redo(self) -> bool:
        return self.changes[0].is_undone

    @property
    def plan(self) -> Plan:
        """All of it, to show before asking. It is not for applying."""
        if len(self.plans) == 1:
            return self.plans[0]
        verb = "Redo" if self.is_redo else "Undo"
        whole = combined(f"{verb} {plural(len(self.plans), 'change')}", self.plans)
        last = self.plans[-1]
        return replace(whole, notes=(), undoes=last.undoes, redoes=last.redoes)


def plan_rewind(world: World, changes: Sequence[ListedChange], *, force: bool = False) -> Rewind:
    """The way through `changes_up_to`. A conflict raises, or with `force` is a warning."""
    forecast = Forecast()
    plans: list[Plan] = []
    for change in changes:
        try:
            plans.append(_plan(world, change, force, forecast))
        except ConflictError as error:
            raise RewindConflictError(str(error), changes[: len(plans)]) from None
    return Rewind(changes, plans)


def apply_rewind(rewind: Rewind, world: World) -> Applied:
    """Make it. If one change fails it stops there, and what it raises says how far it got."""
    journal = Journal(world)
    notices: list[str] = []
    for done, (change, shown) in enumerate(zip(rewind.changes, rewind.plans, strict=True)):
        try:
            # Numbers are used again, so this one may stand for another change by now.
            if read_change(journal, change.number, change.is_undone).entry != change.entry:
                raise ConflictError("Another change was made or undone in the meantime.")
            # Only a change whose conflicts the user was warned of is forced.
            plan = _plan(world, change, bool(shown.warnings), Forecast())
            notices += apply_plan(plan, world, measures_trash=False).notices
        except (StudioError, KeyboardInterrupt) as error:
            if not done:
                raise
            lines = (*_progress(rewind, done, error), *notices)
            if isinstance(error, KeyboardInterrupt):
                raise KeyboardInterrupt(" ".join(lines)) from None
            raise StudioError(*lines) from error
    return Applied(notices, overfull_trash(world) if rewind.plan.adds_to_trash else None)


def _plan(world: World, change: ListedChange, force: bool, forecast: Forecast) -> Plan:
    past_verb = "redone" if change.is_undone else "undone"
    if change.entry:
        with explained(world, f'"{change.title}" cannot be {past_verb}'):
            plan = reversal_plan(world, change.entry, change.is_undone, force, forecast)
    elif force:
        warning = f"{change.fault} That change is forgotten, and its files stay as they are."
        plan = Plan("Forget a change that cannot be read", warnings=(warning,))
    else:
        raise ConflictError(f"Change {change.number} cannot be {past_verb}. {change.fault}")
    if change.is_undone:
        return replace(plan, redoes=change.number)
    return replace(plan, undoes=change.number)


def _progress(rewind: Rewind, done: int, error: BaseException) -> tuple[str, ...]:
    verb, way_back = ("redone", "undone") if rewind.is_redo else ("undone", "redone")
    titles = [f'"{change.title}"' for change in rewind.changes]
    return (
        f"Stopped after {done:,} of {len(titles):,} changes.",
        f"Now {verb}, and can be {way_back}: {first_few(titles[:done], _MOST_NAMED)}.",
        f"Not {verb}: {first_few(titles[done:], _MOST_NAMED)}.",
        f"At {titles[done]}: {str(error) or 'it was interrupted.'}",
    )
