"""What the line-painting widgets share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from skill_studio.present.lines import Hyperlink, Line
from skill_studio.tui.paint.ink import Pen, ink_of

Painter = Callable[[int], Sequence[Line]]
"""Makes the lines for a width."""


@dataclass
class LinkClicked(Message):
    link: Hyperlink


class Canvas(Widget):
    """It takes no border or padding: rows go straight to the screen, so a known one is free."""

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
