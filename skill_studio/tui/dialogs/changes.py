"""The user's changes, each with its diff, and the choice of one to go back to."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widget import Widget

from skill_studio.present.change_list import change_place, change_time, reach_text
from skill_studio.present.lines import BLANK, Line, Run, heading, line
from skill_studio.present.plans import plan_lines
from skill_studio.services.change_list import ListedChange, changes_up_to, shown_plan
from skill_studio.sources.world import World
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import fitted_name, ruled, width_of
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_WIDE_COLUMNS = 120
_WIDEST = 170
_OTHER_ROWS = 7
_Diff = tuple[list[Line], ListedChange]


class ChangesDialog(Dialog[ListedChange]):
    DEFAULT_CSS = """
    ChangesDialog.beside #changes-and-diff { layout: horizontal; }
    ChangesDialog.beside RowList { width: 3fr; }
    ChangesDialog.beside #diff { width: 4fr; margin-left: 2; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "go_back", priority=True),
        Binding("pagedown", "page(1)", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("q", "leave"),
    ]
    AUTO_FOCUS = "RowList"
    hints = (("enter", "undo or redo to here"), ("pagedown", "more of the diff"))

    def __init__(
        self, world: World, changes: Sequence[ListedChange], current: ListedChange | None = None
    ) -> None:
        super().__init__("Your changes")
        self._world = world
        self._making: Job[_Diff] = Job(self, self._made)
        self.changes: RowList[ListedChange] = RowList(self._row, lambda change: change.number)
        self.changes.show(changes)
        current = current or next((each for each in changes if not each.is_undone), changes[-1])
        self.changes.cursor = changes.index(current)
        self.diff = Page(id="diff", can_focus=False)

    def contents(self) -> Iterable[Widget]:
        yield Container(self.changes, self.diff, id="changes-and-diff")

    def on_mount(self) -> None:
        # The app's style sheet gives every dialog a width, and outranks DEFAULT_CSS.
        self.query_one(".frame").styles.width = _WIDEST
        self._show_diff()

    def on_resize(self) -> None:
        is_wide = self.size.width >= _WIDE_COLUMNS
        self.set_class(is_wide, "beside")
        room = max(self.size.height - _OTHER_ROWS, 2)
        self.query_one("#changes-and-diff").styles.height = room
        rows = min(len(self.changes.rows), max(room * 2 // 5, 1))
        self.changes.styles.height = room if is_wide else rows

    def _row(self, change: ListedChange, width: int) -> Line:
        state: Run = (" undone" if change.is_undone else "", "warn")
        when: Run = (f" {change_time(change, '%b %d %H:%M')} ", "muted")
        room = width - width_of(state, when) - 1
        place = change_place(change, self._world)
        place_room = min(width_of(place), max(room - width_of(change.title), room // 3))
        title_room = min(width_of(change.title), room - place_room)
        style = "muted" if change.is_undone or change.fault else ""
        title = (fitted_name(change.title, title_room), style)
        return line(" ", title, (fitted_name(place, room - title_room), "muted"), state, when)

    @on(RowList.Moved)
    def _show_diff(self) -> None:
        if change := self.changes.current:
            self.diff.show(partial(self._page, change, []), change.number)
            self._making.run(partial(self._diff, change))

    def _page(self, change: ListedChange, diff: list[Line], width: int) -> list[Line]:
        reach = reach_text(changes_up_to(self.changes.rows, change))
        lines = [ruled(heading(change.title), width)]
        if folder := change.other_folder(self._world):
            lines.append(line((f"Made in {self._world.pretty(folder)}.", "muted")))
        return [*lines, line((f"Enter {reach}, and asks first.", "muted")), BLANK, *diff]

    def _diff(self, change: ListedChange) -> _Diff:
        return plan_lines(shown_plan(self._world, self.changes.rows, change), self._world), change

    def _made(self, diff: _Diff) -> None:
        lines, change = diff
        if change is self.changes.current:
            lines = lines or [line(("It changed none of your files.", "muted"))]
            self.diff.show(partial(self._page, change, lines), change.number)

    def action_page(self, pages: int) -> None:
        self.diff.action_page(pages)

    @on(RowList.Chosen)
    def action_go_back(self) -> None:
        self.answer(self.changes.current)
