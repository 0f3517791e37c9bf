"""What the agent's own logs show."""

import time
from functools import partial

from textual import on
from textual.app import ComposeResult

from skill_studio.core.errors import StudioError
from skill_studio.core.text import plural
from skill_studio.evidence.history import History
from skill_studio.evidence.past_conversation import Moment, PastConversation
from skill_studio.evidence.skill_story import story_of
from skill_studio.evidence.use_tally import Use
from skill_studio.present.lines import (
    BLANK,
    Line,
    Run,
    bar,
    heading,
    joined,
    line,
    to_action,
    to_skill,
)
from skill_studio.tui.history_feed import HistoryFeed
from skill_studio.tui.paint.layout import fitted, fitted_name
from skill_studio.tui.state import AppState
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_TALLEST_LIST = 7
_LATEST_MOMENTS = 4
_NAME_WIDTH = 28
_BAR_WIDTH = 8
_RUNS_A_LINE = 200


class HistoryView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.conversations: RowList[PastConversation | None] = RowList(
            self._row, lambda each: each and each.id, id="conversations"
        )
        self.conversations.display = False
        self.page = Page(id="past")
        self._everywhere_feed: HistoryFeed | None = None
        self._everywhere: History | None = None

    def compose(self) -> ComposeResult:
        yield from (self.conversations, self.page)

    def on_unmount(self) -> None:
        if self._everywhere_feed:
            self._everywhere_feed.close()

    @property
    def history(self) -> History | None:
        return self._everywhere if self._everywhere_feed else self.state.history

    def show(self) -> None:
        self.state.read_history()
        if self._everywhere_feed:
            self._everywhere_feed.follow(self.state.on_disk)
        past = self.history.conversations if self.history else ()
        if self.history:
            # Hiding it only while other logs are read would take the focus from it.
            self.conversations.display = bool(past)
        self.conversations.show([None, *past])
        self.conversations.styles.height = min(len(past) + 1, _TALLEST_LIST)
        self.conversations.refresh()
        self._show_page()

    def _row(self, past: PastConversation | None, width: int) -> Line:
        if past is None:
            whose = "all projects" if self._everywhere_feed else "this project"
            return line((f" All conversations of {whose}", "bold"), ("  live", "ok"))
        about = past.summary
        if self._everywhere_feed:
            about = f"{past.project}  {about}"
        return line(f" {past.title}  ", (fitted(about, width - len(past.title) - 3), "muted"))

    @on(RowList.Moved)
    def _show_page(self) -> None:
        past = self.conversations.current
        self.page.show(partial(self._lines, past), past.id if past else None)

    def _lines(self, past: PastConversation | None, width: int) -> list[Line]:
        if past:
            return [*self._of_selected(past), *_timeline(past, width)]
        history = self.history
        if history is None:
            return [line(("Reading the agent's logs…", "muted"))]
        if self.state.catalog.rules.logs is None:
            return [line((history.note, "muted"))]
        return _overall(history, width)

    def _of_selected(self, past: PastConversation) -> list[Line]:
        skill = self.state.selected
        if skill is None or not past.folder or not past.listings:
            return []
        clause = story_of(past, skill.name).clause
        key = (f" {self.state.key('why_then')} ", "key on-accent", to_action("why_then"))
        return [
            line(
                (skill.name, "bold"),
                f": {clause}. ",
                key,
                ("\xa0why", "text", to_action("why_then")),
            ),
            BLANK,
        ]

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        if self.conversations.current:
            self.post_message(LinkClicked(to_action("replay")))

    def _meant(self) -> PastConversation:
        """The conversation under the cursor, or else this project's last."""
        past = self.conversations.current
        if past and not past.folder:
            raise StudioError(f"That conversation is another project's: {past.project}.")
        if past:
            return past
        history = self.state.history
        if history is None or not history.conversations:
            raise StudioError("No conversation in this project is logged.")
        return history.conversations[0]

    def do_replay(self) -> None:
        steps = self._meant().steps
        if not steps:
            raise StudioError("Choose a conversation that touched a file.")
        self.state.set_steps(steps)
        self.post_message(LinkClicked(to_action("view_pools")))

    def do_why_then(self) -> None:
        self.state.asked_conversation = self._meant().id
        self.post_message(LinkClicked(to_action("view_why")))

    def do_all_projects(self) -> None:
        if self._everywhere_feed:
            self._everywhere_feed.close()
            self._everywhere_feed = None
        else:
            self._everywhere_feed = HistoryFeed(self, self._everywhere_read, everywhere=True)
        self.show()
        self.conversations.move_to(0)

    def _everywhere_read(self, history: History) -> None:
        self._everywhere = history
        if self.display:
            self.show()


