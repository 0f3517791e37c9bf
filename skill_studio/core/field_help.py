"""Completing a line of frontmatter."""

import re
from collections.abc import Collection
from typing import NamedTuple

from skill_studio.core.fields import FIELDS

_LAST_WORD = re.compile(r"[^\s,\[]*\Z")
_LONGEST_WORD = 100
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
        if not self.candidates:
            return ""
        return self.candidates[0].removeprefix(self.typed)


def field_help(line: str, column: int, present: Collection[str]) -> FieldHelp:
    """The help for the cursor at `column`.

    Only the end of a line completes, and no field in `present` is offered again.
    """
    key, colon, value = line.partition(":")
    is_at_end = column >= len(line)
    if not colon:
        return _key_help(line, present) if is_at_end else FieldHelp()
    if key not in FIELDS or not is_at_end or not value.startswith(" "):
        return FieldHelp(key)
    return _value_help(key, value)


def _key_help(typed: str, present: Collection[str]) -> FieldHelp:
    keys = [key for key in FIELDS if key.startswith(typed) and key not in present]
    if not keys:
        return FieldHelp()
    return FieldHelp(keys[0], typed, tuple(f"{key}: " for key in keys))


def _value_help(key: str, value: str) -> FieldHelp:
    word = _LAST_WORD.search(value[-_LONGEST_WORD:])
    typed = word[0] if word and key in _LIST_FIELDS else value.lstrip()
    known = FIELDS[key].choices or FIELDS[key].examples
    candidates = tuple(each for each in known if each.startswith(typed) and each not in value)
    return FieldHelp(key, typed, candidates)
