"""From the `[keys]` of the user's settings to the keys in force."""

from collections.abc import Mapping

from textual.binding import Binding

from skill_studio.tui.actions import ACTIONS, MOVEMENT

MERGED_IDS = {
    "view_preview": "view_skill",
    "view_why": "view_skill",
    "view_merge": "view_duplicates",
    "view_history": "view_requests",
    "overview_lines": "view_overview",
    "overview_fit": "fix",
    "reach": "fix",
    "listing": "source",
    "json": "source",
    "why_all": "details",
    "why_then": "pick_conversation",
    "reset_budget": "end_trial",
    "reset_steps": "end_trial",
}
"""Ids that version 1 of the settings may hold, each with the action that does its work."""

_ALL = {**ACTIONS, **{action.id: action for action in MOVEMENT}}


def keymap_of(chosen: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The keys of each action that differs from the table, and a sentence for each bad entry.

    A key that the user has given away leaves the action that had it, which may then have none.
    """
    usable = {}
    faults = []
    for name, keys in chosen.items():
        has_blank_key = any(not key.strip() for key in keys.split(","))
        if MERGED_IDS.get(name, name) in _ALL and not has_blank_key:
            usable[name] = _named(keys)
        else:
            faults.append(f"settings.toml: {name} is not an action with a key.")
    taken = {(_is_editors(name), key) for name, keys in usable.items() for key in keys}
    keymap = {}
    for name, action in _ALL.items():
        usual = action.keys.split(",")
        own = usable.get(name) or [key for key in usual if (_is_editors(name), key) not in taken]
        merged = [key for old in usable if MERGED_IDS.get(old) == name for key in usable[old]]
        if merged or own != usual:
            keymap[name] = ",".join(dict.fromkeys(merged + own))
    return keymap, faults


def _named(keys: str) -> list[str]:
    """The keys by Textual's names, so that "/" is the same as "slash"."""
    return [each.key for each in Binding.make_bindings([Binding(keys, "")])]


def _is_editors(name: str) -> bool:
    return _ALL[MERGED_IDS.get(name, name)].scope == "editor"
