"""Every change takes this one path: plan, diff, agreement, apply."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from textual.app import App

from skill_studio.changes.plan import Plan
from skill_studio.core.errors import StudioError
from skill_studio.present.lines import Line
from skill_studio.present.plans import plan_lines
from skill_studio.present.trash import overfull_notice
from skill_studio.services.applying import Applied, apply_plan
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
    app.notify(done_text(plan, key), timeout=3)
    return plan


def done_text(plan: Plan, key: Callable[[str], str]) -> str:
    """That a change is made, with the key that takes it back."""
    way_back = f" {key(plan.way_back)} takes it back." if plan.way_back else ""
    return f"{plan.title}: done.{way_back}"


async def apply_now(app: App[Any], state: AppState, plan: Plan) -> None:
    """Apply a plan that needs no question, such as a save."""
    apply = partial(apply_plan, plan, state.world, measures_trash=not state.knows_of_full_trash)
    try:
        applied = await in_job(app, apply)
    finally:
        state.reload()
    show_notices(app, state, applied)


def show_notices(app: App[Any], state: AppState, applied: Applied) -> None:
    """Tell what else a change did. It opens no dialog, which keys typed ahead could agree to."""
    notices = list(applied.notices)
    if applied.overfull_trash and not state.knows_of_full_trash:
        state.knows_of_full_trash = True
        keys = f"{state.key('trash')} shows it and {state.key('empty_trash')} empties it"
        notices.append(overfull_notice(applied.overfull_trash, f"From the list of skills, {keys}."))
    for notice in notices:
        app.notify(notice, severity="warning", timeout=15)
