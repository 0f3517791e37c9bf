"""Editing a file: its bytes as text for an editor and back, a save, and another editor's edit."""

import os
import re
import sys
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.journal.apply import record_edit
from skill_studio.changes.journal.size_limits import overfull_trash
from skill_studio.changes.line_matching import differences
from skill_studio.changes.plan import ConflictError, Plan, Write
from skill_studio.changes.targets import item_of, read_only_reason
from skill_studio.core import limits
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Root, Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.workspace import Workspace
from skill_studio.services.applying import Applied
from skill_studio.sources.folders import Found
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.world import MANAGED_DIR_VARIABLE, World

_BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n|\n|\r")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# What an editor takes for a line break or a terminal for an order, and bytes that are not UTF-8.
_FRAGILE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\udc80-\udcff]")
_CONTROL_PICTURES = 0x2400
_PRIVATE_PLANE = 0xF0000


class _Layout(NamedTuple):
    mark: str
    text: str
    endings: list[str]
    usual_ending: str
    originals: dict[int, str]
    """By the character that stands in for each."""


class ReadOnlyError(StudioError):
    """The skill's files are not the user's to edit. A copy is what to offer instead."""


class OutsideEdit:
    """One run of the user's own editor, which gets the real file."""

    def __init__(self, world: World, path: Path) -> None:
        self._world = world
        self._path = path
        self._before = self._read()

    def _read(self) -> bytes | None:
        """The file's bytes. One that we cannot read can still be edited, but with no undo."""
        try:
            return current_bytes(self._path)
        except StudioError:
            return None

    @property
    def has_changed(self) -> bool:
        return self._read() != self._before

    def record(self) -> Applied:
        """Journal what the editor saved, so that it can be undone."""
        after = self._read()
        if self._before is None or after is None or after == self._before:
            return Applied()
        notices = record_edit(self._world, self._path, self._before, after)
        return Applied(notices, overfull_trash(self._world))


def editable_path(catalog: Catalog, skill: Skill) -> Path:
    """The skill's own file. Raises `ReadOnlyError` if that is not the user's to edit."""
    reason = read_only_reason(catalog, skill)
    if reason or skill.path is None:
        raise ReadOnlyError(reason)
    return skill.path


def is_users_file(catalog: Catalog, path: Path, skill_id: str) -> bool:
    """Whether a file that bears on a skill is the user's to edit."""
    skill = skill_of_file(catalog, path, skill_id)
    if skill:
        return not read_only_reason(catalog, skill)
    others = [plugin.folder for plugin in catalog.survey.plugins if plugin.upstream]
    if managed := catalog.world.managed_dir or catalog.world.env_path(MANAGED_DIR_VARIABLE):
        others.append(managed)
    place = Path(real(path))
    return os.access(path, os.W_OK) and not any(place.is_relative_to(real(each)) for each in others)


def skill_of_file(catalog: Catalog, path: Path, skill_id: str) -> Skill | None:
    """The skill with that id, if the file is one of its own. It may be newer than the catalog."""
    if skill_id and skill_id not in catalog.by_id:
        catalog = Workspace(catalog).changed(None).catalog
    skill = catalog.by_id.get(skill_id)
    if skill is None or skill.path is None:
        return None
    return skill if path.is_relative_to(item_of(skill)) else None


def read_skill(catalog: Catalog, path: Path, root: Root) -> Skill:
    """The skill in a file that the catalog does not hold: a new one, or another project's."""
    found = Found(path.parent.name, path, real(path))
    return catalog.rules.scanner.read_skill(found, root, Reader())


def open_file(path: Path) -> bytes:
    """The bytes to keep while the file is being edited."""
    data = current_bytes(path, limits.SKILL_BYTES)
    if data is None:
        raise StudioError(f"{path} does not exist.")
    if b"\0" in data:
        raise StudioError(f"{path} is not UTF-8 text, so it cannot be edited here.")
    return data


def editable_text(opened: bytes) -> str:
    """The text, with no BOM, only `\\n` between lines, and stand-ins for fragile characters."""
    return _layout(opened).text


def resumed_text(opened: bytes, data: bytes) -> str:
    """The editor's text for which `edited_bytes` gave `data`."""
    layout = _layout(opened)
    text = data.decode("utf-8", "surrogateescape").removeprefix(layout.mark)
    stand_ins = {ord(char): code for code, char in layout.originals.items()}
    return _LINE_END.sub("\n", text).translate(stand_ins)


def is_utf8(data: bytes) -> bool:
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True


def edited_bytes(opened: bytes, text: str) -> bytes:
    """What to save or preview for the editor's text. A new line gets the file's usual ending."""
    layout = _layout(opened)
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    if len(set(layout.endings)) > 1:
        text = _with_mixed_endings(layout, text)
    else:
        text = text.replace("\n", layout.usual_ending)
    if layout.originals:
        text = text.translate(layout.originals)
    return (layout.mark + text).encode("utf-8", "surrogateescape")


@lru_cache(maxsize=4)
def _layout(opened: bytes) -> _Layout:
    whole = opened.decode("utf-8", "surrogateescape")
    text = whole.removeprefix(_BOM)
    mark = whole[: len(whole) - len(text)]
    endings = _LINE_END.findall(text)
    used = set(text)
    spare = (code for code in range(_PRIVATE_PLANE, sys.maxunicode + 1) if chr(code) not in used)
    originals = {}
    for char in sorted(filter(_FRAGILE.match, used)):
        picture = _CONTROL_PICTURES + ord(char)
        has_picture = char < " " and chr(picture) not in used
        stand_in = picture if has_picture else next(spare)
        originals[stand_in] = char
    stand_ins = {ord(char): code for code, char in originals.items()}
    text = _LINE_END.sub("\n", text).translate(stand_ins)
    [(usual_ending, _)] = Counter(endings or ["\n"]).most_common(1)
    return _Layout(mark, text, endings, usual_ending, originals)


def _with_mixed_endings(layout: _Layout, text: str) -> str:
    """The text with each line's own ending, which it keeps also when it is edited."""
    old = _LINE.findall(layout.text)
    new = _LINE.findall(text)
    known = [*layout.endings, layout.usual_ending]
    endings: list[str] = []
    at = 0
    for old_start, old_end, new_start, new_end in differences(old, new):
        count = new_end - new_start
        endings += known[at:old_start]
        available = known[old_start:old_end] + [layout.usual_ending] * count
        endings += available[:count]
        at = old_end
    endings += known[at:]
    return "".join(line.replace("\n", ending) for line, ending in zip(new, endings, strict=False))


def save_plan(
    world: World, path: Path, opened: bytes | None, data: bytes, *, overwrite: bool = False
) -> Plan:
    """The plan that writes `data`. Raises `ConflictError` if the file no longer holds `opened`.

    With `overwrite`, its diff shows what would go.
    """
    current = current_bytes(path)
    shown = world.pretty(path)
    if current not in (opened, data) and not overwrite:
        what = "was deleted" if current is None else "has changed on disk"
        raise ConflictError(f"{shown} {what} since it was opened.")
    if current == data:
        return Plan(f"Edit {shown}")
    return Plan(f"Edit {shown}", (Write(path, current, data, is_save=current == opened),))
