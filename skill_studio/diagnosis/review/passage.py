"""A file's text, ready to be searched. Every form of it keeps the same offsets."""

import re
import string
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

_PROSE_SUFFIXES = ("", ".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst")
# The continuations of the shell, PowerShell and cmd, and a pipe before or after the break.
_CONTINUED = re.compile(r"\\\n| [`^]\n|&&\n|\n(?=[ \t]{1,40}+\|[^|\n]{1,200}+$)", re.MULTILINE)
_OPEN_PIPE = re.compile(r"^([^|\n]++(?:\|[^|\n]++)*+\|)\n", re.MULTILINE)
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())


def sign(pattern: str) -> re.Pattern[str]:
    """A verbose pattern. Its words are ASCII, since Chinese puts no space around a command."""
    return re.compile(pattern, re.VERBOSE | re.MULTILINE | re.ASCII)


class Passage:
    """One file's text, with its lines and the forms in which it is searched."""

    def __init__(self, path: str, text: str) -> None:
        self.text = text.replace("\r\n", "\n")
        self.suffix = PurePosixPath(path).suffix.lower()
        self.is_prose = self.suffix in _PROSE_SUFFIXES and not text.startswith("#!")

    @cached_property
    def joined(self) -> str:
        """The text with each continued command on one line."""
        text = _CONTINUED.sub(_blanked, self.text)
        return _OPEN_PIPE.sub(_joined_pipe, text) if "|\n" in text else text

    @cached_property
    def lowered(self) -> str:
        """`joined` in lower case. Only ASCII is lowered, as other letters may change length."""
        return self.joined.encode().translate(_LOWER).decode()

    @cached_property
    def _breaks(self) -> list[int]:
        return _breaks_in(self.text)

    @cached_property
    def _joined_breaks(self) -> list[int]:
        return _breaks_in(self.joined)

    def line_at(self, offset: int) -> int:
        return bisect_left(self._breaks, offset)

    def offset_of(self, line: int | None) -> int:
        return self._breaks[min(line or 1, len(self._breaks) - 1) - 1] + 1

    def line_start(self, offset: int) -> int:
        """Where the joined line of an offset starts."""
        breaks = self._joined_breaks
        return breaks[bisect_left(breaks, max(offset, 0)) - 1] + 1

    def line_end(self, offset: int, further: int = 0) -> int:
        """Where the joined line of an offset ends, or the line that many further on."""
        breaks = self._joined_breaks
        return breaks[min(bisect_left(breaks, offset) + further, len(breaks) - 1)]

    def find(self, pattern: re.Pattern[str]) -> "Signs":
        return Signs(self.lowered, pattern)

    def find_as_written(self, pattern: re.Pattern[str]) -> "Signs":
        return Signs(self.joined, pattern)


class Signs:
    """One pattern's matches, found in one pass and only when first asked for.

    A rule such as "a download, then a pipe" joins two of these by position. One pattern for both
    would read the rest of the line again at every download.
    """

    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        self._text = text
        self._pattern = pattern

    @cached_property
    def _matches(self) -> list[re.Match[str]]:
        return list(self._pattern.finditer(self._text))

    @cached_property
    def _starts(self) -> list[int]:
        return [match.start() for match in self._matches]

    def __iter__(self) -> Iterator[re.Match[str]]:
        return iter(self._matches)

    def first(self, start: int, end: int) -> re.Match[str] | None:
        """The first match that starts between the two offsets."""
        at = bisect_left(self._starts, start)
        if at < len(self._starts) and self._starts[at] <= end:
            return self._matches[at]
        return None

    def last(self, start: int, end: int) -> re.Match[str] | None:
        at = bisect_right(self._starts, end) - 1
        if at >= 0 and self._starts[at] >= start:
            return self._matches[at]
        return None


def _breaks_in(text: str) -> list[int]:
    return [-1, *(found.start() for found in re.finditer("\n", text)), len(text)]


def _blanked(found: re.Match[str]) -> str:
    return "&& " if found[0] == "&&\n" else " " * len(found[0])


def _joined_pipe(found: re.Match[str]) -> str:
    is_table_row = found[1].lstrip().startswith("|")
    return found[0] if is_table_row else f"{found[1]} "
