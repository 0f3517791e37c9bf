"""Choosing one of a few things."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual import on
from textual.widget import Widget

from skill_studio.present.lines import Line, line
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.paint.layout import fitted, fitted_name, width_of
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import FilteredList, RowList

T = TypeVar("T")
_TALLEST = 14
_MOST_ANSWERS = 3
_ABOUT_ROW_CELLS = 60


class Choice(NamedTuple, Generic[T]):
    value: T
    label: str
    note: str = ""


def _searched(choice: Choice[T]) -> str:
    return f"{choice.label} {choice.note}"


class Menu(Dialog[T]):
    hints = (("enter", "choose"),)
    AUTO_FOCUS = "RowList"

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice[T]],
        current: T | None = None,
        *,
        about: Sequence[str] = (),
        on_move: Callable[[T], object] | None = None,
    ) -> None:
        super().__init__(title)
        self._about = about
        self._on_move = on_move
        self._label_width = max((width_of(choice.label) for choice in choices), default=0)
        self.choices = FilteredList(self._paint, id, choices, _searched)
        self.choices.clicks_to_choose = 1
        # The answers to a question are few, and there j and k still move.
        self.choices.takes_typing = len(choices) > _MOST_ANSWERS
        self.choices.cursor = next(
            (at for at, choice in enumerate(choices) if choice.value == current), 0
        )
        self.choices.styles.height = min(len(choices), _TALLEST)

    def contents(self) -> Iterable[Widget]:
        if self._about:
            about = Page(id="about", can_focus=False)
            about.show([line(text) for text in self._about])
            rows = sum(width_of(text) // _ABOUT_ROW_CELLS + 1 for text in self._about)
            about.styles.height = min(rows, _TALLEST)
            yield about
        if self.choices.takes_typing:
            yield self.choices.prompt
        yield self.choices

    def _paint(self, choice: Choice[T], width: int) -> Line:
        room = min(self._label_width, width - 2)
        label = fitted_name(choice.label, room)
        return line(" ", label, "  ", (fitted(choice.note, width - width_of(label) - 3), "muted"))

    @on(RowList.Moved)
    def _moved(self) -> None:
        if self._on_move and self.choices.current:
            self._on_move(self.choices.current.value)

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        self.answer(self.choices.current.value if self.choices.current else None)
