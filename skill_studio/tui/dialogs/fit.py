"""The steps that `fit` proposes, of which the user may strike some out."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from skill_studio.changes.switches.fit_steps import FitGroup, FitStep
from skill_studio.present.fit import outcome_lines, shortcut_lines
from skill_studio.present.lines import Line, line
from skill_studio.services.fit import FitProposal, Proposer, in_groups
from skill_studio.tui.dialogs.dialog import TICKED, UNTICKED, Dialog
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import fitted_name, spread, width_of
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_OTHER_ROWS = 13


class FitDialog(Dialog[FitProposal]):
    DEFAULT_CSS = """
    FitDialog #outcome { height: 6; margin-top: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "strike"),
        Binding("enter", "go_on", priority=True),
    ]
    AUTO_FOCUS = "RowList"
    hints = (("space", "strike out or put back"), ("enter", "see the change"))
    leaving = "cancel"

    def __init__(self, proposal: FitProposal, without: Proposer, tip: str) -> None:
        super().__init__("Fit the budget")
        self.proposal = proposal
        self._without = without
        self._tip = tip
        self._struck: dict[str, FitStep] = {}
        self._name_width = 0
        self._proposing: Job[FitProposal] = Job(self, self._proposed)
        self.steps: RowList[FitGroup | FitStep] = RowList(self._row, _key)
        self.outcome = Page(id="outcome", can_focus=False)

    def contents(self) -> Iterable[Widget]:
        return self.steps, self.outcome

    def on_mount(self) -> None:
        self._show()
        self.steps.move_to(1)

    def _show(self) -> None:
        by_id = {step.id: step for step in self.proposal.all_steps} | self._struck
        rows: list[FitGroup | FitStep] = []
        for group, steps in groupby(in_groups(list(by_id.values())), key=lambda step: step.group):
            rows += [group, *steps]
        self._name_width = max((width_of(step.name) for step in by_id.values()), default=0)
        self.steps.show(rows)
        self.steps.styles.height = min(len(rows), max(self.app.size.height - _OTHER_ROWS, 3))
        self.outcome.show(self._outcome())

    def _row(self, row: FitGroup | FitStep, width: int) -> Line:
        if isinstance(row, FitGroup):
            note = _figures("Sends", "Would take") if row.is_saving else ""
            return spread([(row.value, "title")], [(note, "muted")], width)
        name_width = min(self._name_width, width // 2)
        name = fitted_name(row.name, name_width)
        if row.id in self._struck:
            return spread([UNTICKED, (name, "muted strike"), ("  struck out", "muted")], [], width)
        would_take = f"{row.wanted:,}" if row.wanted != row.sent else ""
        figures = _figures(f"{row.sent:,}", would_take) if row.wanted else ""
        why = row.why
        if width_of(TICKED, name, why, figures) + 3 > width:
            why = why.partition(", ")[0]
        return spread([TICKED, name, (f"  {why}", "muted")], [figures], width)

    def _outcome(self) -> list[Line]:
        proposal = self.proposal
        lines = outcome_lines(proposal, is_brief=True)
        lines += [line((text, "warn")) for text in proposal.plan.warnings]
        lines += shortcut_lines(proposal)
        if self._tip and not proposal.obstacle:
            lines.append(line((self._tip, "muted")))
        return lines

    def action_strike(self) -> None:
        row = self.steps.current
        steps = [each for each in self.steps.rows if isinstance(each, FitStep)]
        steps = [step for step in steps if step is row or step.group is row]
        if all(step.id in self._struck for step in steps):
            for step in steps:
                del self._struck[step.id]
        else:
            self._struck.update((step.id, step) for step in steps)
        self.steps.refresh()
        self._proposing.run(partial(self._without, set(self._struck)))

    def _proposed(self, proposal: FitProposal) -> None:
        self.proposal = proposal
        self._show()

    def action_go_on(self) -> None:
        if self._proposing.is_running:
            self.notify("Still working out what that changes.", timeout=2)
        elif self.proposal.plan.is_empty:
            self.notify("No step is left. Put one back with space.")
        else:
            self.answer(self.proposal)


def _figures(sent: str, would_take: str) -> str:
    return f"{sent:>6}{would_take:>11} "


def _key(row: FitGroup | FitStep) -> object:
    return row if isinstance(row, FitGroup) else row.id
