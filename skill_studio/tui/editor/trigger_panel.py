"""A skill's trigger tests, run against the description as it is typed."""

from functools import partial

from textual.app import ComposeResult
from textual.message import Message

from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import Line, line
from skill_studio.present.triggers import fault_text, suite_count, taker
from skill_studio.services.triggers import suite_of
from skill_studio.triggers.suite import Suite, TriggerResult
from skill_studio.tui.editor.partial_repaint import SidePage
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import fitted, spread, width_of
from skill_studio.tui.state import AppState
from skill_studio.tui.widgets.panel import Panel

# Every listed skill is weighed anew, so this waits for a pause in the typing.
_PATIENCE = 0.5
_TALLEST = 10
_BY_HAND = ("Or write in evals/triggers.json:", '[{"query": "…", "should_trigger": true}]')


class TriggerPanel(Panel):
    BORDER_TITLE = "Trigger tests"

    class Tested(Message):
        pass

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        self.page = SidePage(id="triggers", can_focus=False)
        self.page.styles.height = 1
        self.suite: Suite | None = None
        self._testing: Job[Suite | None] = Job(self, self._tested, _PATIENCE)

    def compose(self) -> ComposeResult:
        yield self.page

    def follow(self, catalog: Catalog, skill: Skill) -> None:
        self._testing.run_for(catalog, partial(suite_of, catalog, skill))

    def _tested(self, suite: Suite | None) -> None:
        self.suite = suite
        note = ""
        if suite and suite.results:
            note = f"{suite_count(suite, suite.passed)} pass, judged by shared words"
        self.caption(self.BORDER_TITLE, note)
        self.page.styles.height = min(len(self._lines(self.size.width)), _TALLEST)
        self.page.show(self._lines)
        self.post_message(self.Tested())

    def _lines(self, width: int) -> list[Line]:
        suite = self.suite
        if suite is None:
            key = self.state.key("should_trigger")
            advice = [f"None yet. Try a request in the Skill view, and press {key}.", *_BY_HAND]
            return [_row(text, "muted", width) for text in advice]
        lines = [_row(fault_text(each.path.name, each), "bad", width) for each in suite.faults]
        if suite.note:
            lines.append(_row(suite.note, "muted", width))
        misses_first = sorted(suite.results, key=lambda result: not result.is_miss)
        return lines + [_result_line(result, width) for result in misses_first]


def _row(text: str, style: str, width: int) -> Line:
    return line((fitted(f" {text}", width), style), wraps=False)


def _result_line(result: TriggerResult, width: int) -> Line:
    verdict = (" ✓ pass ", "ok") if result.passed else (" ✗ miss ", "bad bold")
    negation = "" if result.trigger.should_trigger else "not: "
    arrow = f" → {taker(result)}"
    if not result.is_judged:
        verdict, arrow = (" ? ", "warn"), " → not judged: another language"
    arrow = fitted(arrow, min(width_of(arrow), width // 2))
    style = "warn" if result.is_miss else "muted"
    return spread([verdict, (negation, "muted"), result.trigger.prompt], [(arrow, style)], width)
