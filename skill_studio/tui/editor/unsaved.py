"""Offering the drafts that an earlier run left behind."""

from pathlib import Path
from typing import Any, Literal

from textual.app import App

from skill_studio.services.drafts import (
    Draft,
    DraftKeeper,
    DraftOffer,
    discard_draft,
    draft_offer,
    left_drafts,
)
from skill_studio.sources.reader import real
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.state import AppState

Answer = Draft | Literal["later", "discard"]


async def chosen_draft(
    app: App[Any], state: AppState, path: Path | None = None
) -> DraftKeeper | None:
    """Offer the drafts of `path`, or all. The keeper holds the one that the user goes on with."""
    drafts, faults = left_drafts(state.world)
    if path is None:
        for fault in faults:
            app.notify(fault, severity="warning", timeout=15)
    else:
        drafts = [left for left in drafts if real(left.draft.path) == real(path)]
    for left in drafts:
        offer = draft_offer(state.on_disk, left)
        if offer and (draft := await _ask(app, state, offer)):
            keeper = DraftKeeper.take_over(state.world, left)
            keeper.want(draft)
            return keeper
    return None


async def _ask(app: App[Any], state: AppState, offer: DraftOffer) -> Draft | None:
    left = offer.left
    draft = left.draft
    when = f"{left.written:%Y-%m-%d %H:%M}"
    about = [f"Text for {state.world.pretty(draft.path)} was left unsaved on {when}."]
    choices: list[Choice[Answer]] = [Choice(draft, "Restore it", "in the editor")]
    if offer.is_file_gone:
        about.append("That file has since moved or gone.")
        for moved in offer.moved:
            choices.append(Choice(moved, f"Restore it for {state.world.pretty(moved.path)}"))
    elif offer.has_file_changed:
        about.append("The file has changed since. Saving will ask which to keep.")
    choices += [Choice("later", "Not now", "the draft is kept"), Choice("discard", "Discard it")]
    answer = await app.push_screen_wait(Menu("Unsaved draft", choices, about=about))
    if answer == "discard":
        discard_draft(state.world, left)
    return answer if isinstance(answer, Draft) else None
