"""A list with a cursor, that costs the same at ten rows or ten thousand."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from skill_studio.tui.paint.ink import ink_of
from skill_studio.tui.paint.lines import BLANK, Line
from skill_studio.tui.widgets.banner import follow_link

T = TypeVar("T")


class RowList(ScrollView, Generic[T], can_focus=True):
    DEFAULT_CSS = "RowList { height: 1fr; overflow: hidden auto; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", id="down"),
        Binding("up,k", "move(-1)", id="up"),
        Binding("home,g", "jump(0)", id="top"),
        Binding("end,G", "jump(-1)", id="bottom"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("enter", "choose"),
    ]
    ALLOW_SELECT = False

    @dataclass
    class Moved(Message):
        rows: "RowList[Any]"

    @dataclass
    class Chosen(Message):
        rows: "RowList[Any]"

    def __init__(self, paint: Callable[[T, int], Line], key: Callable[[T], Hashable], id: str | None = None) -> None:
        super().__init__(id=id)
        self._paint, self._key = paint, key
        self.rows: Sequence[T] = ()
        self.cursor = 0
        self.rests = True
        """The cursor shows even while the list has no focus."""
        self.placeholder = BLANK

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[T]) -> None:
        """The cursor stays on its row, at the same height on screen; if that row is gone, it stays in its place."""
        before, top = self.cursor, self.scroll_offset.y
        key = None if self.current is None else self._key(self.current)
        self.rows, self.virtual_size = rows, Size(0, len(rows))
        found = self.index_of(key)
        self.cursor = max(min(before, len(rows) - 1), 0) if found is None else found
        if top and self.cursor != before:
            self.scroll_to(y=top + self.cursor - before, animate=False, immediate=True)
        self.refresh()

    def index_of(self, key: Hashable) -> int | None:
        if self.cursor < len(self.rows) and self._key(self.rows[self.cursor]) == key:
            return self.cursor
        return next((at for at, row in enumerate(self.rows) if self._key(row) == key), None)

    def move_to(self, at: int, *, quietly: bool = False) -> None:
        self.cursor = max(min(at, len(self.rows) - 1), 0)
        self._reveal_cursor()
        self.refresh()
        if not quietly:
            self.post_message(self.Moved(self))

    def _reveal_cursor(self) -> None:
        if self.size.height:
            self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, immediate=True, force=True)

    def action_move(self, by: int) -> None:
        self.move_to(self.cursor + by)

    def action_jump(self, to: int) -> None:
        self.move_to(to if to >= 0 else len(self.rows) + to)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(self.size.height - 1, 1))

    def action_choose(self) -> None:
        if self.rows:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (at := offset.y + self.scroll_offset.y) < len(self.rows):
            self.move_to(at)
            if not follow_link(self, event) and self.is_chosen_by(event):
                self.action_choose()

    def is_chosen_by(self, click: events.Click) -> bool:
        return click.chain > 1

    def render_line(self, y: int) -> Strip:
        at, width, ink, base = (
            y + self.scroll_offset.y,
            self.scrollable_content_region.width,
            ink_of(self.app),
            self.rich_style,
        )
        if at >= len(self.rows):
            return ink.strip(BLANK if y or self.rows else self.placeholder, width, base)
        if at == self.cursor and (self.has_focus or self.rests):
            base += ink.style("cursor" if self.has_focus or not self.can_focus else "resting-cursor")
        return ink.strip(self._paint(self.rows[at], width), width, base)
