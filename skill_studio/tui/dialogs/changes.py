"""The user's changes, each with its diff, and the choice of one to go back to."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widget import Widget

from skill_studio.present.change_list import change_place, change_time, reach_text
from skill_studio.present.lines import BLANK, Line, Run, line
from skill_studio.present.plans import plan_lines
from skill_studio.services.change_list import ListedChange, changes_up_to, shown_plan
from skill_studio.sources.world import World
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import fitted_name, width_of
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_WIDE_COLUMNS = 120
_FRAME_ROWS = 6
_Diff = tuple[list[Line], ListedChange]


class ChangesDialog(Dialog[ListedChange]):
    DEFAULT_CSS = """
    ChangesDialog #changes-and-diff { height: 1fr; }
    ChangesDialog #diff { border-top: solid $border-blurred; margin-right: 1; }
    ChangesDialog.beside #changes-and-diff { layout: horizontal; }
    ChangesDialog.beside RowList { width: 2fr; }
    ChangesDialog.beside #diff {
        width: 3fr;
        border-top: none;
        border-left: solid $border-blurred;
        padding-left: 1;
    }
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
        # The app's style sheet sizes every dialog's frame, and outranks DEFAULT_CSS.
        self.query_one(".frame").set_styles("width: 170; height: 100%; max-height: 50;")
        self._show_diff()

    def on_resize(self) -> None:
        is_wide = self.size.width >= _WIDE_COLUMNS
        self.set_class(is_wide, "beside")
        rows = min(len(self.changes.rows), max((self.size.height - _FRAME_ROWS) // 3, 1))
        self.changes.styles.height = "1fr" if is_wide else rows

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
            self.diff.show(self._heading(change), change.number)
            self._making.run(partial(self._diff, change))

    def _heading(self, change: ListedChange) -> list[Line]:
        reach = reach_text(changes_up_to(self.changes.rows, change))
        return [
            line((change.title, "title"), (change_place(change, self._world), "muted")),
            line(("enter", "key"), (f" {reach}, once you have seen the plan", "muted")),
            BLANK,
        ]

    def _diff(self, change: ListedChange) -> _Diff:
        return plan_lines(shown_plan(self._world, self.changes.rows, change), self._world), change

    def _made(self, diff: _Diff) -> None:
        lines, change = diff
        if change is self.changes.current:
            lines = lines or [line(("It changed none of your files.", "muted"))]
            self.diff.show([*self._heading(change), *lines], change.number)

    def action_page(self, pages: int) -> None:
        self.diff.action_page(pages)

    @on(RowList.Chosen)
    def action_go_back(self) -> None:
        self.answer(self.changes.current)
