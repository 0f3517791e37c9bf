"""Turning lines into terminal cells. All outside text becomes safe here."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.strip import Strip
from textual.theme import Theme

from skill_studio.present.lines import Hyperlink, Line, Stretch
from skill_studio.tui.paint.layout import MOST_CHARACTERS_A_CELL, ruled, shown

_TINT = 0.17


class Ink:
    def __init__(self, theme: Theme, has_colour: bool) -> None:
        self.theme = theme
        ground = Color.parse(theme.background or "black")
        colours = {
            "text": theme.foreground,
            "muted": theme.variables["text-muted"],
            "faint": theme.variables["border-blurred"],
            "primary": theme.primary,
            "secondary": theme.secondary,
            "accent": theme.accent,
            "ok": theme.success,
            "warn": theme.warning,
            "bad": theme.error,
        }
        self._styles = {role: Style(color=colour) for role, colour in colours.items()}
        for role, colour in colours.items():
            tint = ground.blend(Color.parse(colour or "white"), _TINT)
            self._styles[f"on-{role}"] = Style(bgcolor=tint.hex)
        self._styles |= {
            "title": self.style("primary bold"),
            "key": self.style("accent bold"),
            "value": self.style("ok on-ok bold"),
            "unfilled": self.style("warn on-warn underline"),
            "variable": self.style("accent on-accent"),
            "shell": self.style("secondary on-secondary italic"),
            "added": self.style("muted"),
            "chip": Style(color=theme.background, bgcolor=theme.primary, bold=True),
            "cursor": Style(bgcolor=theme.variables["block-cursor-background"]),
            "resting-cursor": Style(bgcolor=theme.surface),
        }
        if not has_colour:
            # Marks still differ by their weight, slant and underline.
            self._styles |= {
                "value": self.style("bold reverse"),
                "variable": self.style("bold"),
                "chip": self.style("reverse"),
                "cursor": self.style("reverse"),
                "resting-cursor": self.style("bold"),
            }

    def style(self, mark: str | Hyperlink) -> Style:
        if isinstance(mark, Hyperlink):
            return Style(meta={"link": (mark.kind, str(mark.target))})
        if mark not in self._styles:
            parts = [self._styles.get(name) or Style.parse(name) for name in mark.split()]
            self._styles[mark] = Style.combine([Style(), *parts])
        return self._styles[mark]


class Pen(NamedTuple):
    """Ink for one widget."""

    ink: Ink
    width: int
    base: Style
    edge: str = ""
    """What follows each row: a piece of the scroll bar."""

    def strip(self, line: Line, start: int = 0, end: int | None = None) -> Strip:
        """One row of a line, from `start` to `end` of its shown text."""
        # A rule stops short of the scroll bar's column, whether or not there is a bar.
        line = ruled(line, self.width + len(self.edge) - 1)
        text = shown(line.text)
        if end is None:
            end = len(text)
        end = min(end, start + MOST_CHARACTERS_A_CELL * self.width)
        inside = []
        for first, last, style in _shown_stretches(line, text):
            if first < end and last > start:
                inside.append((max(first, start) - start, min(last, end) - start, style))
        lead, lead_style = line.gutter
        if start:
            lead = _continued(lead) + " " * line.hang
        return _strip(self, lead, lead_style, text[start:end], tuple(inside))


def _shown_stretches(line: Line, shown_text: str) -> Sequence[Stretch]:
    """The styles at their places in the shown text, where a tab or hidden character is wider."""
    stretches = line.marks()
    if len(shown_text) == len(line.text):
        return stretches

    def moved(at: int) -> int:
        return len(shown(line.text[:at]))

    return [(moved(start), moved(end), style) for start, end, style in stretches]


def _continued(gutter: str) -> str:
    """The gutter of a line's later rows: a rule runs on, and a number does not."""
    return gutter if gutter.strip() == "│" else " " * len(gutter)


@lru_cache(maxsize=600)
def _strip(
    pen: Pen, lead: str, lead_style: str, text: str, stretches: tuple[Stretch, ...]
) -> Strip:
    segments = []
    if lead:
        segments.append(Segment(lead, pen.base + pen.ink.style(lead_style)))
    edges = {0, len(text)}
    for first, last, _ in stretches:
        edges.update((first, last))
    for start, end in pairwise(sorted(edges)):
        covering = [style for first, last, style in stretches if first <= start and end <= last]
        style = Style.chain(pen.base, *map(pen.ink.style, covering))
        segments.append(Segment(text[start:end], style))
    segments = Segment.adjust_line_length(segments, pen.width, pen.base)
    if pen.edge:
        segments.append(Segment(pen.edge, pen.base + pen.ink.style("faint")))
    return Strip(segments)


_INKS: dict[tuple[str, bool], Ink] = {}


def ink_of(app: App[Any]) -> Ink:
    has_colour = not app.no_color
    key = (app.theme, has_colour)
    if key not in _INKS or _INKS[key].theme is not app.current_theme:
        _INKS[key] = Ink(app.current_theme, has_colour)
    return _INKS[key]
