"""Widgets that paint lines: what they share, and the banner that never scrolls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from skill_studio.present.lines import BLANK, Hyperlink, Line
from skill_studio.tui.paint.ink import Pen, ink_of

Painter = Callable[[int], Sequence[Line]] | Sequence[Line]
"""A function that makes the lines for a width, or lines that are the same at any."""


def painted(painter: Painter, width: int) -> Sequence[Line]:
    return painter(width) if callable(painter) else painter


@dataclass
class LinkClicked(Message):
    link: Hyperlink


class Canvas(Widget):
    """A widget whose rows go straight to the screen, so it takes no border or padding."""

    ALLOW_SELECT = False

    def strip(self, y: int, pen: Pen) -> Strip:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        pen = Pen(ink_of(self.app), self.size.width, self.rich_style)
        background = self.background_colors[1]
        strips = [self.strip(y, pen) for y in crop.line_range]
        for line_filter in self.get_line_filters():
            strips = [strip.apply_filter(line_filter, background) for strip in strips]
        return [strip.crop(*crop.column_span) for strip in strips]

    def follow_link(self, event: events.Click) -> bool:
        if link := event.style.meta.get("link"):
            self.post_message(LinkClicked(Hyperlink(*link)))
            event.stop()
        return bool(link)


class Banner(Canvas):
    DEFAULT_CSS = "Banner { height: 1; }"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._painter: Painter = ()
        self._lines: dict[int, Sequence[Line]] = {}

    def show(self, painter: Painter) -> None:
        self._painter = painter
        self._lines = {}
        self.refresh()

    def strip(self, y: int, pen: Pen) -> Strip:
        if pen.width not in self._lines:
            self._lines = {pen.width: painted(self._painter, pen.width)}
        lines = self._lines[pen.width]
        return pen.strip(lines[y] if y < len(lines) else BLANK)

    def on_click(self, event: events.Click) -> None:
        self.follow_link(event)
