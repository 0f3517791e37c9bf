"""The keys for the key bar: only those that do something here and now."""

from collections.abc import Iterator

from textual.widget import Widget
from textual.widgets import Input

from skill_studio.core.skill import Tier
from skill_studio.tui.bars import Hint, hint
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View

ENTER = "enter"
"""A view's hints may name this key, which lists bind themselves."""


def main_hints(
    state: AppState, view: View, focused: Widget | None, *, is_filtered: bool
) -> list[Hint]:
    """The most needed come first, since a narrow screen cuts the bar short."""
    keymap = state.keymap
    if isinstance(focused, Input):
        # Letters are text here.
        others = [Hint("tab", "next field")] if view.has_other_fields(focused) else []
        return [
            Hint(ENTER, "done"),
            *others,
            hint("back", keymap, "clear" if view.filter_field else "tree"),
        ]
    is_in_view = focused is not None and view in focused.ancestors
    hints = [hint("fix", keymap)] if view.fixable() else []
    if state.marked_ids:
        hints += [hint("toggle", keymap), hint("level", keymap, "level")]
        hints.append(hint("remove", keymap, "remove"))
        return [
            *hints,
            hint("back", keymap, "tree" if is_in_view else "clear"),
            hint("help", keymap),
        ]
    if is_filtered and not is_in_view:
        hints.append(hint("mark_all", keymap, "select all"))
    for name, word in view.hints().items():
        if name != ENTER:
            hints.append(hint(name, keymap, word))
        elif is_in_view:
            hints.append(Hint(ENTER, word))
    if is_in_view:
        hints.append(hint("back", keymap, "tree"))
    elif state.selected:
        hints.append(Hint(ENTER, view.entry_word))
    return hints + [hint(name, keymap) for name in _shared(state)]


def _shared(state: AppState) -> Iterator[str]:
    skill = state.selected
    if state.can_undo:
        yield from ("undo", "changes")
    if state.world.skills_dirs:
        yield from ("new", "publish")
    yield "filter"
    if state.selected_plugin or (skill and skill.state.is_loaded):
        yield "toggle"
    if skill and skill.path and skill.tier is not Tier.MCP:
        yield "edit"
    if state.problems and state.problems.open:
        yield "next_problem"
    if not state.world.skills_dirs:
        yield "new"
    yield from ("install", "project", "sets", "agent", "quit", "help")
