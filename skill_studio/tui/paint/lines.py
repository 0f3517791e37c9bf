"""A line of text with styles. It holds outside text as it came; `Ink` makes it safe when it is painted."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from skill_studio.core.text import visible

Run = str | tuple[str, str]
"""Text, or text and a style. A style is role names, then optionally `@` and a link that a click follows."""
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


def shown(text: str) -> str:
    return text if text.isprintable() else visible(text).replace("\t", "    ").replace("\n", " ")


def width_of(*runs: Run) -> int:
    return sum(cell_len(shown(run if isinstance(run, str) else run[0])) for run in runs)


def line(*runs: Run, hang: int = 0, gutter: tuple[str, str] = ("", ""), wraps: bool = True) -> Line:
    text, stretches = "", []
    for run in runs:
        part, style = (run, "") if isinstance(run, str) else run
        if style:
            stretches.append((len(text), len(text) + len(part), style))
        text += part
    return Line(text, stretches, hang, gutter, wraps)


def fitted(text: str, width: int) -> str:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    text = shown(text[: 4 * width + 8])
    if width < 1:
        return ""
    return (
        set_cell_size(text, width)
        if cell_len(text) <= width
        else set_cell_size(text, width - 1) + "…"
    )


def spread(left: Sequence[Run], right: Sequence[Run], width: int) -> Line:
    """`right` keeps to the right edge, and the last run of `left` gives way to it."""
    *start, last = left
    text, style = (last, "") if isinstance(last, str) else last
    return line(
        *start, (fitted(text, width - width_of(*start, *right)), style), *right, wraps=False
    )


def heading(title: str, width: int, note: str = "") -> Line:
    runs: list[Run] = [(title, "title"), (f"  {note}" if note else "", "muted"), " "]
    if width_of(*runs) > width:
        return spread(runs[: 2 if note else 1], [" "], width)
    return line(*runs, ("─" * max(width - width_of(*runs), 0), "faint"), wraps=False)


def joined(runs: Sequence[Run], separator: Run = (" · ", "faint")) -> list[Run]:
    return [part for run in runs for part in (separator, run)][1:]


def bar(share: float, width: int) -> str:
    """A bar in half cells, never empty for a share above zero."""
    halves = max(round(min(share, 1) * width * 2), share > 0)
    return "━" * (halves // 2) + "╸" * (halves % 2)
