"""A list that narrows as the user types."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from textual import events

from skill_studio.core.text import one_line, searchable
from skill_studio.present.lines import Line, line
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.widgets.banner import Banner
from skill_studio.tui.widgets.row_list import RowList

T = TypeVar("T")


class FilteredList(RowList[T]):
    """Letters go to the filter, so the arrows move. `prompt` belongs above it."""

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
        if not self.typed:
            return [spread([(" type to filter", "muted")], [self._count()], width)]
        return [spread([" ", (f"{self.typed}▏", "bold")], [self._count()], width)]

    def _count(self) -> tuple[str, str]:
        return f"{len(self.rows):,} of {len(self._texts):,}  ", "muted"
