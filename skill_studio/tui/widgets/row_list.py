"""A list with a cursor, that costs the same at ten rows or ten thousand."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from skill_studio.present.lines import BLANK, Line
from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.widgets.scroller import Scroller

T = TypeVar("T")


class RowList(Scroller, Generic[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose")]

    @dataclass
    class Moved(Message):
        rows: "RowList[Any]"

    @dataclass
    class Chosen(Message):
        rows: "RowList[Any]"

    def __init__(
        self, paint: Callable[[T, int], Line], key: Callable[[T], Hashable], id: str | None = None
    ) -> None:
        super().__init__(id=id)
        self._paint = paint
        self._key = key
        self.rows: Sequence[T] = ()
        self.cursor = 0
        self.rests = True
        """The cursor shows even while the list has no focus."""
        self.placeholder = BLANK

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[T]) -> None:
        """The cursor stays on its row, at the same height. If the row is gone, it stays put."""
        before = self.cursor
        top = self.top
        key = None if self.current is None else self._key(self.current)
        self.rows = rows
        self.set_length(len(rows))
        found = self.index_of(key)
        self.cursor = self._within_rows(before) if found is None else found
        if top and self.cursor != before:
            self.go_to(top + self.cursor - before)

    def index_of(self, key: Hashable) -> int | None:
        if self.cursor < len(self.rows) and self._key(self.rows[self.cursor]) == key:
            return self.cursor
        return next((at for at, row in enumerate(self.rows) if self._key(row) == key), None)

    def _within_rows(self, at: int) -> int:
        return max(min(at, len(self.rows) - 1), 0)

    def move_to(self, at: int, *, quietly: bool = False) -> None:
        before = self.cursor
        self.cursor = self._within_rows(at)
        self.reveal_cursor()
        for row in (before, self.cursor):
            self.refresh(Region(0, row - self.top, self.size.width, 1))
        if not quietly:
            self.post_message(self.Moved(self))

    def on_resize(self) -> None:
        self.reveal_cursor()

    def reveal_cursor(self) -> None:
        if height := self.size.height:
            above, below = self.margins()
            highest_top = self.cursor + below - height + 1
            self.go_to(min(max(self.top, highest_top), self.cursor - above))

    def margins(self) -> tuple[int, int]:
        """How many rows at the top and at the bottom the cursor keeps out of."""
        return 0, 0

    def clicked_row(self, click: events.Click) -> int:
        return click.y + self.top

    def action_move(self, by: int) -> None:
        self.move_to(self.cursor + by)

    def action_choose(self) -> None:
        if self.rows:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        at = self.clicked_row(event)
        if self.is_on_bar(event) or at >= len(self.rows):
            return
        self.move_to(at)
        if not self.follow_link(event) and self.is_chosen_by(event):
            self.action_choose()

    def is_chosen_by(self, click: events.Click) -> bool:
        return click.chain > 1

    def row(self, at: int, pen: Pen) -> Strip:
        if at >= len(self.rows):
            return pen.strip(BLANK if at else self.placeholder)
        if at == self.cursor and (self.has_focus or self.rests):
            is_resting = self.can_focus and not self.has_focus
            cursor = pen.ink.style("resting-cursor" if is_resting else "cursor")
            pen = pen._replace(base=pen.base + cursor)
        return pen.strip(self._paint(self.rows[at], pen.width))
