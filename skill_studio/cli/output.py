"""Printing. All text passes through here, so none of it can steer the terminal or forge a line."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from skill_studio.core.errors import StudioError, sentence
from skill_studio.core.text import UNSAFE, cells, cut_to_cells, one_line, spelt_out, visible
from skill_studio.present.lines import BLANK, Line, Run, heading, text_of, with_text

_CODES = {
    "bold": 1,
    "title": 1,
    "key": 1,
    "muted": 2,
    "faint": 2,
    "bad": 31,
    "ok": 32,
    "warn": 33,
    "secondary": 35,
    "accent": 36,
    "primary": 36,
}
"""The terminal's code for each role. Roles that are not here, such as tints, print plain."""
_WIDEST_COLUMN = 44
_NARROWEST_LAST_COLUMN = 20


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

    def lines(self, lines: Iterable[Line]) -> None:
        """Print what `present/` has worded, one row a line. The terminal does the wrapping."""
        for each in lines:
            self.line(each.gutter, *_runs(each))

    def line(self, *runs: Run) -> None:
        """Print exactly one line: a line break or a tab in a run is spelt out."""
        sys.stdout.write(_inert(self._joined(runs, spelt_out)) + "\n")

    def runner_commands(self, commands: Iterable[str]) -> None:
        """Print lines that are meant for GitHub's runner, in which outside text is escaped."""
        for command in commands:
            self._write([command], spelt_out, "\n")

    def file_line(self, *runs: Run) -> None:
        """Print one line of a file, which keeps its tabs."""
        self._write(runs, lambda text: visible(text.replace("\n", "␊")), "\n")

    def text(self, *runs: Run, end: str = "\n") -> None:
        """Print a whole text, which keeps its line breaks and tabs."""
        self._write(runs, visible, end)

    def heading(self, title: str, note: str = "") -> None:
        self.lines([heading(title, note)])

    def section(self, title: str, note: str = "") -> None:
        """Print an empty line and a heading."""
        self.lines([BLANK, heading(title, note)])

    def table(self, rows: Sequence[Sequence[Run]], indent: str = "", *, cut: bool = True) -> None:
        """Print aligned columns, one line a row. On a terminal the last column is cut to fit."""
        import shutil

        table = [[*map(_name_cell, row[:-1]), row[-1]] for row in rows]
        widths = [_width(column) for column in list(zip(*table, strict=True))[:-1]]
        screen = shutil.get_terminal_size().columns
        for *first, last in table:
            padded = list(map(_padded, first, widths))
            # The last column is prose, whose line breaks are only spaces.
            prose = one_line(text_of(last))
            if cut and self.is_terminal:
                taken = len(indent) + sum(cells(text_of(cell)) for cell in padded)
                prose = cut_to_cells(prose, max(screen - taken, _NARROWEST_LAST_COLUMN))
            if padded and not prose:
                padded[-1] = with_text(padded[-1], text_of(padded[-1]).rstrip())
            self.line(indent, *padded, with_text(last, prose))

    def json(self, value: object) -> None:
        indent = 2 if self.is_terminal else None
        text = json.dumps(value, ensure_ascii=False, indent=indent, default=str)
        if not text.isascii() or "\x7f" in text:
            text = UNSAFE.sub(_escaped, text)
        print(text.replace("##[", "##\\u005b"))

    def message(self, text: str) -> None:
        sys.stderr.write(_inert(spelt_out(text)) + "\n")

    def warning(self, text: str) -> None:
        self.message(f"warning: {text}")

    @property
    def is_interactive(self) -> bool:
        """Whether someone at a terminal can see a question and answer it."""
        return self.is_terminal and sys.stdin is not None and sys.stdin.isatty()

    def error(self, error: StudioError | OSError) -> None:
        lines = error.args if isinstance(error, StudioError) else ()
        first, *rest = lines or (sentence(error),)
        for line in (f"skill-studio: {first}", *rest):
            self.message(line)

    def _write(self, runs: Sequence[Run], safe: Callable[[str], str], end: str) -> None:
        sys.stdout.write(self._joined(runs, safe) + end)

    def _joined(self, runs: Sequence[Run], safe: Callable[[str], str]) -> str:
        return "".join([self._painted(run, safe) for run in runs])

    def _painted(self, run: Run, safe: Callable[[str], str]) -> str:
        text = safe(text_of(run))
        if isinstance(run, str) or not (text and self._has_colour):
            return text
        codes = ";".join(str(_CODES[role]) for role in run[1].split() if role in _CODES)
        return f"\x1b[{codes}m{text}\x1b[0m" if codes else text


def _inert(line: str) -> str:
    """The line, with no command for GitHub's runner: `::name::` at its start, or `##[` anywhere."""
    # A fence such as `:::note`, or a batch file's `:: comment`, is none, and stays as it is.
    if "::" in line and re.match(r"\s*::[^\s:].*::", line):
        line = line.replace("::", ": :", 1)
    return line.replace("##[", "## [")


def ask(question: str) -> str:
    sys.stdout.flush()
    sys.stderr.write(spelt_out(question) + " ")
    sys.stderr.flush()
    return sys.stdin.readline().strip()


def agrees(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")


def _runs(line: Line) -> Iterator[Run]:
    """The line's text, cut wherever its style changes."""
    styled = [(start, end, mark) for start, end, mark in line.marks() if isinstance(mark, str)]
    edges = {0, len(line.text)}
    for start, end, _ in styled:
        edges.update((start, end))
    for start, end in pairwise(sorted(edges)):
        covering = [style for first, last, style in styled if first <= start and end <= last]
        yield line.text[start:end], " ".join(covering)


def _name_cell(run: Run) -> Run:
    return with_text(run, one_line(spelt_out(text_of(run))))


def _width(column: Sequence[Run]) -> int:
    return min(max(cells(text_of(cell)) for cell in column), _WIDEST_COLUMN)


def _padded(cell: Run, width: int) -> Run:
    padding = " " * max(width - cells(text_of(cell)), 0)
    return with_text(cell, f"{text_of(cell)}{padding}  ")


def _escaped(char: re.Match[str]) -> str:
    return json.dumps(char[0]).strip('"')
