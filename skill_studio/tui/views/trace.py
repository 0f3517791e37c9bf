"""The requests that load the chosen skills."""

import json
from functools import partial

from textual.app import ComposeResult

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.trace import Step, Trace, trace
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.highlight import stretches
from skill_studio.tui.paint.lines import BLANK, Line, bar, heading, line, spread
from skill_studio.tui.studio import Studio
from skill_studio.tui.views.overview import offer
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.page import Page

_ROLES = {
    "client": ("→ request ", "primary"),
    "model": ("← model   ", "secondary"),
    "local": ("· local   ", "accent"),
}


class TraceView(View):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.page = Page(id="trace")
        self.shows_json = False
        self._traced: tuple[Catalog, list[Skill]] | None = None
        self._result: Trace | str = "Tracing…"
        self._tracing: Job[Trace | str] = Job(self, self._arrived)

    def compose(self) -> ComposeResult:
        yield self.page

    def show(self) -> None:
        if (wanted := (self.studio.catalog, self.studio.chosen)) != self._traced:
            self._traced = wanted
            self._tracing.run(partial(_trace, *wanted))

    def _arrived(self, result: Trace | str) -> None:
        self._result = result
        self.page.show(self._lines, (self.studio.selected_id, self.shows_json))

    def do_json(self) -> None:
        self.shows_json = not self.shows_json
        self._arrived(self._result)

    def _lines(self, width: int) -> list[Line]:
        traced = self._result
        several = offer(
            self.studio, "mark", "Select several skills in the tree to load them in turn"
        )
        if isinstance(traced, str):
            return [line(traced), BLANK, several]
        lines: list[Line] = []
        for at, step in enumerate(traced.steps):
            if at == 0 or step.trip != traced.steps[at - 1].trip:
                lines += [*([BLANK] if at else []), heading(f"Round trip {step.trip}", width)]
            lines += self._step(step, width)
        most = max(traced.last, traced.up_front, 1)
        totals = {
            "At the start": traced.steps[0].tokens,
            "At the end": traced.last,
            "Every body up front": traced.up_front,
        }
        lines += [BLANK, heading("Tokens in the context", width)]
        lines += [
            line(
                f"{label:<20}",
                (f"{tokens:>9,} ", "bold"),
                (bar(tokens / most, width - 31), style),
                wraps=False,
            )
            for (label, tokens), style in zip(
                totals.items(), ("ok", "primary", "warn"), strict=True
            )
        ]
        return [
            *lines,
            line(traced.verdict),
            BLANK,
            *(line((note, "muted italic")) for note in traced.notes),
            BLANK,
            several,
        ]

    def _step(self, step: Step, width: int) -> list[Line]:
        world = self.studio.world
        lines = [spread([_ROLES[step.who], ""], [(f"~{step.tokens:,} tok", "muted")], width)]
        lines.append(line("  ", world.without_scratch(step.summary), hang=2))
        if self.shows_json:
            texts = world.without_scratch(
                json.dumps(step.body, indent=2, ensure_ascii=False)
            ).split("\n")
            lines += [
                Line(
                    text,
                    partial(stretches, text, "json"),
                    len(text) - len(text.lstrip()) + 2,
                    ("  │ ", "faint"),
                )
                for text in texts
            ]
        return lines


def _trace(catalog: Catalog, skills: list[Skill]) -> Trace | str:
    try:
        return (
            trace(catalog, skills)
            if skills
            else "Move to a skill to see the requests that load it."
        )
    except StudioError as error:
        return str(error)
