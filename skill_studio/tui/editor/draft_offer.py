"""Offering the drafts that an earlier run left behind."""

from pathlib import Path
from typing import Any, Literal

from textual.app import App

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.store.drafts import (
    Draft,
    DraftKeeper,
    LeftDraft,
    discard_draft,
    left_drafts,
)
from skill_studio.changes.targets import read_only_reason
from skill_studio.core.errors import StudioError
from skill_studio.engine.catalog import Catalog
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
        if draft := await _ask(app, state, left):
            keeper = DraftKeeper.take_over(state.world, left)
            keeper.want(draft)
            return keeper
    return None


async def _ask(app: App[Any], state: AppState, left: LeftDraft) -> Draft | None:
    draft = left.draft
    try:
        on_disk = current_bytes(draft.path)
    except StudioError:
        on_disk = None
    if on_disk == draft.data:
        discard_draft(state.world, left)
        return None
    when = f"{left.written:%Y-%m-%d %H:%M}"
    about = [f"Text for {state.world.pretty(draft.path)} was left unsaved on {when}."]
    choices: list[Choice[Answer]] = [Choice(draft, "Restore it", "in the editor")]
    if on_disk is None:
        about.append("That file has since moved or gone.")
        choices += _new_places(state.on_disk, draft)
    elif on_disk != draft.opened:
        about.append("The file has changed since. Saving will ask which to keep.")
    choices += [Choice("later", "Not now", "the draft is kept"), Choice("discard", "Discard it")]
    answer = await app.push_screen_wait(Menu("Unsaved draft", choices, about=about))
    if answer == "discard":
        discard_draft(state.world, left)
    return answer if isinstance(answer, Draft) else None


def _new_places(catalog: Catalog, draft: Draft) -> list[Choice[Answer]]:
    """Skills that the draft's may have become: a move keeps the name, a rename the description."""
    if not draft.path.is_relative_to(draft.skill.parent):
        return []
    inner = draft.path.relative_to(draft.skill.parent)
    description = catalog.rules.parser.read(draft.opened).header.description
    choices: list[Choice[Answer]] = []
    for skill in catalog.skills:
        if skill.path is None or read_only_reason(catalog, skill):
            continue
        has_its_name = skill.path.parts[-2:] == draft.skill.parts[-2:]
        has_its_description = bool(description) and skill.description == description
        path = skill.path if draft.path == draft.skill else skill.path.parent / inner
        if (has_its_name or has_its_description) and path != draft.path:
            moved = draft._replace(path=path, skill=skill.path)
            choices.append(Choice(moved, f"Restore it for {catalog.world.pretty(path)}"))
    return choices
