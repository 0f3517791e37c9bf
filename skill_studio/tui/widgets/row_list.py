"""Lists with a cursor, that cost the same at ten rows or ten thousand."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from skill_studio.core.text import one_line, searchable
from skill_studio.present.lines import BLANK, Line, line
from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.widgets.canvas import Banner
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
        self.clicks_to_choose = 2

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[T]) -> None:
        """Show these rows. The cursor follows its row, or stays put if that is gone."""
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
        return click.chain >= self.clicks_to_choose

    def row(self, at: int, pen: Pen) -> Strip:
        if at >= len(self.rows):
            return pen.strip(BLANK if at else self.placeholder)
        if at == self.cursor and (self.has_focus or self.rests):
            is_resting = self.can_focus and not self.has_focus
            cursor = pen.ink.style("resting-cursor" if is_resting else "cursor")
            pen = pen._replace(base=pen.base + cursor)
        return pen.strip(self._paint(self.rows[at], pen.width))


class SectionedList(RowList[T]):
    """A list whose cursor passes over the rows that have no key, such as headings."""

    _stops: Sequence[int] = ()

    def show(self, rows: Sequence[T]) -> None:
        self._stops = [at for at, row in enumerate(rows) if self._key(row)]
        super().show(rows)
        self.cursor = self._nearest_stop(self.cursor)

    def index_of(self, key: Hashable) -> int | None:
        return super().index_of(key) if key else None

    def _nearest_stop(self, at: int) -> int:
        """The first stop at or after a row, or else the last."""
        if not self._stops:
            return 0
        return self._stops[min(bisect_left(self._stops, at), len(self._stops) - 1)]

    def move_to(self, at: int, *, quietly: bool = False) -> None:
        super().move_to(self._nearest_stop(at), quietly=quietly)

    def action_move(self, by: int) -> None:
        if by < 0 and self._stops:
            at = bisect_right(self._stops, self.cursor + by) - 1
            self.move_to(self._stops[max(at, 0)])
        else:
            self.move_to(self.cursor + by)

    def to_section(self, by: int) -> None:
        """Go to the first row of the next or the previous run of stops, and round again."""
        stops = set(self._stops)
        starts = [at for at in self._stops if at - 1 not in stops]
        if starts:
            current = bisect_right(starts, self.cursor) - 1
            self.move_to(starts[(current + by) % len(starts)])

    def margins(self) -> tuple[int, int]:
        """Keep in sight the rows beside the cursor that it cannot reach."""
        at = bisect_left(self._stops, self.cursor)
        before = self._stops[at - 1] if at else -1
        after = self._stops[at + 1] if at + 1 < len(self._stops) else len(self.rows)
        most = self.size.height // 3
        return min(self.cursor - before - 1, most), min(after - self.cursor - 1, most)

    def on_click(self, event: events.Click) -> None:
        if self.clicked_row(event) not in self._stops:
            event.prevent_default()
            self.follow_link(event)


class FilteredList(RowList[T]):
    """A list that narrows as the user types, so only the arrows move. `prompt` belongs above it."""

    def __init__(
        self,
        paint: Callable[[T, int], Line],
        key: Callable[[T], Hashable],
        everything: Sequence[T],
        text_of: Callable[[T], str],
    ) -> None:
        super().__init__(paint, key)
        self.placeholder = line((" Nothing matches.", "muted"))
        self.prompt = Banner(id="typed")
        self.typed = ""
        self.takes_typing = True
        self.takes_spaces = True
        self._texts = [(row, searchable(text_of(row))) for row in everything]
        self.show(everything)
        self.prompt.show(self._prompt)

    def on_key(self, event: events.Key) -> None:
        if not self.takes_typing or (event.key == "space" and not self.takes_spaces):
            return
        if event.key == "backspace":
            self._narrow(self.typed[:-1])
        elif event.key == "ctrl+u":
            self._narrow("")
        elif event.is_printable and event.character:
            self._narrow(self.typed + event.character)
        else:
            return
        event.prevent_default().stop()

    def on_paste(self, event: events.Paste) -> None:
        if self.takes_typing:
            self._narrow(self.typed + one_line(event.text))

    def _narrow(self, typed: str) -> None:
        self.typed = typed
        words = searchable(typed).split()
        found = []
        for row, text in self._texts:
            if all(word in text for word in words):
                found.append((row, text))
        self.show([row for row, _ in found])
        if words:
            # A row that starts with what was typed is more likely the one that is meant.
            starts = (at for at, (_, text) in enumerate(found) if text.startswith(words[0]))
            self.move_to(next(starts, 0))
        self.prompt.show(self._prompt)

    def _prompt(self, width: int) -> list[Line]:
        count = (f"{len(self.rows):,} of {len(self._texts):,}  ", "muted")
        if not self.typed:
            return [spread([(" type to filter", "muted")], [count], width)]
        return [spread([" ", (f"{self.typed}▏", "bold")], [count], width)]
