"""Every change takes this one path: plan, diff, agreement, apply."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from textual.app import App

from skill_studio.changes.journal.apply import apply
from skill_studio.changes.journal.size_limits import full_trash_notice
from skill_studio.changes.plan import Plan
from skill_studio.core.errors import StudioError
from skill_studio.present.lines import Line
from skill_studio.present.plans import plan_lines
from skill_studio.tui.dialogs.text import TextDialog
from skill_studio.tui.jobs import in_job
from skill_studio.tui.state import AppState


async def carry_out(
    app: App[Any],
    state: AppState,
    make_plan: Callable[[], Plan],
    key: Callable[[str], str] | None = None,
    lead: Sequence[Line] = (),
) -> Plan | None:
    """The plan, if the user agreed and it was applied.

    `key` names a screen's own undo and redo, and `lead` stands above the plan.
    """
    key = key or state.key
    plan = await in_job(app, make_plan)
    if plan.is_empty:
        raise StudioError(" ".join((*plan.warnings, *plan.notes)) or "There is nothing to change.")
    lines = [*lead, *await in_job(app, partial(plan_lines, plan, state.world))]
    if not await app.push_screen_wait(TextDialog(plan.title, lambda _width: lines, agree="apply")):
        return None
    # A change that was looked at and agreed to is a good moment to say it again.
    state.knows_of_full_trash = False
    await apply_now(app, state, plan)
    way_back = f" {key(plan.way_back)} takes it back." if plan.way_back else ""
    app.notify(f"{plan.title}: done.{way_back}", timeout=3)
    return plan


async def apply_now(app: App[Any], state: AppState, plan: Plan) -> None:
    try:
        for notice in await in_job(app, partial(apply, plan, state.world)):
            app.notify(notice, severity="warning", timeout=15)
    finally:
        state.reload()
    if plan.adds_to_trash:
        await tell_of_full_trash(app, state)


async def tell_of_full_trash(app: App[Any], state: AppState) -> None:
    """Offers a key and opens no dialog, which keys that were typed ahead could agree to."""
    if state.knows_of_full_trash:
        return
    if notice := await in_job(app, partial(full_trash_notice, state.world)):
        state.knows_of_full_trash = True
        keys = f"{state.key('trash')} shows it and {state.key('empty_trash')} empties it"
        app.notify(f"{notice} From the list of skills, {keys}.", severity="warning", timeout=15)
