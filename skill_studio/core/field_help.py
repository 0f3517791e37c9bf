"""Completing a line of frontmatter."""

import re
from collections.abc import Collection
from typing import NamedTuple

from skill_studio.core.fields import FIELDS

_KEY = re.compile(r"[\w-]*")
_LAST_WORD = re.compile(r"[^\s,\[]*\Z")
_LIST_FIELDS = ("allowed-tools", "disallowed-tools")


class FieldHelp(NamedTuple):
    key: str = ""
    """The field that the line is, or is about to be."""
    typed: str = ""
    candidates: tuple[str, ...] = ()

    @property
    def help(self) -> str:
        return FIELDS[self.key].help if self.key in FIELDS else ""

    @property
    def completion(self) -> str:
        return self.candidates[0].removeprefix(self.typed) if self.candidates else ""


def field_help(line: str, column: int, present: Collection[str]) -> FieldHelp:
    """For the cursor at `column`. Only the end of a line completes, and no field in `present` is offered again."""
    key, colon, value = line.partition(":")
    is_at_end = column >= len(line)
    if not colon:
        is_key = is_at_end and _KEY.fullmatch(line)
        keys = [each for each in FIELDS if is_key and each.startswith(line) and each not in present]
        return (
            FieldHelp(keys[0], line, tuple(f"{each}: " for each in keys)) if keys else FieldHelp()
        )
    if key not in FIELDS or not is_at_end or not value.startswith(" "):
        return FieldHelp(key)
    word = _LAST_WORD.search(value[-100:])
    typed = word[0] if word and key in _LIST_FIELDS else value.lstrip()
    values = FIELDS[key].choices or FIELDS[key].examples
    return FieldHelp(
        key, typed, tuple(each for each in values if each.startswith(typed) and each not in value)
    )
