"""Skills against agents."""

from functools import partial

from textual import on
from textual.app import ComposeResult

from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.diagnosis.comparison import AgentComparison, AgentRow, Cell
from skill_studio.present.compare import NO_SKILLS, reason_lines
from skill_studio.present.lines import BLANK, Line, Run, heading, line, to_action
from skill_studio.present.states import glyph, state_style, state_word
from skill_studio.services.compare import compare
from skill_studio.services.fixes import reach_plan
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import carry_out
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import fitted, fitted_name
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import Banner
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_LONGEST_AGENT = 8
_HEADER_LINES = 3
_NARROWEST_NAME = 18
_WIDEST_NAME = 34
_NARROWEST_CELL = 3
_CELL_MARGIN = 3
_WORDED_CELL = 10
_WIDEST_CELL = 15


class AgentsView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.columns = Banner(id="agents")
        self.columns.styles.height = _HEADER_LINES
        self.reasons = Page(id="reasons")
        self.table: RowList[AgentRow] = RowList(self._row, lambda row: row.name, id="comparison")
        self.table.placeholder = line(("Comparing…", "muted"))
        self.comparison: AgentComparison | None = None
        self._comparing: Job[AgentComparison] = Job(self, self._arrived)

    def compose(self) -> ComposeResult:
        yield from (self.columns, self.table, self.reasons)

    def show(self) -> None:
        catalog = self.state.on_disk
        work = partial(compare, catalog.world, catalog.survey.inputs, self.comparison)
        self._comparing.run_for(catalog, work)
        self._follow_tree()

    def _arrived(self, comparison: AgentComparison) -> None:
        self.comparison = comparison
        self.state.also_watch(catalog.reader for catalog in comparison.catalogs.values())
        self.table.placeholder = line((f"{NO_SKILLS} n writes one.", "muted"))
        self.table.show(comparison.rows)
        self.columns.show(self._header)
        self._follow_tree()

    def _follow_tree(self) -> None:
        skill = self.state.selected
        if self.comparison and skill and not self.table.has_focus:
            row = self.comparison.row_of(skill)
            if row:
                self.table.move_to(self.table.index_of(row.name) or 0, quietly=True)
        self._show_reasons()

    @on(RowList.Moved)
    def _show_reasons(self) -> None:
        row = self.table.current
        self.reasons.show(self._reasons(row), row and row.name)

    def _widths(self) -> tuple[int, int]:
        """The width of the names' column, and that of an agent's."""
        columns = self.comparison.columns if self.comparison else ()
        width = self.size.width - 1
        share = (width - _NARROWEST_NAME) // max(len(columns), 1)
        cell = min(max(share, _NARROWEST_CELL), _WIDEST_CELL)
        title_ends = (cell * at + len(column.agent) for at, column in enumerate(columns))
        taken = max([cell * len(columns), *title_ends])
        return min(width - taken, _WIDEST_NAME), cell

    def _header(self, _width: int) -> list[Line]:
        """The agents' names, which take turns on up to three lines if their columns are narrow."""
        name, cell = self._widths()
        columns = self.comparison.columns if self.comparison else ()
        step = _LONGEST_AGENT // cell + 1
        room = cell * step
        titles: list[Run] = []
        for column in columns:
            style = "title" if column.is_in_use else "muted"
            titles.append((column.agent[:room].ljust(room), style))
        rows = [line(" " * (name + cell * first), *titles[first::step]) for first in range(step)]
        return [BLANK, BLANK, *rows][-_HEADER_LINES:]

    def _row(self, row: AgentRow, _width: int) -> Line:
        name, width = self._widths()
        cells: list[Run] = []
        for cell in row.cells.values():
            text = fitted(glyph(cell.skill)[0] + _word(cell, width), width - 1)
            cells.append((f"{text} ", state_style(cell.skill)))
        return line(fitted_name(row.name, name - 1), " ", *cells)

    def _reasons(self, row: AgentRow | None) -> list[Line]:
        if row is None or self.comparison is None:
            return []
        lines = reason_lines(row, row.cells, _reach_link)
        lines += [BLANK, heading("Where the rules come from")]
        return lines + [
            line(f"  {each.agent:<9}", (each.evidence, "muted"), hang=11)
            for each in self.comparison.columns
        ]

    async def do_reach(self) -> None:
        row = self.table.current
        comparison = self.comparison
        if row is None or comparison is None:
            raise StudioError("Move to a skill first.")
        choices = [
            Choice(agent, agent, cell.advice) for agent, cell in row.cells.items() if cell.can_fix
        ]
        if not choices:
            raise StudioError(f"No link or edit would take {row.name} to another agent.")
        if agent := await Menu(f"Make {row.name} reach", choices).ask():
            await carry_out(self.state, partial(reach_plan, comparison, [row], agent))


def _reach_link(_agent: str, advice: str) -> Run:
    return advice, "accent", to_action("reach")


def _word(cell: Cell, width: int) -> str:
    """A cell's word. A narrow table has none, and leaves them to the reasons below it."""
    if width < _WORDED_CELL:
        return ""
    if cell.skill.cause is Cause.OTHER_AGENT_FOLDER:
        return "missing"
    word = state_word(cell.skill)
    if len(word) + _CELL_MARGIN > width:
        return word.partition(" ")[0]
    return word
