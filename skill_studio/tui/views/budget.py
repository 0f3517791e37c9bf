"""Who keeps a description, and what would happen with another model, budget or setting."""

from dataclasses import replace
from functools import partial

from textual import on
from textual.app import ComposeResult

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Tier
from skill_studio.present.budget import LINE_BREAKS, STAND_IN_NOTE, figure_runs, verdict_runs
from skill_studio.present.costs import unit_note
from skill_studio.present.fit import nothing_to_do
from skill_studio.present.lines import BLANK, Hyperlink, Line, Run, line, to_action, to_skill
from skill_studio.present.states import TIER_STYLES
from skill_studio.services.costs import BudgetReport, budget_report
from skill_studio.services.fit import Proposer, prepare
from skill_studio.services.what_if import what_if_plan, with_next_level
from skill_studio.tui.dialogs.fit import FitDialog
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.flows.flow import carry_out
from skill_studio.tui.jobs import in_job
from skill_studio.tui.paint.layout import spread, width_of
from skill_studio.tui.state import AppState
from skill_studio.tui.views.budget_table import BudgetColumn, BudgetRow, BudgetTable
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import Banner, LinkClicked
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_STEP = 500
_SUMMARY_ROWS = 5
_MOST_DIGITS = 9
_NOTHING_LISTED = "Nothing is listed. n writes a skill, and i installs one."
# A pattern for each tier, so that the stacked bar reads without colour.
_FILLS = dict(zip(Tier, "▒▓█▓█▒", strict=True))


