"""The second page of the Requests view: the logged conversations, and what ran in them."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical

from skill_studio.evidence.history import History, Use
from skill_studio.evidence.past_conversation import PastConversation
from skill_studio.present.history import (
    NEVER_USED,
    NOTHING_RAN,
    USED_ELSEWHERE,
    conversation_lines,
    conversation_summary,
    difference_lines,
    latest_lines,
    use_summary,
    used_heading,
)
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
from skill_studio.tui.paint.layout import fitted, fitted_name
from skill_studio.tui.state import AppState
from skill_studio.tui.widgets.page import Page
from skill_studio.tui.widgets.row_list import RowList

_TALLEST_LIST = 7
_NAME_WIDTH = 28
_BAR_WIDTH = 8
_RUNS_A_LINE = 200


class Conversations(Vertical):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        self.rows: RowList[PastConversation | None] = RowList(
            self._row, lambda each: each and each.id, id="conversations"
        )
        self.page = Page(id="past")
        self._history: History | None = None
        self._is_everywhere = False

    def compose(self) -> ComposeResult:
        yield from (self.rows, self.page)

    def show(self, history: History | None, *, is_everywhere: bool) -> None:
        self._history = history
        self._is_everywhere = is_everywhere
        past = history.conversations if history else ()
        self.rows.show([None, *past])
        self.rows.styles.height = min(len(past) + 1, _TALLEST_LIST)
        self.rows.refresh()
        self._show_page()

    def _row(self, past: PastConversation | None, width: int) -> Line:
        if past is None:
            whose = "all projects" if self._is_everywhere else "this project"
            return line((f" All conversations of {whose}", "bold"), ("  live", "ok"))
        about = conversation_summary(past)
        if self._is_everywhere:
            about = f"{past.project}  {about}"
        return line(f" {past.title}  ", (fitted(about, width - len(past.title) - 3), "muted"))

    @on(RowList.Moved)
    def _show_page(self) -> None:
        past = self.rows.current
        self.page.show(partial(self._lines, past), past.id if past else None)

    def _lines(self, past: PastConversation | None, width: int) -> list[Line]:
        if past:
            return [*self._of_selected(past), *conversation_lines(past)]
        history = self._history
        if history is None:
            return [line(("Reading the agent's logs…", "muted"))]
        if self.state.catalog.rules.log_index is None:
            return [line((history.note, "muted"))]
        return _overall(history, width)

    def _of_selected(self, past: PastConversation) -> list[Line]:
        skill = self.state.selected
        if skill is None or not past.folder or not past.listings:
            return []
        clause = past.story_of(skill.name).clause
        offer = [
            self.state.key_run("pick_conversation"),
            ("\xa0why", "text", to_action("pick_conversation")),
        ]
        return [line((skill.name, "bold"), f": {clause}. ", *offer), BLANK]


def _overall(history: History, width: int) -> list[Line]:
    lines = [line((history.note, "muted")), BLANK] if history.note else []
    if not history.conversations and not history.used:
        return [*lines, line("Once the agent runs in this folder, what it does shows here.")]
    if history.conversations:
        lines += latest_lines(history.conversations[0])
    used = history.used
    counts = [_times(use, history) for use in used]
    most = max(counts, default=0) or 1
    lines.append(used_heading(history))
    for use, count in zip(used, counts, strict=True):
        lines.append(_use(use, count / most, width))
    if not used:
        lines.append(NOTHING_RAN)
    lines += _names(USED_ELSEWHERE, history.used_elsewhere)
    lines += _names(NEVER_USED, history.never_used)
    if history.compared and not history.is_everywhere:
        lines += difference_lines(history)
    return lines


def _times(use: Use, history: History) -> int:
    if history.is_everywhere:
        return max(use.runs, use.counted.times)
    return use.runs


def _names(title: str, uses: list[Use]) -> list[Line]:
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
    return line(label, (share, "ok"), (use_summary(use), "muted"), hang=len(name + share))
