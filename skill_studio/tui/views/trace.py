"""The requests that load the chosen skills."""

import json
from functools import partial

from textual.app import ComposeResult

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.trace import Trace, TraceStep, trace
from skill_studio.present.lines import BLANK, Line, bar, heading, line, to_action
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.highlight import stretches
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.paint.no_skill import offer
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.page import Page

_TOTAL_FIGURES_WIDTH = 31
_ROLES = {
    "client": ("→ request ", "primary"),
    "model": ("← model   ", "secondary"),
    "local": ("· local   ", "accent"),
}


class TraceView(View):
    takes_focus = False

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.page = Page(id="trace")
        self.shows_json = False
        self._result: Trace | str = "Tracing…"
        self._tracing: Job[Trace | str] = Job(self, self._arrived)

    def compose(self) -> ComposeResult:
        yield self.page

    def show(self) -> None:
        wanted = (self.state.catalog, self.state.chosen)
        self._tracing.run_for(wanted, partial(_trace, *wanted))

    def _arrived(self, result: Trace | str) -> None:
        self._result = result
        self.page.show(self._lines, (self.state.selected_id, self.shows_json))

    def hints(self) -> dict[str, str]:
        return {
            "view_trace": "back to the budget",
            "source": "steps" if self.shows_json else "JSON",
        }

    def do_view_trace(self) -> None:
        self.follow(to_action("view_budget"))

    def do_source(self) -> None:
        self.shows_json = not self.shows_json
        self._arrived(self._result)
        self.post_message(self.Changed())

    def _lines(self, width: int) -> list[Line]:
        traced = self._result
        several = offer(
            self.state, "mark", "Select several skills in the tree to load them in turn"
        )
        if isinstance(traced, str):
            return [line(traced), BLANK, several]
        lines: list[Line] = []
        trip = None
        for step in traced.steps:
            if step.trip != trip:
                trip = step.trip
                if lines:
                    lines.append(BLANK)
                lines.append(heading(f"Round trip {trip}"))
            lines += self._step(step, width)
        lines += [BLANK, heading("Tokens in the context"), *_totals(traced, width)]
        return [
            *lines,
            line(traced.verdict),
            BLANK,
            *(line((note, "muted italic")) for note in traced.notes),
            BLANK,
            several,
        ]

    def _step(self, step: TraceStep, width: int) -> list[Line]:
        world = self.state.world
        lines = [spread([_ROLES[step.who], ""], [(f"~{step.tokens:,} tokens", "muted")], width)]
        lines.append(line("  ", world.without_scratch(step.summary), hang=2))
        if self.shows_json:
            body = world.without_scratch(json.dumps(step.body, indent=2, ensure_ascii=False))
            lines += map(_json_line, body.split("\n"))
        return lines


def _json_line(text: str) -> Line:
    indent = len(text) - len(text.lstrip())
    return Line(text, partial(stretches, text, "json"), hang=indent + 2, gutter=("  │ ", "faint"))


def _totals(traced: Trace, width: int) -> list[Line]:
    most = max(traced.last, traced.up_front, 1)

    def row(label: str, tokens: int, style: str) -> Line:
        share = bar(tokens / most, width - _TOTAL_FIGURES_WIDTH)
        return line(f"{label:<20}", (f"{tokens:>9,} ", "bold"), (share, style), wraps=False)

    return [
        row("At the start", traced.steps[0].tokens, "ok"),
        row("At the end", traced.last, "primary"),
        row("Every body up front", traced.up_front, "warn"),
    ]


def _trace(catalog: Catalog, skills: list[Skill]) -> Trace | str:
    if not skills:
        return "Move to a skill to see the requests that load it."
    try:
        return trace(catalog, skills)
    except StudioError as error:
        return str(error)
