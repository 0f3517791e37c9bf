"""A few lines that never scroll."""

from collections.abc import Sequence

from textual import events
from textual.strip import Strip

from skill_studio.present.lines import BLANK, Line
from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.widgets.canvas import Canvas, Painter


class Banner(Canvas):
    DEFAULT_CSS = "Banner { height: 1; }"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._painter: Painter = lambda _width: ()
        self._lines: dict[int, Sequence[Line]] = {}

    def show(self, painter: Painter) -> None:
        self._painter = painter
        self._lines = {}
        self.refresh()

    def strip(self, y: int, pen: Pen) -> Strip:
        if pen.width not in self._lines:
            self._lines = {pen.width: self._painter(pen.width)}
        lines = self._lines[pen.width]
        return pen.strip(lines[y] if y < len(lines) else BLANK)

    def on_click(self, event: events.Click) -> None:
        self.follow_link(event)
