"""Widgets that repaint only the rows that changed, since painting is most of a key's cost."""

from typing import TYPE_CHECKING, Self

from textual.geometry import Region
from textual.strip import Strip

from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.widgets.canvas import Banner
from skill_studio.tui.widgets.page import Page

# Textual takes styles from the first base that is a widget, so this must not be one.
if TYPE_CHECKING:
    from textual.widget import Widget as _Base
else:
    _Base = object

_CONTEXT_ROWS = 2


class PartialRepaintMixin(_Base):
    """Repaints only the rows that changed. It goes before a widget's own class among the bases."""

    _on_screen: list[Strip] | None = None
    """The rows as painted; `None` after a repaint that did not go through the comparison."""
    _will_compare = False

    @property
    def _is_shown(self) -> bool:
        return self.is_mounted and self.is_attached and bool(self.size)

    def rows_now(self) -> list[Strip]:
        return self.render_lines(self.size.region)

    def refresh(
        self,
        *regions: Region,
        repaint: bool = True,
        layout: bool = False,
        recompose: bool = False,
    ) -> Self:
        is_plain = repaint and not (regions or layout or recompose)
        if not is_plain or not self._is_shown:
            self._on_screen = None
            return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)
        if not self._will_compare:
            self._will_compare = self.call_later(self._repaint_changes)
        return self

    def notify_style_update(self) -> None:
        self._on_screen = None
        super().notify_style_update()

    def _repaint_changes(self) -> None:
        self._will_compare = False
        if not self._is_shown:
            self.refresh()
            return
        before = self._on_screen
        rows = self.rows_now()
        self._on_screen = rows
        if before is None or len(before) != len(rows):
            super().refresh()
            return
        for y, row in enumerate(rows):
            if row != before[y]:
                super().refresh(Region(0, y, self.size.width, 1))


class PartialRepaintBanner(PartialRepaintMixin, Banner):
    pass


class SidePage(PartialRepaintMixin, Page):
    """A page beside the text."""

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
