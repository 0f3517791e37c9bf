"""The tree's list, in which the heading of every tier stays in sight."""

from collections.abc import Sequence

from textual import events
from textual.strip import Strip

from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.tree_rows import TreeRow
from skill_studio.tui.widgets.row_list import RowList


class TreeList(RowList[TreeRow]):
    """A heading that would scroll away stays at that edge, over the row that is there."""

    _headings: Sequence[int] = ()

    def show(self, rows: Sequence[TreeRow]) -> None:
        self._headings = [at for at, row in enumerate(rows) if not row.depth]
        was_in_sight = self._is_in_sight(self.cursor)
        super().show(rows)
        if was_in_sight:
            self.reveal_cursor()

    def _pinned(self) -> Sequence[int]:
        return self._headings if self.size.height > len(self._headings) else ()

    def _shown_at(self, at: int) -> int:
        """The row that is painted where this one would be."""
        y = at - self.top
        headings = self._pinned()
        if 0 <= y < len(headings) and headings[y] < at:
            return headings[y]
        from_bottom = self.size.height - y
        if 0 < from_bottom <= len(headings) and headings[-from_bottom] > at:
            return headings[-from_bottom]
        return at

    def _is_in_sight(self, at: int) -> bool:
        return self.top <= at < self.top + self.size.height

    def row(self, at: int, pen: Pen) -> Strip:
        return super().row(self._shown_at(at), pen)

    def clicked_row(self, click: events.Click) -> int:
        return self._shown_at(click.y + self.top)

    def margins(self) -> tuple[int, int]:
        above = sum(heading < self.cursor for heading in self._pinned())
        below = sum(heading > self.cursor for heading in self._pinned())
        return above, below

    def is_chosen_by(self, click: events.Click) -> bool:
        """One click folds a heading, and two open a skill."""
        if self.current and self.current.skill:
            return click.chain > 1
        return True
