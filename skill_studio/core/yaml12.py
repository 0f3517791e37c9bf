"""YAML 1.2 with positions and limits."""

import re
import sys
from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from skill_studio.core.scalars import resolve

_FLAT_LINE = re.compile(r"""([a-z][\w-]{0,99}): (?:"([^"\\]*)"|'([^']*)'|(\w.*[^ :]))""")
_MOST_FLAT_LINES = 100


class Place(NamedTuple):
    """Where a top-level key and its value stand. Lines count from 1 and columns from 0."""

    line: int
    column: int
    value_line: int
    value_column: int
    end_line: int
    end_column: int
    style: str
    """Empty for a plain scalar or a collection, else the quote or block sign."""


class YamlFault(Enum):
    """The faults that callers tell apart."""

    COLON_IN_VALUE = auto()
    UNCLOSED_QUOTE = auto()
    UNDEFINED_ALIAS = auto()
    LIMIT = auto()
    OTHER = auto()


class YamlError(Exception):
    def __init__(
        self, problem: str, line: int, column: int = 0, kind: YamlFault = YamlFault.OTHER
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.line = line
        self.column = column
        self.kind = kind

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.problem, self.line, self.column, self.kind)

    @property
    def is_limit(self) -> bool:
        return self.kind is YamlFault.LIMIT

    def detached(self) -> "YamlError":
        """A copy without the traceback, which would keep the whole file alive in the catalog."""
        return YamlError(self.problem, self.line, self.column, self.kind)


class Parsed(NamedTuple):
    value: object = None
    places: Mapping[str, Place] = {}
    repeated_keys: tuple[str, ...] = ()


def parse(text: str, first_line: int = 1, *, checks_indent: bool = True) -> Parsed:
    """Parse one document, or raise `YamlError`. The last of a repeated key wins.

    Without `checks_indent`, a quoted or bracketed value may go on at the margin, as older
    parsers allow.
    """
    if parsed := _flat(text, first_line):
        return parsed
    # Importing PyYAML takes as long as reading two hundred skills.
    from skill_studio.core.yaml_events import from_events

    return from_events(text, first_line, checks_indent)


def _flat(text: str, first_line: int) -> Parsed | None:
    """A quicker way for the nine files in ten that hold only `key: value` lines, unescaped."""
    values: dict[str, object] = {}
    places = {}
    *lines, rest = text.replace("\r\n", "\n").split("\n", _MOST_FLAT_LINES)
    if rest or not lines:
        return None
    for number, line in enumerate(lines, first_line):
        pair = _FLAT_LINE.fullmatch(line)
        if pair is None or not line.isprintable():
            return None
        key, double, single, plain = pair.groups()
        if key in values or (plain and (": " in plain or " #" in plain)):
            return None
        key = sys.intern(key)
        start = len(key) + len(": ")
        if plain:
            values[key] = resolve(plain)
            style = ""
        else:
            values[key] = double or single or ""
            style = line[start]
        places[key] = _flat_place(number, start, len(line), style)
    return Parsed(values, places)


@lru_cache(maxsize=4_096)
def _flat_place(line: int, start: int, end: int, style: str) -> Place:
    """A shared `Place`: a catalog keeps one for every field of every skill, and most are alike."""
    return Place(line, 0, line, start, line, end, style)
