"""The pages beside the text."""

from textual.geometry import Region
from textual.strip import Strip

from skill_studio.tui.editor.partial_repaint import PartialRepaintMixin
from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.widgets.page import Page

_CONTEXT_ROWS = 2


class SidePage(PartialRepaintMixin, Page):
    def render_lines(self, crop: Region) -> list[Strip]:
        # It has no width while it is hidden, and is not resized if it returns as it was.
        if self._width != self.size.width - 1:
            self._lay_out()
        return super().render_lines(crop)


class FollowingPage(SidePage):
    """A page that keeps one line in view, and marks it."""

    _from_end: int | None = None
    _marked = range(0)

    def point_at(self, from_end: int | None) -> None:
        """Mark a line, counted from the last as 1, since what stands above the text varies."""
        self._from_end = from_end
        marked = range(0)
        if from_end is not None and 0 < from_end <= len(self.lines):
            number = len(self.lines) - from_end
            marked = range(self._first_rows[number], self._first_rows[number + 1])
        if marked != self._marked:
            self._marked = marked
            self.refresh()
        if marked and not self.has_focus:
            lowest = marked.stop + _CONTEXT_ROWS - self.size.height
            self.go_to(min(max(self.top, lowest), marked.start - _CONTEXT_ROWS))

    def on_resize(self) -> None:
        self.point_at(self._from_end)

    def _lay_out(self) -> None:
        super()._lay_out()
        self.point_at(self._from_end)

    def row(self, at: int, pen: Pen) -> Strip:
        if at in self._marked:
            pen = pen._replace(base=pen.base + pen.ink.style("resting-cursor"))
        return super().row(at, pen)
