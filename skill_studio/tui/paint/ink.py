"""Turning lines into terminal cells. All outside text becomes safe here."""

from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.strip import Strip
from textual.theme import Theme

from skill_studio.tui.paint.lines import Line, Stretch, shown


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
            self._styles[f"on-{role}"] = Style(
                bgcolor=ground.blend(Color.parse(colour or "white"), 0.17).hex
            )
        # Without colour, marks still differ by their weight, slant and underline.
        self._styles |= {
            "title": self.style("primary bold"),
            "key": self.style("accent bold"),
            "value": self.style("ok on-ok bold" if has_colour else "bold reverse"),
            "unfilled": self.style("warn on-warn underline"),
            "variable": self.style("accent on-accent" if has_colour else "bold"),
            "shell": self.style("secondary on-secondary italic"),
            "added": self.style("muted"),
            "chip": Style(color=theme.background, bgcolor=theme.primary, bold=True)
            if has_colour
            else self.style("reverse"),
            "cursor": Style(bgcolor=theme.variables["block-cursor-background"])
            if has_colour
            else self.style("reverse"),
            "resting-cursor": Style(bgcolor=theme.surface) if has_colour else self.style("bold"),
        }

    def style(self, names: str) -> Style:
        names, at, link = names.partition("@")
        if names not in self._styles:
            parts = [self._styles.get(name) or Style.parse(name) for name in names.split()]
            self._styles[names] = Style.combine([Style(), *parts])
        return self._styles[names] + Style(meta={"link": link}) if at else self._styles[names]


class Pen(NamedTuple):
    """Ink for one widget."""

    ink: Ink
    width: int
    base: Style
    edge: str = ""
    """What follows each row: a piece of the scroll bar."""

    def strip(self, line: Line, start: int = 0, end: int | None = None) -> Strip:
        """One row of a line, from `start` to `end` of its shown text."""
        text, (gutter, gutter_style) = shown(line.text), line.gutter
        end = min(len(text) if end is None else end, start + 4 * self.width)
        stretches = line.stretches() if callable(line.stretches) else line.stretches
        if len(text) != len(line.text):
            stretches = [
                (len(shown(line.text[:a])), len(shown(line.text[:b])), style)
                for a, b, style in stretches
            ]
        inside = tuple(
            (max(a, start) - start, min(b, end) - start, style)
            for a, b, style in stretches
            if a < end and b > start
        )
        lead = (
            (gutter if gutter.strip() == "│" else " " * len(gutter)) + " " * line.hang
            if start
            else gutter
        )
        return _strip(self, lead, gutter_style, text[start:end], inside)


@lru_cache(maxsize=600)
def _strip(
    pen: Pen, lead: str, lead_style: str, text: str, stretches: tuple[Stretch, ...]
) -> Strip:
    segments = [Segment(lead, pen.base + pen.ink.style(lead_style))] if lead else []
    for a, b in pairwise(
        sorted({0, len(text), *(edge for stretch in stretches for edge in stretch[:2])})
    ):
        covering = (
            pen.ink.style(style) for first, last, style in stretches if first <= a and b <= last
        )
        segments.append(Segment(text[a:b], Style.chain(pen.base, *covering)))
    segments = Segment.adjust_line_length(segments, pen.width, pen.base)
    return Strip(
        [*segments, Segment(pen.edge, pen.base + pen.ink.style("faint"))] if pen.edge else segments
    )


_INKS: dict[tuple[str, bool], Ink] = {}


def ink_of(app: App[Any]) -> Ink:
    key, theme = (app.theme, not app.no_color), app.current_theme
    if key not in _INKS or _INKS[key].theme is not theme:
        _INKS[key] = Ink(theme, key[1])
    return _INKS[key]
