"""Edits to an agent's settings as writes that keep every other byte, and show and store none of them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from skill_studio.agents.ruleset import SettingEdit
from skill_studio.changes import json_edits
from skill_studio.changes.disk import current_bytes
from skill_studio.changes.plan import Plan, Splice, ValueChange, Write
from skill_studio.core.errors import StudioError

_BOM = "\ufeff"


def settings_plan(
    title: str, edits: Iterable[SettingEdit], notes: Sequence[str] = (), warnings: Sequence[str] = ()
) -> Plan:
    """One write a file. Edits that change nothing are left out; a file that does not parse is refused."""
    by_file: dict[str, list[SettingEdit]] = {}
    for edit in edits:
        by_file.setdefault(os.path.realpath(edit.path), []).append(edit)
    writes = (settings_write(group[0].path, current_bytes(group[0].path), group) for group in by_file.values())
    return Plan(title, tuple(filter(None, writes)), tuple(notes), tuple(warnings))


def settings_write(path: Path, old: bytes | None, edits: Iterable[SettingEdit]) -> Write | None:
    whole = (old or b"").decode("utf-8", "surrogateescape")
    text = whole.removeprefix(_BOM)
    mark = whole[: len(whole) - len(text)]
    splices, values = [], []
    try:
        for _, keys, value in edits:
            before, versions = _edited(path, text, keys, value)
            if versions:
                values.append(ValueChange(keys, before, value))
            for version in versions:
                splices.append(splice_between(_encoded(mark + text), _encoded(mark + version)))
                text = version
    except ValueError as error:
        raise StudioError(f"{path} {error}, so it is left as it is. Mend it by hand, then try again.") from None
    return Write(path, old, _encoded(mark + text), None, tuple(splices), tuple(values)) if splices else None


def _edited(path: Path, text: str, keys: tuple[str, ...], value: object) -> tuple[object, list[str]]:
    """The value before, and the text after each small step towards the new one."""
    if path.suffix == ".toml":
        from skill_studio.changes import toml_edits

        return toml_edits.edited(text, keys, value)
    return json_edits.edited(text, keys, value, has_comments=_takes_comments(path))


def _takes_comments(path: Path) -> bool:
    return path.suffix == ".jsonc" or path.parent.name in (".vscode", "User")


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def splice_between(old: bytes, new: bytes) -> Splice:
    start = _shared_length(old, new)
    end = _shared_length(old[start:][::-1], new[start:][::-1])
    return Splice(start, old[start : len(old) - end], new[start : len(new) - end])


def _shared_length(one: bytes, other: bytes) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low
