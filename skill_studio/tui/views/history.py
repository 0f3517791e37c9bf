"""What the agent's own logs show."""

import time
from functools import partial

from textual import on
from textual.app import ComposeResult

from skill_studio.core.errors import StudioError
from skill_studio.core.text import plural
from skill_studio.evidence.history import History, PastConversation, Use
from skill_studio.tui.paint.lines import BLANK, Line, bar, fitted, heading, joined, line
from skill_studio.tui.studio import Studio
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_TALLEST_LIST = 7
_NAME_WIDTH = 28
_BAR_WIDTH = 8
_RUNS_A_LINE = 200


class HistoryView(View):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.conversations: RowList[PastConversation | None] = RowList(
            _row, lambda each: each and each.id, id="conversations"
        )
        self.page = Page(id="past")

    def compose(self) -> ComposeResult:
        yield from (self.conversations, self.page)

    def on_show(self) -> None:
        self.studio.read_history(again=True)

    def show(self) -> None:
        self.studio.read_history()
        past = self.studio.history.conversations if self.studio.history else ()
        self.conversations.display = bool(past)
        self.conversations.show([None, *past])
        self.conversations.styles.height = min(len(past) + 1, _TALLEST_LIST)
        self._show_page()

    @on(RowList.Moved)
    def _show_page(self) -> None:
        past = self.conversations.current
        if past:
            self.page.show(partial(_timeline, past), past.id)
        else:
            self.page.show(partial(_overall, self.studio.history))

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        if self.conversations.current:
            self.post_message(LinkClicked("do:replay"))

    def do_replay(self) -> None:
        history = self.studio.history
        past = self.conversations.current
        if past is None and history and history.conversations:
            past = history.conversations[0]
        if past is None or not past.steps:
            raise StudioError("Choose a conversation that touched a file.")
        self.studio.set_steps(past.steps)
        self.post_message(LinkClicked("do:view_pools"))


def _row(past: PastConversation | None, width: int) -> Line:
    if past is None:
        return line((" All conversations", "bold"))
    return line(f" {past.title}  ", (fitted(past.summary, width - len(past.title) - 3), "muted"))


def _overall(history: History | None, width: int) -> list[Line]:
    if history is None:
        return [line(("Reading the agent's logs…", "muted"))]
    lines = [line((history.note, "muted")), BLANK] if history.note else []
    if not history.conversations:
        return [
            *lines,
            line("Once Claude Code has run in this folder, press r to see what it listed and ran."),
        ]
    used = [use for use in history.uses if use.runs or use.failed]
    most = max((use.runs for use in used), default=0) or 1
    lines += [heading("Used", width, f"in {plural(len(history.conversations), 'conversation')}")]
    lines += [_use(use, most, width) for use in used] or [line(("No skill has run here.", "muted"))]
    if unused := history.never_used:
        names = joined(
            [(use.name, f"muted@skill:{use.skill.id}") for use in unused if use.skill],
            (", ", "muted"),
        )
        lines += [BLANK, heading("Never used", width, f"{len(unused):,}")]
        for at in range(0, len(names), _RUNS_A_LINE):
            lines.append(line(*names[at : at + _RUNS_A_LINE]))
    if history.compared:
        lines += [BLANK, heading("Against our prediction", width, history.compared.title)]
        for difference in history.differences:
            style = "muted" if difference.explanation else "warn"
            lines.append(line((difference.sentence, style), hang=2))
        if not history.differences:
            lines.append(line(("The logged listing is just what we predict.", "ok")))
    return lines


def _use(use: Use, most: int, width: int) -> Line:
    name = fitted(use.name, min(_NAME_WIDTH, width // 3))
    style = f"text@skill:{use.skill.id}" if use.skill else "muted"
    share = f" {bar(use.runs / most, _BAR_WIDTH):<{_BAR_WIDTH}} "
    return line((name, style), (share, "ok"), (use.summary, "muted"), hang=len(name + share))


def _timeline(past: PastConversation, width: int) -> list[Line]:
    lines = [heading(past.title, width, " · ".join(filter(None, (past.version, past.model))))]
    sent: list[Line] = []
    for when, summary, entries in past.timeline:
        clock = time.strftime("%H:%M:%S", time.localtime(when))
        lines.append(line((f"{clock}  ", "muted"), (summary, "ok" if entries else ""), hang=10))
        if entries:
            sent += [BLANK, heading("Listed", width, clock)]
            sent += [line(entry, hang=2) for entry in entries]
    return lines + sent
