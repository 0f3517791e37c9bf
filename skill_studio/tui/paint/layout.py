"""Fitting text to the screen's cells."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from skill_studio.core.text import shortened, visible
from skill_studio.present.lines import Line, Run, line, text_of, with_text

MOST_CHARACTERS_A_CELL = 4
"""A letter and its accents. No more of a long text than this needs measuring."""


def shown(text: str) -> str:
    """The text as the screen has it: one row, with control characters spelt out."""
    if text.isprintable():
        return text
    return visible(text).replace("\t", "    ").replace("\n", " ")


def width_of(*runs: Run) -> int:
    return sum(cell_len(shown(text_of(run))) for run in runs)


def fitted(text: str, width: int) -> str:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    if width < 1:
        return ""
    text = shown(text[: MOST_CHARACTERS_A_CELL * (width + 2)])
    if cell_len(text) <= width:
        return set_cell_size(text, width)
    return set_cell_size(text, width - 1) + "…"


def fitted_name(name: str, width: int) -> str:
    """Like `fitted`, but it keeps the end, which is where long names differ."""
    return fitted(shortened(shown(name), width), width)


def spread(left: Sequence[Run], right: Sequence[Run], width: int, *, is_name: bool = False) -> Line:
    """`right` keeps to the right edge, and the last run of `left` gives way to it."""
    *start, last = left
    room = width - width_of(*start, *right)
    fit = fitted_name if is_name else fitted
    return line(*start, with_text(last, fit(text_of(last), room)), *right, wraps=False)


def ruled(given: Line, width: int) -> Line:
    """A heading with its rule drawn up to `width`, or cut to fit. Any other line is as it was."""
    if not given.is_heading:
        return given
    room = width - width_of(given.text, " ")
    if room < 0:
        return Line(fitted(given.text, width - 1), given.stretches, wraps=False)
    text = f"{given.text} {'─' * room}"
    return Line(text, [*given.marks(), (len(given.text) + 1, len(text), "faint")], wraps=False)