def _overall(history: History, width: int) -> list[Line]:
    lines = [line((history.note, "muted")), BLANK] if history.note else []
    if not history.conversations and not history.used:
        return [*lines, line("Once the agent runs in this folder, what it does shows here.")]
    if history.conversations:
        lines += _latest(history.conversations[0], width)
    used = history.used
    counts = [_times(use, history) for use in used]
    most = max(counts, default=0) or 1
    lines.append(heading("Used", f"in {plural(len(history.conversations), 'conversation')}"))
    for use, count in zip(used, counts, strict=True):
        lines.append(_use(use, count / most, width))
    if not used:
        lines.append(line(("No skill has run here.", "muted")))
    lines += _names("Used elsewhere, or before these logs", history.used_elsewhere, width)
    lines += _names("Never used", history.never_used, width)
    if history.compared and not history.is_everywhere:
        lines += [BLANK, heading("Against our prediction", history.compared.title)]
        for difference in history.differences:
            style = "muted" if difference.explanation else "warn"
            lines.append(line(f"{difference.name}  ", (difference.sentence, style), hang=2))
        if not history.differences:
            lines.append(line(("The logged listing is just what we predict.", "ok")))
    return lines


def _latest(past: PastConversation, width: int) -> list[Line]:
    """What the agent has just done stays in sight, however long its conversation grows."""
    moments = [_moment(each) for each in past.timeline[-_LATEST_MOMENTS:]]
    if not moments:
        return []
    return [heading("Latest", past.title), *moments, BLANK]


def _moment(moment: Moment) -> Line:
    style = "ok" if moment.lines else ""
    return line((f"{_clock(moment)}  ", "muted"), (moment.summary, style), hang=10)


def _clock(moment: Moment) -> str:
    return time.strftime("%H:%M:%S", time.localtime(moment.when))


def _times(use: Use, history: History) -> int:
    if history.is_everywhere:
        return max(use.runs, use.counted.times)
    return use.runs


def _names(title: str, uses: list[Use], width: int) -> list[Line]:
    if not uses:
        return []
    links = [(use.name, "muted", to_skill(use.skill.id)) for use in uses if use.skill]
    names = joined(links, (", ", "muted"))
    lines = [BLANK, heading(title, f"{len(uses):,}")]
    for at in range(0, len(names), _RUNS_A_LINE):
        lines.append(line(*names[at : at + _RUNS_A_LINE]))
    return lines


def _use(use: Use, fraction: float, width: int) -> Line:
    name = fitted_name(use.name, min(_NAME_WIDTH, width // 3))
    label: Run = (name, "text", to_skill(use.skill.id)) if use.skill else (name, "muted")
    share = f" {bar(fraction, _BAR_WIDTH):<{_BAR_WIDTH}} "
    return line(label, (share, "ok"), (use.summary, "muted"), hang=len(name + share))


def _timeline(past: PastConversation, width: int) -> list[Line]:
    lines = [heading(past.title, " · ".join(filter(None, (past.version, past.model))))]
    sent: list[Line] = []
    for moment in past.timeline:
        lines.append(_moment(moment))
        if moment.lines:
            sent += [BLANK, heading("Listed", _clock(moment))]
            sent += [line(entry, hang=2) for entry in moment.lines]
    return lines + sent
