"""Skills against agents."""

from functools import partial

from textual import on
from textual.app import ComposeResult

from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.diagnosis.comparison import AgentComparison, AgentRow, Cell
from skill_studio.engine.catalog import Catalog
from skill_studio.present.compare import NO_SKILLS, reason_lines
from skill_studio.present.lines import BLANK, Line, Run, heading, line, to_action
from skill_studio.present.states import glyph, state_style, state_word
from skill_studio.services.compare import compare
from skill_studio.services.reach import reach_plan
from skill_studio.services.remedies.remedy import Remedy
from skill_studio.tui.fixables import Fixable
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import fitted, fitted_name, spread
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import Banner
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_NARROWEST_NAME = 24
_WIDEST_NAME = 44
_WORDED_CELL = 14


class AgentsView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.columns = Banner(id="agents")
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
        is_first = self.comparison is None
        self.comparison = comparison
        self.state.also_watch(catalog.reader for catalog in comparison.catalogs.values())
        self.table.placeholder = line((f"{NO_SKILLS} n writes one.", "muted"))
        self.table.show(comparison.rows)
        self.columns.show(self._header)
        self._follow_tree(is_first=is_first)
        self.post_message(self.Changed())

    def _follow_tree(self, *, is_first: bool = False) -> None:
        skill = self.state.selected
        if self.comparison and skill and (is_first or not self.has_focus_within):
            row = self.comparison.row_of(skill)
            if row:
                self.table.move_to(self.table.index_of(row.name) or 0, quietly=True)
        self._show_reasons()

    @on(RowList.Moved)
    def _show_reasons(self) -> None:
        row = self.table.current
        self.reasons.show(self._reasons(row), row and row.name)

    @property
    def subject(self) -> str | None:
        if not (self.has_focus_within and self.comparison):
            return None
        row = self.table.current
        skill_id = (
            row.cells[self.state.agent].skill.id if row and self.state.agent in row.cells else ""
        )
        return skill_id if skill_id in self.state.catalog.by_id else ""

    def fixable(self) -> Fixable | None:
        row = self.table.current
        if row is None or self.comparison is None:
            return None
        selected = self.state.selected
        is_chosen = self.has_focus_within or (selected and self.comparison.row_of(selected) is row)
        if not (is_chosen and any(cell.can_fix for cell in row.cells.values())):
            return super().fixable()
        missed = [agent for agent, cell in row.cells.items() if not cell.state.is_listed]
        about = f"It is not listed for {', '.join(missed)}."
        return Fixable(row.name, about, partial(_remedies, self.comparison, row))

    def _widths(self) -> tuple[int, list[int]]:
        """The width of the names' column, and those of the agents': none if they do not fit."""
        columns = self.comparison.columns if self.comparison else ()
        width = self.size.width - 1
        for least in (_WORDED_CELL, 0):
            cells = [max(len(column.agent) + 1, least) for column in columns]
            if width - sum(cells) >= _NARROWEST_NAME:
                return min(width - sum(cells), _WIDEST_NAME), cells
        return width, []

    def _header(self, width: int) -> list[Line]:
        name, widths = self._widths()
        if not (widths and self.comparison):
            return [spread([("Skill", "title")], [("Listed for", "title")], width - 1)]
        titles = [
            (column.agent.ljust(room), "title" if column.is_in_use else "muted")
            for column, room in zip(self.comparison.columns, widths, strict=True)
        ]
        return [line(" " * name, *titles)]

    def _row(self, row: AgentRow, _width: int) -> Line:
        name, widths = self._widths()
        if not widths:
            listed = sum(cell.state.is_listed for cell in row.cells.values())
            count = (
                f" {listed} of {len(row.cells)}",
                "ok" if listed == len(row.cells) else "muted",
            )
            return spread([row.name], [count], name, is_name=True)
        cells: list[Run] = []
        for cell, room in zip(row.cells.values(), widths, strict=True):
            text = glyph(cell.skill)[0] + (_word(cell) if room >= _WORDED_CELL else "")
            cells.append((f"{fitted(text, room - 1)} ", state_style(cell.skill)))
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


def _remedies(comparison: AgentComparison, row: AgentRow, _catalog: Catalog) -> list[Remedy]:
    """A choice for each agent that a link or an edit would reach."""
    remedies = []
    refusals = []
    for agent, cell in row.cells.items():
        try:
            if cell.can_fix:
                plan = reach_plan(comparison, [row], agent)
                remedies.append(Remedy(f"Make it reach {agent}", cell.advice, plan))
        except StudioError as error:
            refusals.append(str(error))
    if not remedies:
        raise StudioError(*refusals)
    return remedies


def _reach_link(_agent: str, advice: str) -> Run:
    return advice, "accent", to_action("fix")


def _word(cell: Cell) -> str:
    return "missing" if cell.skill.cause is Cause.OTHER_AGENT_FOLDER else state_word(cell.skill)
