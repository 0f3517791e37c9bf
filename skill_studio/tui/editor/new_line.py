"""How the editor starts the next line: with the indent, or the next marker of a list."""

import re
from typing import NamedTuple

from skill_studio.tui.paint import highlight

_YAML = (highlight.FRONTMATTER, "yaml", "yml")
_STEP = "  "
_ITEM = re.compile(r"([ \t]*)(?:([-*+])|([0-9]{1,9})([.)]))( +)(\[[ xX]\] )?")
_YAML_ITEM = re.compile(r" *- +")
_YAML_KEY = re.compile(r"[\w.-]+:(?: |\Z)")
_OPENS_BLOCK = re.compile(r"[\w.\"'-]+:(?: +[|>][+-]?)? *\Z")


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