class BudgetView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.summary = Banner(id="allocation")
        self.table = BudgetTable()
        self.heading = Banner(id="budget-heading")
        self.entries: RowList[BudgetRow] = RowList(self._paint, lambda row: row.key, id="entries")
        self.entries.placeholder = line((_NOTHING_LISTED, "muted"))
        self.listing = Page(id="listing")
        self.listing.display = False

    def compose(self) -> ComposeResult:
        yield from (self.summary, self.heading, self.entries, self.listing)

    def show(self) -> None:
        report = budget_report(self.state.start)
        self.summary.styles.height = _SUMMARY_ROWS + (2 if unit_note(report.catalog.listing) else 0)
        self.summary.show(partial(self._summary, report))
        self.entries.show(self.table.rows(report))
        # A column is left for the scroll bar, whether or not it shows.
        self.heading.show(lambda width: self.table.heading(width - 1))
        if self.listing.display:
            self.listing.show(self._listing())
        self.show_selected()

    def show_selected(self) -> None:
        at = self.entries.index_of(self.state.selected_id)
        if at is not None and not self.entries.has_focus:
            self.entries.move_to(at, quietly=True)

    def _summary(self, report: BudgetReport, width: int) -> list[Line]:
        listing = report.catalog.listing
        subject: Run = ""
        if report.model:
            subject = (f" {report.model.name}", "secondary", to_action("model"))
        costs = report.tier_costs
        scale = max(listing.budget or 0, listing.used, 1)
        cells = {tier: max(round(width * costs[tier] / scale), 1) for tier in Tier if costs[tier]}
        excess = sum(cells.values()) - width
        if cells and excess > 0:
            cells[max(cells, key=cells.__getitem__)] -= excess
        stack = [(_FILLS[tier] * count, TIER_STYLES[tier]) for tier, count in cells.items()]
        legend: list[Run] = [
            (f"{_FILLS[tier]} {tier.label} {costs[tier]:,}  ", TIER_STYLES[tier]) for tier in cells
        ]
        if listing.line_breaks:
            legend.append((f"{LINE_BREAKS} {listing.line_breaks:,}  ", "muted"))
        figures = figure_runs(report)
        if report.model and width_of(*figures, subject) > width:
            legend.insert(0, (f"{report.model.name}  ", "secondary", to_action("model")))
            subject = ""
        fitting = len(legend)
        # The two spaces after the last entry may run off the edge.
        while fitting and width_of(*legend[:fitting]) > width + 2:
            fitting -= 1
        tried: list[Run] = [(" what if ", "warn on-warn"), " "] if self.state.is_trying else []
        return [
            spread(figures, [subject], width),
            line(*stack, ("░" * (width - sum(cells.values())), "faint")),
            line(*legend[:fitting]),
            line(*legend[fitting:]),
            line(*tried, *verdict_runs(report)),
            line((unit_note(listing), "muted")),
        ]

    def _paint(self, row: BudgetRow, _width: int) -> Line:
        return self.table.paint(row, self.entries.size.width - 1, self.state.tried_levels)

    def _listing(self) -> list[Line]:
        catalog = self.state.start
        listing = catalog.world.without_scratch(catalog.rules.lister.listing_text(catalog.listing))
        lines = [line(text, hang=2) for text in listing.split("\n")]
        if catalog.has_stand_ins:
            lines += [BLANK, line((STAND_IN_NOTE, "muted italic"))]
        return lines

    @on(RowList.Moved)
    def _moved(self) -> None:
        row = self.entries.current
        if row and row.members:
            self.follow(Hyperlink("row", row.key))
        elif row:
            self.follow(to_skill(row.key))

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        row = self.entries.current
        if row and row.members:
            self.table.opened ^= {row.key}
            self.show()

    @on(LinkClicked)
    def _clicked(self, message: LinkClicked) -> None:
        if message.link.kind == "sort":
            message.stop()
            self._sort_by(BudgetColumn(message.link.target))

    def do_sort(self) -> None:
        columns = list(BudgetColumn)
        following = (columns.index(self.table.column) + 1) % len(columns)
        self._sort_by(columns[following])

    def do_reverse(self) -> None:
        self._sort_by(self.table.column)

    def do_group(self) -> None:
        self.table.is_grouped = not self.table.is_grouped
        self._show_from_top()

    def _sort_by(self, column: BudgetColumn) -> None:
        self.table.sort_by(column)
        self._show_from_top()

    def _show_from_top(self) -> None:
        self.show()
        self.entries.move_to(0, quietly=not self.entries.has_focus)

    def do_listing(self) -> None:
        had_focus = self.has_focus_within
        self.listing.display = not self.listing.display
        self.entries.display = not self.listing.display
        self.heading.display = self.entries.display
        if had_focus:
            shown = self.listing if self.listing.display else self.entries
            shown.focus()
        self.show()

    def do_model(self) -> None:
        catalog = self.state.start
        models = catalog.rules.lister.models
        model = catalog.rules.lister.model(catalog.survey)
        if model is None or not models:
            raise StudioError(f"The model does not change the budget of {catalog.rules.title}.")
        following = 0
        if model.name in models:
            following = (models.index(model.name) + 1) % len(models)
        world = replace(self.state.world, model=models[following], budget=None)
        self.state.try_out(world, self.state.tried_levels)

    def do_more_budget(self) -> None:
        self._try_budget(self._budget() + _STEP)

    def do_less_budget(self) -> None:
        self._try_budget(max(self._budget() - _STEP, _STEP))

    async def do_set_budget(self) -> None:
        question = Question("Budget", str(self._budget()))
        answers = await Form("Try a budget", [question], _check_budget).ask()
        if answers:
            self._try_budget(int(answers[0].replace(",", "")))

    def do_what_if(self) -> None:
        state = self.state
        levels = with_next_level(state.on_disk, state.tried_levels, state.needs_skill())
        state.try_out(state.world, levels)

    async def do_fit(self) -> None:
        """Propose room for the selected skills, or with none selected, for those in use."""
        state = self.state
        without = await in_job(self._proposer, set(state.marked_ids))
        proposal = await in_job(without, set())
        if proposal.plan.is_empty:
            how_to_choose = f"select it with {state.key('mark')} first."
            raise StudioError(" ".join(nothing_to_do(proposal, how_to_choose)))
        tip = ""
        if not state.set_in_use:
            tip = f"To save today's choice as a set first, press esc and then {state.key('sets')}."
        agreed = await FitDialog(proposal, without, tip).ask()
        if agreed and await carry_out(state, lambda: agreed.plan):
            self.do_reset_budget()

    def _proposer(self, wanted_ids: set[str]) -> Proposer:
        catalog = self.state.without_trials()
        return prepare(catalog, [skill for skill in catalog.skills if skill.id in wanted_ids])

    async def do_apply_what_if(self) -> None:
        state = self.state
        budget = None
        if state.world.budget != state.given_world.budget:
            budget = state.world.budget
        if not state.tried_levels and budget is None:
            raise StudioError("Nothing is being tried. Try a level or a budget first.")
        levels = state.tried_levels
        if await carry_out(state, lambda: what_if_plan(state.without_trials(), levels, budget)):
            self.do_reset_budget()

    def do_reset_budget(self) -> None:
        self.state.try_out(self.state.given_world, {})

    def _budget(self) -> int:
        if self.state.start.listing.budget is None:
            raise StudioError(f"{self.state.start.rules.title} has no budget.")
        return self.state.world.budget or self.state.start.listing.budget

    def _try_budget(self, budget: int) -> None:
        self.state.try_out(replace(self.state.world, budget=budget), self.state.tried_levels)


def _check_budget(answers: list[str]) -> None:
    digits = answers[0].replace(",", "")
    if not (digits.isdecimal() and len(digits) <= _MOST_DIGITS and int(digits) > 0):
        raise StudioError("Type a whole number above 0.")
