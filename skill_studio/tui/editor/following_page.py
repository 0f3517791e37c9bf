"""A page that keeps one line in view, and marks it."""

from textual.strip import Strip

from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.widgets.page import Page

_CONTEXT_ROWS = 2


class FollowingPage(Page):
    _marked = range(0)

    def point_at(self, number: int | None) -> None:
        marked = range(0)
        if number is not None and 0 <= number < len(self.lines):
            marked = range(self._first_rows[number], self._first_rows[number + 1])
        if marked != self._marked:
            self._marked = marked
            self.refresh()
        if marked and not self.has_focus:
            lowest = marked.stop + _CONTEXT_ROWS - self.size.height
            self.go_to(min(max(self.top, lowest), marked.start - _CONTEXT_ROWS))

    def row(self, at: int, pen: Pen) -> Strip:
        if at in self._marked:
            pen = pen._replace(base=pen.base + pen.ink.style("resting-cursor"))
        return super().row(at, pen)
