"""Scrolling text of any length."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from skill_studio.tui.paint.ink import ink_of
from skill_studio.tui.paint.lines import Line, shown
from skill_studio.tui.paint.wrapping import row_starts
from skill_studio.tui.widgets.banner import Painter, follow_link

_ONE_ROW = (0,)
_FRAME_ROWS = 7


class Page(ScrollView, can_focus=True):
    DEFAULT_CSS = "Page { height: 1fr; overflow: hidden auto; scrollbar-gutter: stable; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", id="down"),
        Binding("k", "scroll_up", id="up"),
        Binding("g", "scroll_home", id="top"),
        Binding("G", "scroll_end", id="bottom"),
    ]
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Line] = ()
        self._painter: Painter = lambda _width: ()
        self._subject: Hashable = None
        self._starts: list[tuple[int, ...]] = []
        self._first_rows = [0]
        self._width = 0
        self.fits_content = False
        """Be no taller than the lines, and leave room for a dialog's frame."""

    def show(self, painter: Painter, subject: Hashable = None) -> None:
        """The scroll position stays for as long as the subject does."""
        self._painter = painter
        self._lay_out()
        if subject != self._subject:
            self._subject = subject
            self.scroll_to(y=0, animate=False, immediate=True)

    def on_resize(self) -> None:
        if self._width != self.size.width - 1:
            self._lay_out()

    def _lay_out(self) -> None:
        self._width = width = self.size.width - 1
        self.lines = self._painter(width) if width > 0 else ()
        self._starts = [_row_starts(line, width) for line in self.lines]
        self._first_rows = [0, *accumulate(map(len, self._starts))]
        self.virtual_size = Size(max(width, 0), self._first_rows[-1])
        if self.fits_content and self.is_attached:
            self.styles.height = max(min(self._first_rows[-1], self.app.size.height - _FRAME_ROWS), 1)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        at = bisect_right(self._first_rows, row) - 1
        if at >= len(self.lines):
            return Strip.blank(self.size.width, self.rich_style)
        start, *later = self._starts[at][row - self._first_rows[at] :][:2]
        return ink_of(self.app).strip(self.lines[at], self.size.width, self.rich_style, start, *later)

    def on_click(self, event: events.Click) -> None:
        follow_link(self, event)


def _row_starts(line: Line, width: int) -> tuple[int, ...]:
    text, room = line.text, width - len(line.gutter[0])
    if not line.wraps or (len(text) <= room and text.isascii() and text.isprintable()):
        return _ONE_ROW
    return row_starts(shown(text), room, min(line.hang, room // 2))
