"""The ways to mend a problem, with what the highlighted one gains and changes."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.binding import Binding, BindingType
from textual.widget import Widget

from skill_studio.engine.catalog import Catalog
from skill_studio.present.duplicates import difference_lines
from skill_studio.present.lines import BLANK, Line, heading, line
from skill_studio.present.plans import plan_lines
from skill_studio.services.remedies.remedy import CopyCommand, OpenEditor, Remedy, RunAction
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.paint.layout import clipped, fitted
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_MOST_ABOUT_ROWS = 3
_TALLEST_LIST = 9


class ShownRemedy(NamedTuple):
    remedy: Remedy
    lines: list[Line]


def shown_remedy(catalog: Catalog, remedy: Remedy) -> ShownRemedy:
    """The remedy with all that is to be read before choosing it. It reads the disk."""
    lines = [line((remedy.gain, "ok"))]
    if remedy.compares:
        lines += [BLANK, *difference_lines(catalog, *remedy.compares)]
    match remedy.step:
        case OpenEditor(path, number, _):
            place = catalog.world.pretty(path) + (f", line {number}" if number else "")
            lines += [BLANK, line(("Opens ", "muted"), place)]
        case CopyCommand(command):
            lines += [BLANK, line((command, "accent"))]
        case RunAction():
            pass
        case plan:
            lines += [BLANK, heading("The change"), *plan_lines(plan, catalog.world)]
    return ShownRemedy(remedy, lines)


class RemedyDialog(Dialog[Remedy]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown,space", "read(1)", priority=True),
        Binding("pageup", "read(-1)", priority=True),
        *(Binding(str(number), f"go_to({number})") for number in range(1, _TALLEST_LIST + 1)),
    ]
    AUTO_FOCUS = "RowList"
    hints = (("enter", "do it"), ("down", "next choice"), ("pagedown", "read on"))
    leaving = "cancel"

    def __init__(self, title: str, about: str, remedies: Sequence[ShownRemedy]) -> None:
        super().__init__(title)
        self.about = Page(id="about", can_focus=False)
        self.about.fits_content = True
        self.about.show(partial(_about, about))
        self.about.display = bool(about)
        self.choices = RowList(self._paint, id)
        self.choices.show(remedies)
        self.choices.styles.height = min(len(remedies), _TALLEST_LIST)
        self.outcome = Page(id="outcome", can_focus=False)
        self._show_outcome()

    def contents(self) -> Iterable[Widget]:
        return self.about, self.choices, self.outcome

    def _paint(self, shown: ShownRemedy, width: int) -> Line:
        number = next(at for at, each in enumerate(self.choices.rows, 1) if each is shown)
        sign = "▸" if shown is self.choices.current else " "
        return line((f"{sign} {number} ", "key"), fitted(shown.remedy.label, width - 4))

    @on(RowList.Moved)
    def _show_outcome(self) -> None:
        if shown := self.choices.current:
            self.outcome.show(shown.lines, self.choices.cursor)

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        self.answer(self.choices.current.remedy if self.choices.current else None)

    def action_go_to(self, number: int) -> None:
        self.choices.move_to(number - 1)

    def action_read(self, pages: int) -> None:
        self.outcome.action_page(pages)


def _about(text: str, width: int) -> list[Line]:
    return [line((row, "warn")) for row in clipped(text, width, _MOST_ABOUT_ROWS)]
