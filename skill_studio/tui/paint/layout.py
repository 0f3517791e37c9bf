"""Fitting text to the screen's cells, and where a long line breaks."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from rich.cells import cell_len, get_character_cell_size, set_cell_size

from skill_studio.core.text import shortened, visible
from skill_studio.present.lines import Line, Run, line, text_of, with_text

MOST_CHARACTERS_A_CELL = 4
"""How many characters a cell may hold, with accents. It bounds how much text is measured."""
_NEVER_STARTS_A_ROW = frozenset("，。、；：！？）」』》")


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
    """Like `fitted`, but it keeps the end, which is where long names differ.

    A plugin's name gives way before that of its skill.
    """
    name = shown(name)
    prefix, colon, own = name.partition(":")
    room = width - cell_len(colon + own)
    if colon and 0 < room < cell_len(prefix):
        name = fitted(prefix, room) + colon + own
    return fitted(shortened(name, width), width)


def spread(left: Sequence[Run], right: Sequence[Run], width: int, *, is_name: bool = False) -> Line:
    """A line with `right` at the right edge. The last run of `left` gives way to it."""
    *start, last = left
    room = width - width_of(*start, *right)
    fit = fitted_name if is_name else fitted
    return line(*start, with_text(last, fit(text_of(last), room)), *right, wraps=False)


def fitted_line(runs: Sequence[Run], width: int) -> Line:
    """A line of as many runs as fit, of which the last may be cut short."""
    count = 1
    while count < len(runs) and width_of(*runs[:count]) < width - 1:
        count += 1
    return spread(runs[:count], [], width)


def ruled(given: Line, width: int) -> Line:
    """A heading with its rule drawn up to `width`, or cut to fit. Any other line is as it was."""
    if not given.is_heading:
        return given
    room = width - width_of(given.text, " ")
    if room < 0:
        return Line(fitted(given.text, width - 1), given.stretches, wraps=False)
    text = f"{given.text} {'─' * room}"
    return Line(text, [*given.marks(), (len(given.text) + 1, len(text), "faint")], wraps=False)


def wrapped(text: str, width: int) -> list[str]:
    edges = (*row_starts(text, width, 0), len(text))
    return [text[start:end] for start, end in pairwise(edges)]


def clipped(text: str, width: int, most: int) -> list[str]:
    """The text wrapped to at most `most` rows. If there is more, the last ends in an ellipsis."""
    rows = wrapped(shown(text[: (most + 1) * width * MOST_CHARACTERS_A_CELL]), width)
    if len(rows) <= most:
        return rows
    return [*rows[: most - 1], fitted("".join(rows[most - 1 :]), width)]


@lru_cache(maxsize=20_000)
def row_starts(text: str, width: int, hang: int) -> tuple[int, ...]:
    """Where each row starts: after a space, or on either side of a wide character."""
    starts = [0]
    room = max(width, 2)
    is_ascii = text.isascii()
    while True:
        start = starts[-1]
        end = start + room if is_ascii else _end_within(text, start, room)
        if end >= len(text):
            return tuple(starts)
        after = _break_before(text, start, end, is_ascii)
        if after >= len(text):
            return tuple(starts)
        starts.append(after)
        room = max(width - hang, 2)


def _end_within(text: str, at: int, room: int) -> int:
    while at < len(text):
        room -= get_character_cell_size(text[at])
        if room < 0:
            break
        at += 1
    return at


def _break_before(text: str, start: int, end: int, is_ascii: bool) -> int:
    space = text.rfind(" ", start + 1, end + 1)
    if not is_ascii:
        for at in range(end, max(space + 1, start), -1):
            cells = get_character_cell_size(text[at]) + get_character_cell_size(text[at - 1])
            is_beside_wide = cells > 2
            if is_beside_wide and text[at] not in _NEVER_STARTS_A_ROW:
                return at
    if space <= start:
        return end
    room = end - start
    is_half_full = space - start > room // 2
    word_fits_next_row = " " in text[end : space + room] or len(text) - space <= room
    if is_half_full or word_fits_next_row:
        return space + 1
    # A word too long for any row, such as a path, is cut where it stands.
    return end
