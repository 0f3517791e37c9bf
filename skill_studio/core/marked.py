"""Text that remembers which parts of it were put there by substitution."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Mark(StrEnum):
    VALUE = "value"
    UNFILLED = "unfilled"
    VARIABLE = "variable"
    SHELL = "shell"
    ADDED = "added"


class Span(NamedTuple):
    start: int
    end: int
    mark: Mark
    source: str
    """What stood here in the file, such as `$method`."""


class Replacement(NamedTuple):
    start: int
    end: int
    text: str
    mark: Mark | None = None


class MarkedText(NamedTuple):
    text: str
    spans: tuple[Span, ...] = ()

    def replaced(self, replacements: Iterable[Replacement]) -> "MarkedText":
        """Apply replacements, in order and not overlapping. Earlier spans move with their text."""
        parts: list[str] = []
        added: list[Span] = []
        old_ends: list[int] = []
        shifts = [0]
        taken = 0
        for start, end, text, mark in replacements:
            parts += self.text[taken:start], text
            if mark:
                new_start = start + shifts[-1]
                added.append(Span(new_start, new_start + len(text), mark, self.text[start:end]))
            old_ends.append(end)
            shifts.append(shifts[-1] + len(text) - (end - start))
            taken = end
        if not parts:
            return self
        text = "".join(parts) + self.text[taken:]

        def moved(span: Span) -> Span:
            start = span.start + shifts[bisect_right(old_ends, span.start)]
            end = span.end + shifts[bisect_left(old_ends, span.end + 1)]
            return Span(min(start, end, len(text)), min(end, len(text)), span.mark, span.source)

        return MarkedText(text, tuple(sorted([*map(moved, self.spans), *added])))

    def marking(self, ranges: Iterable[tuple[int, int, Mark]]) -> "MarkedText":
        spans = (Span(start, end, mark, self.text[start:end]) for start, end, mark in ranges)
        return MarkedText(self.text, tuple(sorted([*self.spans, *spans])))

    def with_prefix(self, text: str) -> "MarkedText":
        return self.replaced([Replacement(0, 0, text, Mark.ADDED)])

    def with_suffix(self, text: str, mark: Mark, source: str = "") -> "MarkedText":
        span = Span(len(self.text), len(self.text) + len(text), mark, source)
        return MarkedText(self.text + text, (*self.spans, span))
