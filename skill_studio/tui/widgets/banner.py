"""A few lines that never scroll."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from skill_studio.tui.paint.ink import ink_of
from skill_studio.tui.paint.lines import BLANK, Line

Painter = Callable[[int], Sequence[Line]]
"""Makes the lines for a width."""


@dataclass
class LinkClicked(Message):
    link: str


def follow_link(widget: Widget, event: events.Click) -> bool:
    if link := event.style.meta.get("link"):
        widget.post_message(LinkClicked(link))
        event.stop()
    return bool(link)


class Banner(Widget):
    DEFAULT_CSS = "Banner { height: 1; }"
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._painter: Painter = lambda _width: ()
        self._lines: dict[int, Sequence[Line]] = {}

    def show(self, painter: Painter) -> None:
        self._painter, self._lines = painter, {}
        self.refresh()

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        if width not in self._lines:
            self._lines = {width: self._painter(width)}
        lines = self._lines[width]
        return ink_of(self.app).strip(lines[y] if y < len(lines) else BLANK, width, self.rich_style)

    def on_click(self, event: events.Click) -> None:
        follow_link(self, event)
