"""A line of text with styles and links, which a command prints and the app paints.

It holds outside text as it came, and is never markup: each front end makes it safe to show.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple


class Hyperlink(NamedTuple):
    """What a click leads to in the app. A command ignores it."""

    kind: Literal["action", "skill", "page", "filter", "file", "step", "sort", "option", "key"]
    target: str = ""


Run = str | tuple[str, str] | tuple[str, str, Hyperlink | None]
"""Text, with a style and a link. A style names roles, such as "bad bold", and never a colour."""
Stretch = tuple[int, int, str | Hyperlink]


class Line(NamedTuple):
    text: str = ""
    stretches: Sequence[Stretch] | Callable[[], Sequence[Stretch]] = ()
    """The styles and links; or a function, when finding them can wait until the line is shown."""
    hang: int = 0
    """How far the rows after the first are indented when it wraps."""
    gutter: tuple[str, str] = ("", "")
    """Text and style in front of it."""
    wraps: bool = True
    is_heading: bool = False

    def marks(self) -> Sequence[Stretch]:
        return self.stretches() if callable(self.stretches) else self.stretches


BLANK = Line()


def line(*runs: Run, hang: int = 0, gutter: tuple[str, str] = ("", ""), wraps: bool = True) -> Line:
    text = ""
    stretches: list[Stretch] = []
    for run in runs:
        start = len(text)
        text += text_of(run)
        if not isinstance(run, str):
            stretches += [(start, len(text), mark) for mark in run[1:] if mark]
    return Line(text, stretches, hang, gutter, wraps)


def heading(title: str, note: str = "") -> Line:
    runs: list[Run] = [(title, "title")]
    if note:
        runs.append((f"  {note}", "muted"))
    return line(*runs, wraps=False)._replace(is_heading=True)


def labelled(label: str, text: Run, width: int, style: str = "muted") -> Line:
    """A label in a column of `width`, and its text, which wraps beside that column."""
    return line((label.ljust(width), style), text, hang=width)


def warning_lines(warnings: Iterable[str], style: str = "warn") -> list[Line]:
    return [line(("! ", "warn bold"), (text, style), hang=2) for text in warnings]


def indented(lines: Iterable[Line], width: int = 2) -> list[Line]:
    return [each._replace(gutter=(" " * width, "")) if each.text else each for each in lines]


def to_action(action_id: str) -> Hyperlink:
    return Hyperlink("action", action_id)


def to_skill(skill_id: str) -> Hyperlink:
    return Hyperlink("skill", skill_id)


def text_of(run: Run) -> str:
    return run if isinstance(run, str) else run[0]


def with_text(run: Run, text: str) -> Run:
    """Other text in the run's style, with its link."""
    if isinstance(run, str):
        return text
    return text, run[1], run[2] if len(run) == 3 else None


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
