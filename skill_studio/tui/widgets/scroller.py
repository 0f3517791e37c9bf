"""A canvas that scrolls. Textual's own lays out the screen thrice when its length changes."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.strip import Strip

from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.widgets.canvas import Canvas

_WHEEL_ROWS = 3


class Scroller(Canvas, can_focus=True):
    DEFAULT_CSS = "Scroller { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", id="down"),
        Binding("up,k", "move(-1)", id="up"),
        Binding("home,g", "jump(-1)", id="top"),
        Binding("end,G", "jump(1)", id="bottom"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.top = 0
        self._length = 0
        self._thumb: range | None = None

    def row(self, at: int, pen: Pen) -> Strip:
        raise NotImplementedError

    def set_length(self, rows: int) -> None:
        self._length = rows
        self.go_to(self.top)
        self.refresh()

    def go_to(self, top: int) -> None:
        before = self.top
        height = self.size.height
        spare = max(self._length - height, 0)
        self.top = max(min(top, spare), 0)
        self._thumb = None
        if spare and height:
            size = max(height * height // self._length, 1)
            start = round((height - size) * self.top / spare)
            self._thumb = range(start, start + size)
        if self.top != before:
            self.refresh()

    def strip(self, y: int, pen: Pen) -> Strip:
        if self._thumb:
            pen = Pen(pen.ink, pen.width - 1, pen.base, "▐" if y in self._thumb else " ")
        return self.row(self.top + y, pen)

    def action_move(self, by: int) -> None:
        self.go_to(self.top + by)

    def action_jump(self, direction: int) -> None:
        self.action_move(direction * self._length)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 1, 1))

    def on_resize(self) -> None:
        self.set_length(self._length)

    def on_mouse_scroll_down(self) -> None:
        self.go_to(self.top + _WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.go_to(self.top - _WHEEL_ROWS)

    def is_on_bar(self, event: events.MouseEvent) -> bool:
        return bool(self._thumb) and event.x == self.size.width - 1

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.is_on_bar(event):
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self.app.mouse_captured is self:
            spare = self._length - self.size.height
            last_row = max(self.size.height - 1, 1)
            self.go_to(round(spare * event.y / last_row))

    def on_mouse_up(self) -> None:
        self.release_mouse()
