"""The steps that `fit` proposes, of which the user may strike some out."""

from collections.abc import Callable, Iterable, Set
from functools import partial
from itertools import groupby
from typing import ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.widget import Widget

from skill_studio.changes.switches.fit_proposal import Proposal, in_groups
from skill_studio.changes.switches.fit_steps import FitStep, Group
from skill_studio.core.phrases import first_few
from skill_studio.present.lines import Hyperlink, Line, Run, line
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import fitted_name, spread, width_of
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_OTHER_ROWS = 13
_MOST_NAMED = 3


class FitDialog(Dialog[Proposal]):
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

    def __init__(
        self, proposal: Proposal, without: Callable[[Set[str]], Proposal], tip: str
    ) -> None:
        """`without` proposes again, and does without the steps that have these ids."""
        super().__init__("Fit the budget")
        self.proposal = proposal
        self._without = without
        self._tip = tip
        self._struck: dict[str, FitStep] = {}
        self._shortcut = proposal.shortcut
        self._name_width = 0
        self._proposing: Job[tuple[Proposal, str]] = Job(self, self._proposed)
        self.steps: RowList[Group | FitStep] = RowList(self._row, _key)
        self.outcome = Page(id="outcome")
        self.outcome.can_focus = False

    def contents(self) -> Iterable[Widget]:
        return self.steps, self.outcome

    def on_mount(self) -> None:
        self._show()
        self.steps.move_to(1)

    def _show(self) -> None:
        by_id = {step.id: step for step in self.proposal.all_steps} | self._struck
        rows: list[Group | FitStep] = []
        for group, steps in groupby(in_groups(list(by_id.values())), key=lambda step: step.group):
            rows += [group, *steps]
        self._name_width = max((width_of(step.name) for step in by_id.values()), default=0)
        self.steps.show(rows)
        self.steps.styles.height = min(len(rows), max(self.app.size.height - _OTHER_ROWS, 3))
        self.outcome.show(self._outcome)

    def _row(self, row: Group | FitStep, width: int) -> Line:
        if isinstance(row, Group):
            note = "saves " if row.is_saving else ""
            return spread([(row.value, "title")], [(note, "muted")], width)
        name_width = min(self._name_width, width // 2)
        name = fitted_name(row.name, name_width)
        if row.id in self._struck:
            left: list[Run] = [
                ("[ ] ", "muted", Hyperlink("option")),
                (name, "muted strike"),
                ("  struck out", "muted"),
            ]
            return spread(left, [], width)
        saves = f" {row.saves:,} " if row.saves else ""
        return spread(
            [("[✓] ", "ok", Hyperlink("option")), name, (f"  {row.why}", "muted")], [saves], width
        )

    def _outcome(self, _width: int) -> list[Line]:
        proposal = self.proposal
        if proposal.obstacle:
            return [line((proposal.obstacle, "bad"))]
        before = proposal.before.listing
        after = proposal.after.listing
        figures = f"It wants {before.wanted:,} {before.unit_word} now"
        figures += f", and then {after.wanted:,} of {after.budget or 0:,}."
        cut = [skill.name for skill in proposal.still_cut]
        lines = [line((proposal.summary, "" if cut else "ok")), line((figures, "muted"))]
        if cut:
            lines.append(line((f"Still cut: {first_few(cut, _MOST_NAMED)}.", "warn")))
        lines += [line((text, "warn")) for text in proposal.plan.warnings]
        return lines + [line((text, "muted")) for text in (self._shortcut, self._tip) if text]

    @on(LinkClicked)
    def _clicked(self, message: LinkClicked) -> None:
        if message.link.kind == "option":
            message.prevent_default().stop()
            self.action_strike()

    def action_strike(self) -> None:
        row = self.steps.current
        if isinstance(row, Group):
            chosen = [each for each in self.steps.rows if _is_in(each, row)]
        else:
            chosen = [row] if row else []
        steps = [each for each in chosen if isinstance(each, FitStep)]
        if all(step.id in self._struck for step in steps):
            for step in steps:
                del self._struck[step.id]
        else:
            self._struck.update((step.id, step) for step in steps)
        self.steps.refresh()
        self._proposing.run(partial(self._propose, set(self._struck)))

    def _propose(self, struck: Set[str]) -> tuple[Proposal, str]:
        proposal = self._without(struck)
        return proposal, proposal.shortcut

    def _proposed(self, result: tuple[Proposal, str]) -> None:
        self.proposal, self._shortcut = result
        self._show()

    def action_go_on(self) -> None:
        if self._proposing.is_running:
            self.notify("Still working out what that changes.", timeout=2)
        elif self.proposal.plan.is_empty:
            self.notify("No step is left. Put one back with space.")
        else:
            self.answer(self.proposal)


def _key(row: Group | FitStep) -> object:
    return row if isinstance(row, Group) else row.id


def _is_in(row: Group | FitStep, group: Group) -> bool:
    return isinstance(row, FitStep) and row.group is group
