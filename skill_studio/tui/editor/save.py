"""Saving a file, and settling a conflict with what is on disk."""

from functools import partial
from pathlib import Path
from typing import Any, Literal

from textual.app import App

from skill_studio.changes.plan import ConflictError
from skill_studio.services.editing import save_plan
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.confirm import apply_now, carry_out
from skill_studio.tui.state import AppState

Saving = Literal["saved", "dropped", "unsettled"]
_CHOICES: list[Choice[Saving]] = [
    Choice("unsettled", "Keep editing"),
    Choice("saved", "Save mine over it", "see the difference first; undo brings it back"),
    Choice("dropped", "Take the one on disk", "my unsaved text is dropped"),
]


async def save_file(
    app: App[Any], state: AppState, path: Path, opened: bytes, data: bytes
) -> Saving:
    try:
        await apply_now(app, state, save_plan(state.world, path, opened, data))
    except ConflictError as conflict:
        menu = Menu("Changed on disk", _CHOICES, about=[str(conflict)])
        choice = await app.push_screen_wait(menu)
        if choice != "saved":
            return choice or "unsettled"
        overwrite = partial(save_plan, state.world, path, opened, data, overwrite=True)
        if not await carry_out(app, state, overwrite):
            return "unsettled"
    return "saved"
