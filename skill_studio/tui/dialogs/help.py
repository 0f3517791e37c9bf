"""Every key, and what the signs mean."""

from collections.abc import Mapping

from skill_studio.core.skill import State
from skill_studio.present.lines import BLANK, Line, heading, line
from skill_studio.present.states import state_label
from skill_studio.tui.actions import GROUPS, MOVEMENT, Action, key_labels

_KEY_WIDTH = 15
_STATES = {
    State.ACTIVE: "Listed to the model with its description",
    State.NAME_ONLY: "Listed without a description",
    State.STANDBY: "Waits for a file that matches its paths",
    State.UNDISCOVERED: "In a nested folder that the agent has not entered",
    State.USER_ONLY: "Hidden from the model; you can type it",
    State.OFF: "Switched off by a setting, a policy or its plugin",
    State.SHADOWED: "Another skill has its name",
    State.DUPLICATE: "The same file, already loaded by another path",
    State.UNKNOWN: "The agent may load it; the files cannot tell",
    State.NOT_LOADED: "Looks like a skill, but the agent never reads it",
}
_SIGNS = (
    ("!", "bad bold", "Has a problem that is an error"),
    ("!", "warn bold", "Has a problem that is a warning"),
    ("✓ ✗ ? ·", "text", "Holds, fails, was not checked, or was not reached"),
    ("✓ ✗ ? !", "text", "In Requests: called, missed, missed by an estimate, or called in vain"),
    ("✓", "key", "In the tree: selected, to change with others"),
    ("▸ ▾", "muted", "A group that is folded, or open"),
    ("▣", "text", "An MCP server"),
    ("▁▃▇", "muted", "How much of the listing a skill takes"),
    ("hides a copy", "ok", "Wins its name from a duplicate"),
    ("priority 1", "muted", "When names clash, the lower number wins"),
    ("█ ▒ ░", "text", "Of the budget: what is sent, what does not fit, and what is spare"),
    ("█ ▓ ▒", "text", "In the Budget's bar: a tier each, as its legend says"),
    ("━ ┅ »", "text", "What a skill sends, what it loses, and more than the scale shows"),
    ("┌ └", "muted", "Duplicates of each other, or rivals"),
    ("+", "value", "Listed by the last step"),
    ("~", "accent", "Changed since your last conversation; before a number, about"),
    ("≠", "secondary bold", "Another release of the agent would send other text"),
    ("→", "accent", "What to do about it"),
)
_MARKS = {
    "value": "An argument",
    "unfilled": "A placeholder without one; ∅ where it leaves nothing",
    "variable": "A variable that the agent fills in",
    "shell": "A snippet that the agent would run. We never do",
}
_FOCUS = [
    Action("", "pageup,pagedown", "A page up or down"),
    Action("", "enter", "Open the row; on a group, fold or unfold it"),
    Action("", "tab,shift+tab", "Next or previous field, list or section"),
]
_DIALOGS = {
    "enter": "Choose, go on, or apply the change that is shown",
    "y n": "Apply the change that is shown, or cancel it",
    "← →": "Choose among a field's options",
    "space": "Tick or untick a row",
    "ctrl+a": "Tick or untick all the skills to install",
    "esc": "Close, and change nothing",
}
_TYPING = {
    "tab": "Complete a field, a value or a path; else indent",
    "enter": "Go on with a list or an indent; on an empty item, end it",
    "ctrl+z ctrl+y": "Undo and redo typing",
    "ctrl+c ctrl+x": "Copy and cut; ctrl+v pastes",
    "shift+arrows": "Select",
}


def editor_help_lines(keymap: Mapping[str, str], width: int) -> list[Line]:
    groups = [(title, GROUPS[title]) for title in ("Editor", "Editor's files")]
    return [
        *_groups(groups, keymap, width),
        heading("Typing"),
        *(_row(keys, "key", meaning) for keys, meaning in _TYPING.items()),
    ]


def help_lines(view: str, keymap: Mapping[str, str], width: int) -> list[Line]:
    """Every key and sign, with the current view's own keys first."""
    groups = [*GROUPS.items(), ("Moving", [*MOVEMENT, *_FOCUS])]
    groups.sort(key=lambda group: group[1][0].scope != view)
    return [
        *_groups(groups, keymap, width),
        heading("In a dialog"),
        *(_row(keys, "key", meaning) for keys, meaning in _DIALOGS.items()),
        BLANK,
        heading("States"),
        *(_row(*state_label(state), meaning) for state, meaning in _STATES.items()),
        BLANK,
        heading("Signs"),
        *(_row(*sign) for sign in _SIGNS),
        BLANK,
        heading("Marks in the text that the model gets"),
        *(_row(mark, mark, text) for mark, text in _MARKS.items()),
    ]


def _groups(
    groups: list[tuple[str, list[Action]]], keymap: Mapping[str, str], width: int
) -> list[Line]:
    lines = []
    for title, actions in groups:
        lines += [heading(title), *(_action(action, keymap, width) for action in actions), BLANK]
    return lines


def _action(action: Action, keymap: Mapping[str, str], width: int) -> Line:
    """An action's row, with its id for remapping where that fits."""
    row = _row(" ".join(key_labels(action, keymap)), "key", action.help)
    gap = width - len(row.text) - len(action.id)
    if gap < 1:
        return row
    text = row.text + " " * gap + action.id
    return row._replace(
        text=text, stretches=[(0, _KEY_WIDTH, "key"), (len(row.text), len(text), "muted dim")]
    )


def _row(sign: str, style: str, meaning: str) -> Line:
    return line((sign, style), " " * max(_KEY_WIDTH - len(sign), 1), meaning, hang=_KEY_WIDTH)
