"""The ways to mend a problem, with what the highlighted one gains and changes."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.binding import Binding, BindingType
from textual.widget import Widget

from skill_studio.core.skill import Skill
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
_UNDECIDED = "This one is yours to decide. Pick with ↓ or a number."


class ShownRemedy(NamedTuple):
    remedy: Remedy | None
    """`None` for the row on which the dialog waits, where no choice is safe to take unread."""
    lines: list[Line]


def shown_remedies(catalog: Catalog, remedies: Sequence[Remedy]) -> list[ShownRemedy]:
    """The dialog's rows. It reads the disk."""
    # Several choices compare the same two folders.
    pairs = {_ids(each.compares): each.compares for each in remedies if each.compares}
    differences = {ids: difference_lines(catalog, *pair) for ids, pair in pairs.items()}
    rows = [_shown(catalog, each, differences.get(_ids(each.compares), [])) for each in remedies]
    if not (remedies and remedies[0].is_a_loss):
        return rows
    first = remedies[0]
    waiting = differences.get(_ids(first.compares)) or [line((f"With 1: {first.gain}", "warn"))]
    return [ShownRemedy(None, waiting), *rows]


def _ids(copies: Sequence[Skill] | None) -> tuple[str, ...]:
    return tuple(skill.id for skill in copies or ())


def _shown(catalog: Catalog, remedy: Remedy, difference: list[Line]) -> ShownRemedy:
    """The remedy with all that is to be read before choosing it."""
    lines = [line((remedy.gain, "warn" if remedy.is_a_loss else "ok"))]
    if remedy.then:
        lines.append(line(("The editor opens next.", "bold")))
    if difference:
        lines += [BLANK, *difference]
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
        self._numbered = [each for each in remedies if each.remedy]
        self.choices = RowList(self._paint, id)
        self.choices.show(remedies)
        self.choices.styles.height = min(len(remedies), _TALLEST_LIST)
        self.outcome = Page(id="outcome", can_focus=False)
        self._show_outcome()

    def contents(self) -> Iterable[Widget]:
        return self.about, self.choices, self.outcome

    def _paint(self, shown: ShownRemedy, width: int) -> Line:
        sign = "▸" if shown is self.choices.current else " "
        if shown.remedy is None:
            return line((f"{sign} ", "key"), (fitted(_UNDECIDED, width - 2), "muted"))
        number = self._numbered.index(shown) + 1
        return line((f"{sign} {number} ", "key"), fitted(shown.remedy.label, width - 4))

    @on(RowList.Moved)
    def _show_outcome(self) -> None:
        if shown := self.choices.current:
            self.outcome.show(list(map(_tight, shown.lines)), self.choices.cursor)

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        if self.choices.current and (remedy := self.choices.current.remedy):
            self.answer(remedy)
        else:
            self.notify(_UNDECIDED, timeout=2)

    def action_go_to(self, number: int) -> None:
        if number <= len(self._numbered):
            self.choices.move_to(self.choices.rows.index(self._numbered[number - 1]))

    def action_read(self, pages: int) -> None:
        self.outcome.action_page(pages)


def _tight(shown: Line) -> Line:
    """A diff's unchanged line takes one row, or it would push the change out of sight."""
    is_unchanged = shown.text.startswith(" ") and shown.hang == 1
    return shown._replace(wraps=False) if is_unchanged else shown


def _about(text: str, width: int) -> list[Line]:
    return [line((row, "warn")) for row in clipped(text, width, _MOST_ABOUT_ROWS)]
