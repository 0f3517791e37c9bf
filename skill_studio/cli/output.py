"""Printing. All text passes through here, so none of it can steer the terminal or forge a line."""

import io
import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from skill_studio.core.errors import StudioError, sentence
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import UNSAFE, cells, cut_to_cells, one_line, spelt_out, visible

_CODES = {
    "bold": 1,
    "dim": 2,
    "red": 31,
    "green": 32,
    "yellow": 33,
    "magenta": 35,
    "cyan": 36,
}
_STATE_STYLES = {
    State.ACTIVE: "green",
    State.NAME_ONLY: "yellow",
    State.STANDBY: "cyan",
    State.UNDISCOVERED: "cyan",
    State.USER_ONLY: "magenta",
    State.NOT_LOADED: "red",
}
_WIDEST_COLUMN = 44
_NARROWEST_LAST_COLUMN = 20


class Styled(NamedTuple):
    text: str
    style: str = ""
    """Words from `_CODES`, such as "bold red"."""


Part = str | Styled


def state_label(state: State) -> Styled:
    return Styled(f"{state.glyph} {state}", _STATE_STYLES.get(state, "dim"))


def skill_label(skill: Skill) -> Styled:
    if skill.is_connected_server:
        return Styled("▣ connected", "green")
    return state_label(skill.state)


class Output:
    def __init__(self, env: Mapping[str, str]) -> None:
        # Python has no stream for a descriptor that the shell closed.
        sys.stdout = sys.stdout or io.StringIO()
        sys.stderr = sys.stderr or io.StringIO()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        self.is_terminal = sys.stdout.isatty()
        self._has_colour = (
            self.is_terminal and not env.get("NO_COLOR") and env.get("TERM") != "dumb"
        )

    def line(self, *parts: Part) -> None:
        """Exactly one line: a line break or a tab in a part is spelt out."""
        self._write(parts, spelt_out, "\n")

    def file_line(self, *parts: Part) -> None:
        """One line of a file, which keeps its tabs."""
        self._write(parts, lambda text: visible(text.replace("\n", "␊")), "\n")

    def text(self, *parts: Part, end: str = "\n") -> None:
        """A whole text, which keeps its line breaks and tabs."""
        self._write(parts, visible, end)

    def heading(self, text: str) -> None:
        self.line(Styled(text, "bold"))

    def table(self, rows: Sequence[Sequence[Part]], indent: str = "", *, cut: bool = True) -> None:
        """Aligned columns, one line a row. On a terminal the last column is cut to fit."""
        import shutil

        table = [[*map(_name_cell, row[:-1]), _cell(row[-1])] for row in rows]
        widths = [_width(column) for column in zip(*table, strict=True)][:-1]
        screen = shutil.get_terminal_size().columns
        for *first, last in table:
            padded = list(map(_padded, first, widths))
            if cut and self.is_terminal:
                taken = len(indent) + sum(cells(cell.text) for cell in padded)
                room = max(screen - taken, _NARROWEST_LAST_COLUMN)
                last = Styled(cut_to_cells(last.text, room), last.style)
            if padded and not last.text:
                padded[-1] = Styled(padded[-1].text.rstrip(), padded[-1].style)
            self.line(indent, *padded, last)

    def json(self, value: object) -> None:
        indent = 2 if self.is_terminal else None
        text = json.dumps(value, ensure_ascii=False, indent=indent, default=str)
        if not text.isascii() or "\x7f" in text:
            text = UNSAFE.sub(_escaped, text)
        sys.stdout.write(text + "\n")

    def message(self, text: str) -> None:
        sys.stderr.write(spelt_out(text) + "\n")

    def error(self, error: StudioError | OSError) -> None:
        lines = error.args if isinstance(error, StudioError) else ()
        first, *rest = lines or (sentence(error),)
        for line in (f"skill-studio: {first}", *rest):
            self.message(line)

    def _write(self, parts: Sequence[Part], safe: Callable[[str], str], end: str) -> None:
        painted = [self._painted(safe(text), style) for text, style in map(_styled, parts)]
        sys.stdout.write("".join(painted) + end)

    def _painted(self, text: str, style: str) -> str:
        if not (style and text and self._has_colour):
            return text
        codes = ";".join(str(_CODES[word]) for word in style.split())
        return f"\x1b[{codes}m{text}\x1b[0m"


def prompt(question: str) -> None:
    sys.stdout.flush()
    sys.stderr.write(spelt_out(question) + " ")
    sys.stderr.flush()


def _styled(part: Part) -> Styled:
    return Styled(part) if isinstance(part, str) else part


def _name_cell(part: Part) -> Styled:
    text, style = _styled(part)
    return Styled(one_line(spelt_out(text)), style)


def _cell(part: Part) -> Styled:
    """The last column is prose, whose line breaks are only spaces."""
    text, style = _styled(part)
    return Styled(one_line(text), style)


def _width(column: Sequence[Styled]) -> int:
    return min(max(cells(cell.text) for cell in column), _WIDEST_COLUMN)


def _padded(cell: Styled, width: int) -> Styled:
    padding = " " * max(width - cells(cell.text), 0)
    return Styled(f"{cell.text}{padding}  ", cell.style)


def _escaped(char: re.Match[str]) -> str:
    return json.dumps(char[0]).strip('"')
