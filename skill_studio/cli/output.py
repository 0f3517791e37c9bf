"""Printing. All text passes through here, so none of it can steer the terminal."""

import io
import json
import re
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skill_studio.core.skill import Skill, State
from skill_studio.core.text import cells, cut_to_cells, one_line, visible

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
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDEST_COLUMN = 44


class Styled(NamedTuple):
    text: str
    style: str = ""
    """Words from `_CODES`, such as "bold red"."""


Part = str | Styled


def state_label(state: State) -> Styled:
    return Styled(f"{state.glyph} {state}", _STATE_STYLES.get(state, "dim"))


def skill_label(skill: Skill) -> Styled:
    return Styled("▣ connected", "green") if skill.is_connected_server else state_label(skill.state)


class Output:
    def __init__(self, env: Mapping[str, str]) -> None:
        # Python has no stream for a descriptor that the shell closed.
        sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        self.is_terminal = sys.stdout.isatty()
        self._has_colour = (
            self.is_terminal and not env.get("NO_COLOR") and env.get("TERM") != "dumb"
        )

    def line(self, *parts: Part, end: str = "\n") -> None:
        sys.stdout.write("".join(map(self._painted, parts)) + end)

    def heading(self, text: str) -> None:
        self.line(Styled(text, "bold"))

    def table(self, rows: Sequence[Sequence[Part]], indent: str = "", *, cut: bool = True) -> None:
        """Aligned columns, one line a row. On a terminal the last column is cut to fit."""
        import shutil

        table = [
            [Styled(one_line(text), style) for text, style in map(_styled, row)] for row in rows
        ]
        columns = list(zip(*table, strict=True))[:-1]
        widths = [
            min(max(cells(cell.text) for cell in column), _WIDEST_COLUMN) for column in columns
        ]
        screen = shutil.get_terminal_size().columns
        for *first, last in table:
            padded = [
                Styled(text + " " * max(width - cells(text), 0) + "  ", style)
                for (text, style), width in zip(first, widths, strict=True)
            ]
            room = max(screen - len(indent) - sum(cells(cell.text) for cell in padded), 20)
            if not last.text and padded:
                padded[-1] = Styled(padded[-1].text.rstrip(), padded[-1].style)
            self.line(
                indent,
                *padded,
                Styled(cut_to_cells(last.text, room), last.style)
                if cut and self.is_terminal
                else last,
            )

    def json(self, value: object) -> None:
        text = json.dumps(
            value, ensure_ascii=False, indent=2 if self.is_terminal else None, default=str
        )
        sys.stdout.write(
            (text if text.isascii() and "\x7f" not in text else _RAW_IN_JSON.sub(_escaped, text))
            + "\n"
        )

    def message(self, text: str) -> None:
        sys.stderr.write(visible(text) + "\n")

    def _painted(self, part: Part) -> str:
        text, style = _styled(part)
        if not (style and text and self._has_colour):
            return visible(text)
        return (
            f"\x1b[{';'.join(str(_CODES[word]) for word in style.split())}m{visible(text)}\x1b[0m"
        )


def _styled(part: Part) -> Styled:
    return Styled(part) if isinstance(part, str) else part


def _escaped(char: re.Match[str]) -> str:
    return f"\\u{ord(char[0]):04x}"
