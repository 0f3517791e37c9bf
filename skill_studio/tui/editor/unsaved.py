"""What becomes of unsaved text: a save, a conflict with the disk, or a draft that outlives us."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any, Literal

from skill_studio.changes.plan import ConflictError
from skill_studio.services.drafts import (
    Draft,
    DraftKeeper,
    DraftOffer,
    discard_draft,
    draft_offer,
    left_drafts,
)
from skill_studio.services.editing import save_plan
from skill_studio.sources.reader import real
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import apply_now, carry_out
from skill_studio.tui.state import AppState

_Answer = Draft | Literal["later", "discard"]
Saving = Literal["saved", "dropped", "unsettled"]
_ON_CONFLICT: list[Choice[Saving]] = [
    Choice("unsettled", "Keep editing"),
    Choice("saved", "Save mine over it", "see the difference first; undo brings it back"),
    Choice("dropped", "Take the one on disk", "my unsaved text is dropped"),
]
_ENDING_SIGNALS = ("SIGHUP", "SIGTERM")


async def save_file(state: AppState, path: Path, opened: bytes, data: bytes) -> Saving:
    """Save the file. If it has changed on disk since it was opened, ask which to keep."""
    try:
        await apply_now(state, save_plan(state.world, path, opened, data))
    except ConflictError as conflict:
        choice = await Menu("Changed on disk", _ON_CONFLICT, about=[str(conflict)]).ask()
        if choice != "saved":
            return choice or "unsettled"
        overwrite = partial(save_plan, state.world, path, opened, data, overwrite=True)
        if not await carry_out(state, overwrite):
            return "unsettled"
    return "saved"


async def chosen_draft(state: AppState, path: Path | None = None) -> DraftKeeper | None:
    """Offer the drafts of `path`, or all. The keeper holds the one that the user goes on with."""
    drafts, faults = left_drafts(state.world)
    if path is None:
        for fault in faults:
            state.app.notify(fault, severity="warning", timeout=15)
    else:
        drafts = [left for left in drafts if real(left.draft.path) == real(path)]
    for left in drafts:
        offer = draft_offer(state.on_disk, left)
        if offer and (draft := await _ask(state, offer)):
            keeper = DraftKeeper.take_over(state.world, left)
            keeper.want(draft)
            return keeper
    return None


async def _ask(state: AppState, offer: DraftOffer) -> Draft | None:
    left = offer.left
    draft = left.draft
    when = f"{left.written:%Y-%m-%d %H:%M}"
    about = [f"Text for {state.world.pretty(draft.path)} was left unsaved on {when}."]
    choices: list[Choice[_Answer]] = [Choice(draft, "Restore it", "in the editor")]
    if offer.is_file_gone:
        about.append("That file has since moved or gone.")
        for moved in offer.moved:
            choices.append(Choice(moved, f"Restore it for {state.world.pretty(moved.path)}"))
    elif offer.has_file_changed:
        about.append("The file has changed since. Saving will ask which to keep.")
    choices += [Choice("later", "Not now", "the draft is kept"), Choice("discard", "Discard it")]
    answer = await Menu("Unsaved draft", choices, about=about).ask()
    if answer == "discard":
        discard_draft(state.world, left)
    return answer if isinstance(answer, Draft) else None


@contextmanager
def before_ending(work: Callable[[], object]) -> Iterator[None]:
    """If the terminal closes or we are told to end, do `work` before the signal takes effect."""

    def handle(previous: Any, number: int, _frame: FrameType | None) -> None:
        try:
            work()
        finally:
            signal.signal(number, previous)
            signal.raise_signal(number)

    with ExitStack() as stack:
        for name in _ENDING_SIGNALS:
            number = getattr(signal, name, None)
            if number and threading.current_thread() is threading.main_thread():
                previous = signal.getsignal(number)
                signal.signal(number, partial(handle, previous))
                stack.callback(signal.signal, number, previous)
        yield
