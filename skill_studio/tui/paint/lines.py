"""A line of text with styles. It holds outside text as it came; `Ink` makes that safe."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from skill_studio.core.text import shortened, visible

Run = str | tuple[str, str]
"""Text, or text and a style: role names, then optionally `@` and a link that a click follows."""
Stretch = tuple[int, int, str]


class Line(NamedTuple):
    text: str = ""
    stretches: Sequence[Stretch] | Callable[[], Sequence[Stretch]] = ()
    """A function, when finding them can wait until the line is on screen."""
    hang: int = 0
    """How far the rows after the first are indented when it wraps."""
    gutter: tuple[str, str] = ("", "")
    """Text and style in front of it."""
    wraps: bool = True


BLANK = Line()
MOST_CHARACTERS_A_CELL = 4
"""A letter and its accents. No more of a long text than this needs measuring."""


def shown(text: str) -> str:
    if text.isprintable():
        return text
    return visible(text).replace("\t", "    ").replace("\n", " ")


def _text_and_style(run: Run) -> tuple[str, str]:
    return (run, "") if isinstance(run, str) else run


def width_of(*runs: Run) -> int:
    return sum(cell_len(shown(text)) for text, _ in map(_text_and_style, runs))


def line(*runs: Run, hang: int = 0, gutter: tuple[str, str] = ("", ""), wraps: bool = True) -> Line:
    text = ""
    stretches = []
    for part, style in map(_text_and_style, runs):
        if style:
            stretches.append((len(text), len(text) + len(part), style))
        text += part
    return Line(text, stretches, hang, gutter, wraps)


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
    text, style = _text_and_style(last)
    room = width - width_of(*start, *right)
    fit = fitted_name if is_name else fitted
    return line(*start, (fit(text, room), style), *right, wraps=False)


def heading(title: str, width: int, note: str = "") -> Line:
    runs: list[Run] = [(title, "title")]
    if note:
        runs.append((f"  {note}", "muted"))
    room = width - width_of(*runs, " ")
    if room < 0:
        return spread(runs, [" "], width)
    return line(*runs, " ", ("─" * room, "faint"), wraps=False)


def joined(runs: Sequence[Run], separator: Run = (" · ", "faint")) -> list[Run]:
    parts: list[Run] = []
    for run in runs:
        parts += [separator, run]
    return parts[1:]


def bar(share: float, width: int) -> str:
    """A bar in half cells, never empty for a share above zero."""
    halves = round(min(share, 1) * width * 2)
    fewest = 1 if share > 0 else 0
    halves = max(halves, fewest)
    return "━" * (halves // 2) + "╸" * (halves % 2)
