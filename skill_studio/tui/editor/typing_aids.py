"""What the editor types for you: the start of the next line, and the rest of a path."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from skill_studio.changes.edits.paths import in_link
from skill_studio.core.field_help import FieldHelp
from skill_studio.tui.paint import highlight

_YAML = (highlight.FRONTMATTER, "yaml", "yml")
_STEP = "  "
_ITEM = re.compile(r"([ \t]*)(?:([-*+])|([0-9]{1,9})([.)]))( +)(\[[ xX]\] )?")
_YAML_ITEM = re.compile(r" *- +")
_YAML_KEY = re.compile(r"[\w.-]+:(?: |\Z)")
_OPENS_BLOCK = re.compile(r"[\w.\"'-]+:(?: +[|>][+-]?)? *\Z")
_LONGEST_PATH = 300
_LINK_SO_FAR = re.compile(r"\]\((?:\./)?([^\s()<>]*)\Z")
_MENTION_SO_FAR = re.compile(r"(?:SKILL_DIR\}/|`(?=[^\s`/]+/))([^\s`\"']*)\Z")


class NewLine(NamedTuple):
    opening: str = ""
    ends_list: bool = False
    """The line holds nothing but its indent and marker, which go."""


def new_line(line: str, column: int, language: str) -> NewLine:
    """What Enter does at this column."""
    before = line[:column]
    indent = before.removesuffix(before.lstrip(" \t"))
    is_at_end = column >= len(line)
    if before and before == indent and is_at_end:
        return NewLine(ends_list=True)
    item = None
    if language in _YAML:
        item = _YAML_ITEM.match(before)
    elif language == highlight.PROSE:
        item = _ITEM.match(before)
    if item and item.end() == len(line):
        return NewLine(ends_list=True)
    if language in _YAML:
        return NewLine(_yaml_opening(before, item[0] if item else indent))
    return NewLine(_next_marker(item) if item else indent)


def _yaml_opening(before: str, lead: str) -> str:
    rest = before.removeprefix(lead)
    under_key = " " * len(lead)
    if _OPENS_BLOCK.match(rest):
        return under_key + _STEP
    return under_key if _YAML_KEY.match(rest) else lead


def _next_marker(item: re.Match[str]) -> str:
    indent, bullet, number, stop, gap, box = item.groups()
    marker = bullet or f"{int(number) + 1}{stop}"
    return indent + marker + gap + ("[ ] " if box else "")


def path_help(line: str, column: int, own_name: str, names: Sequence[str]) -> FieldHelp:
    """`names` are the skill's files, and `own_name` is the one being edited."""
    if line[column : column + 1] not in ("", ")", "`", " "):
        return FieldHelp()
    before = line[max(column - _LONGEST_PATH, 0) : column]
    others = [name for name in names if name != own_name]
    if typed := _LINK_SO_FAR.search(before):
        here = posixpath.dirname(f"/{own_name}")
        others = [in_link(posixpath.relpath(f"/{name}", here)) for name in others]
    else:
        typed = _MENTION_SO_FAR.search(before)
    if typed is None or typed[1] in others:
        return FieldHelp()
    return FieldHelp("", typed[1], tuple(name for name in others if name.startswith(typed[1])))
