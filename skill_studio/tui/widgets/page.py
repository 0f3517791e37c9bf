"""Scrolling text of any length."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from itertools import accumulate

from textual import events
from textual.strip import Strip

from skill_studio.present.lines import BLANK, Line
from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.paint.layout import row_starts, shown
from skill_studio.tui.widgets.canvas import Painter, painted
from skill_studio.tui.widgets.scroller import Scroller

_ONE_ROW = (0,)
_FRAME_ROWS = 7


class Page(Scroller):
    def __init__(self, id: str | None = None, *, can_focus: bool = True) -> None:
        super().__init__(id=id)
        self.can_focus = can_focus
        self.lines: Sequence[Line] = ()
        self._painter: Painter = ()
        self._subject: Hashable = None
        self._starts: list[tuple[int, ...]] = []
        self._first_rows = [0]
        self._width = 0
        self.fits_content = False
        """Be no taller than the lines, and leave room for a dialog's frame."""

    def show(self, painter: Painter, subject: Hashable = None) -> None:
        """Show these lines. The scroll position stays for as long as the subject does."""
        self._painter = painter
        self._lay_out()
        if subject != self._subject:
            self._subject = subject
            self.go_to(0)

    def go_to_line(self, number: int) -> None:
        self.go_to(self._first_rows[min(number, len(self.lines))])

    def on_resize(self) -> None:
        if self._width != self.size.width - 1:
            self._lay_out()

    def _lay_out(self) -> None:
        width = self.size.width - 1
        lines = painted(self._painter, width) if width > 0 else ()
        # After a key, nearly all of a long text's lines are the very objects that they were.
        known = {}
        if width == self._width:
            known = dict(zip(map(id, self.lines), self._starts, strict=True))
        self._starts = [known.get(id(line)) or _row_starts(line, width) for line in lines]
        self.lines = lines
        self._width = width
        self._first_rows = [0, *accumulate(map(len, self._starts))]
        self.set_length(self._first_rows[-1])
        if self.fits_content and self.is_attached:
            tallest = self.app.size.height - _FRAME_ROWS
            self.styles.height = max(min(self._first_rows[-1], tallest), 1)

    def row(self, at: int, pen: Pen) -> Strip:
        number = bisect_right(self._first_rows, at) - 1
        if number >= len(self.lines):
            return pen.strip(BLANK)
        row_in_line = at - self._first_rows[number]
        edges = self._starts[number][row_in_line : row_in_line + 2]
        line = self.lines[number]
        if row_in_line:
            line = line._replace(hang=_hang(line, self._width))
        return pen.strip(line, *edges)

    def on_click(self, event: events.Click) -> None:
        self.follow_link(event)


def _row_starts(line: Line, width: int) -> tuple[int, ...]:
    text = line.text
    room = width - len(line.gutter[0])
    is_short_and_plain = len(text) <= room and text.isascii() and text.isprintable()
    if is_short_and_plain or not line.wraps:
        return _ONE_ROW
    return row_starts(shown(text), room, _hang(line, width))


def _hang(line: Line, width: int) -> int:
    """The line's indent, which never takes more than half of the room."""
    room = width - len(line.gutter[0])
    return min(line.hang, room // 2)
