"""What did I ask, and what fired?"""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Input

from skill_studio.core.errors import StudioError
from skill_studio.core.text import one_line, plural, searchable, shortened
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.history import History
from skill_studio.evidence.past_conversation import PastConversation
from skill_studio.evidence.requests import PastRequest
from skill_studio.present.dates import recent_time
from skill_studio.present.lines import Line, line, to_action
from skill_studio.present.requests import explanation_lines, outcome_runs
from skill_studio.services.misses import RequestFinder
from skill_studio.tui.dialogs.request import RequestDialog
from skill_studio.tui.hints import ENTER
from skill_studio.tui.history_feed import HistoryFeed
from skill_studio.tui.jobs import Job, in_action, in_job
from skill_studio.tui.paint.layout import fitted_line, spread
from skill_studio.tui.state import AppState
from skill_studio.tui.views.conversations import Conversations
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.canvas import Banner
from skill_studio.tui.widgets.field import LabelledInput
from skill_studio.tui.widgets.row_list import RowList, SectionedList

# Flows are imported where they are used, since browsing needs none.
if TYPE_CHECKING:
    from skill_studio.tui.flows.requests import RequestFlows

_NAME_WIDTH = 28
_TIME_WIDTH = 17
_NARROW = 70


class _Row(NamedTuple):
    request: PastRequest
    is_outcome: bool
    """It is the second of a request's two lines."""


class _Found(NamedTuple):
    requests: list[PastRequest]
    searched: list[str]
    """For each request, the text that the filter looks in."""
    is_whole: bool


class RequestsView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.count = Banner(id="request-count")
        self.filter = LabelledInput("/", "words in a request, or a skill", id="request-filter")
        self.filter.display = False
        self.requests: SectionedList[_Row] = SectionedList(
            self._paint, lambda row: None if row.is_outcome else row.request.key, id="requests"
        )
        self.conversations = Conversations(state)
        self.conversations.display = False
        self._wants_conversations = False
        self._found: _Found | None = None
        self._finder = RequestFinder()
        self._finding: Job[_Found] = Job(self, self._take)
        self._asked: tuple[Catalog, History | None] | None = None
        self._everywhere_feed: HistoryFeed | None = None
        self._everywhere: History | None = None

    def compose(self) -> ComposeResult:
        yield from (self.count, self.filter, self.requests, self.conversations)

    def on_unmount(self) -> None:
        if self._everywhere_feed:
            self._everywhere_feed.close()

    @property
    def history(self) -> History | None:
        return self._everywhere if self._everywhere_feed else self.state.history

    @property
    def entry_point(self) -> Widget:
        return self.requests if self.requests.display else self.conversations.rows

    @property
    def filter_field(self) -> LabelledInput | None:
        return self.filter if self.requests.display and self.has_focus_within else None

    @property
    def request(self) -> PastRequest | None:
        row = self.requests.current
        return row.request if row and self.requests.display else None

    @property
    def subject(self) -> str | None:
        request = self.request
        if request is None or not self.has_focus_within:
            return None
        names = request.skill_names if request.conversation.folder else ()
        skills = filter(None, map(self.state.catalog.furthest, names))
        return next((skill.id for skill in skills), "")

    def fixable(self) -> None:
        """Nothing: `do_fix` goes by the request, and not by the skill's other problems."""

    def hints(self) -> dict[str, str]:
        past, request = self._conversation, self.request
        hints = {}
        if request and request.conversation.folder:
            hints = {ENTER: "explain", "fix": "remedies", "should_trigger": "keep as test"}
        elif request:
            hints[ENTER] = "explain"
        elif past and past.folder and self.state.selected:
            hints[ENTER] = f"explain {shortened(self.state.selected.name, _NAME_WIDTH)}"
        if self._found and self._found.requests:
            hints["details"] = "conversations" if self.requests.display else "requests"
        if past and past.folder and past.steps:
            hints["replay"] = "replay"
        if self.state.catalog.rules.log_index:
            hints["all_projects"] = "this project" if self._everywhere_feed else "all projects"
        return hints

    def show(self) -> None:
        state, history = self.state, self.history
        state.read_history()
        if self._everywhere_feed:
            self._everywhere_feed.follow(state.on_disk)
        asked = self._asked
        if state.is_loaded and not (asked and asked[0] is state.on_disk and asked[1] is history):
            self._asked = state.on_disk, history
            self._finding.run(partial(self._find, *self._asked))
        self.conversations.show(history, is_everywhere=bool(self._everywhere_feed))
        self._show_requests()

    def _find(self, catalog: Catalog, history: History | None) -> _Found:
        """The requests. Until all is read, those at the ends of the newest logs."""
        read = history.conversations if history else self.state.recent_logs.conversations(catalog)
        requests = self._finder.in_conversations(catalog, read)
        searched = [searchable(" ".join((each.text, *each.skill_names))) for each in requests]
        return _Found(requests, searched, history is not None)

    def _take(self, found: _Found) -> None:
        self._found = found
        self._show_requests()
        self.post_message(self.Changed())

    @on(Input.Changed)
    def _show_requests(self) -> None:
        found = self._found or _Found([], [], is_whole=False)
        words = searchable(self.filter.value).split()
        shown = [
            request
            for request, text in zip(found.requests, found.searched, strict=True)
            if all(word in text for word in words)
        ]
        self.requests.placeholder = line((" Nothing matches." if words else "", "muted"))
        self.requests.show([_Row(each, second) for each in shown for second in (False, True)])
        self.requests.refresh()
        self.count.show(partial(self._count_lines, found, shown))
        has_none = found.is_whole and not found.requests
        if self.conversations.display != (self._wants_conversations or has_none):
            had_focus = self.has_focus_within
            self.conversations.display = not self.conversations.display
            self.requests.display = self.count.display = not self.conversations.display
            if had_focus:
                self.entry_point.focus()
        self.filter.display = self.requests.display and bool(words or self.filter.has_focus_within)

    def _count_lines(self, found: _Found, shown: list[PastRequest], width: int) -> list[Line]:
        total = plural(len(found.requests), "request")
        if len(shown) < len(found.requests):
            total = f"{len(shown):,} of {total}"
        missed = sum(each.is_surely_missed for each in shown)
        left = [(f" {total}", "bold"), (f", {missed:,} missed" if missed else "", "warn")]
        whose = ("all projects  " if self._everywhere_feed else "", "muted")
        progress = ("live ", "ok") if found.is_whole else ("reading… ", "muted")
        return [spread(left if self._found else [""], [whose, progress], width)]

    def _paint(self, row: _Row, width: int) -> Line:
        request, is_narrow = row.request, width < _NARROW
        if row.is_outcome:
            indent = " " * (3 if is_narrow else _TIME_WIDTH)
            runs = outcome_runs(request, is_brief=is_narrow)
            if self._everywhere_feed:
                runs.append((f"  {request.conversation.project}", "muted"))
            return fitted_line([indent, *runs], width)
        when = recent_time(request.when, self.state.world.now, is_brief=is_narrow)
        if is_narrow:
            return spread([" ", one_line(request.text)], [(f" {when} ", "muted")], width)
        return fitted_line(
            [(f" {when}".ljust(_TIME_WIDTH), "muted"), one_line(request.text)], width
        )

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.requests.focus()

    def on_descendant_blur(self) -> None:
        self.filter.display = self.filter.display and bool(
            self.filter.value or self.filter.has_focus_within
        )

    @on(RowList.Chosen)
    def _chosen(self) -> None:
        if self.request:
            in_action(self, self._explain(self.request))
        elif self._conversation:
            self.follow(to_action("pick_conversation"))

    async def _explain(self, request: PastRequest) -> None:
        lines = await in_job(explanation_lines, self.state.on_disk, request)
        is_here = bool(request.conversation.folder)
        dialog = RequestDialog(request.title, lines, self.state.keymap, has_actions=is_here)
        if action_id := await dialog.ask():
            self.follow(to_action(action_id))

    @property
    def _flows(self) -> "RequestFlows":
        from skill_studio.tui.flows.requests import RequestFlows

        return RequestFlows(self.state)

    def _chosen_request(self) -> PastRequest:
        if self.request is None:
            raise StudioError("Move to a request first.")
        self._chosen_conversation()
        return self.request

    async def do_fix(self) -> None:
        if action_id := await self._flows.mend(self._chosen_request()):
            self.follow(to_action(action_id))

    async def do_should_trigger(self) -> None:
        await self._flows.keep_past_request(self._chosen_request(), should_trigger=True)

    async def do_should_not_trigger(self) -> None:
        await self._flows.keep_past_request(self._chosen_request(), should_trigger=False)

    def do_details(self) -> None:
        self._wants_conversations = not self._wants_conversations
        self._show_requests()

    @property
    def _conversation(self) -> PastConversation | None:
        if self.requests.display:
            return self.request.conversation if self.request else None
        return self.conversations.rows.current

    def _chosen_conversation(self) -> PastConversation:
        """The conversation under the cursor, or else this project's last."""
        past = self._conversation
        if past and not past.folder:
            raise StudioError(f"That conversation is another project's: {past.project}.")
        if past:
            return past
        history = self.state.history
        if history is None or not history.conversations:
            raise StudioError("No conversation in this project is logged.")
        return history.conversations[0]

    def do_replay(self) -> None:
        steps = self._chosen_conversation().steps
        if not steps:
            raise StudioError("Choose a conversation that touched a file.")
        self.state.set_steps(steps)
        self.follow(to_action("view_pools"))

    def do_pick_conversation(self) -> None:
        self.state.needs_skill()
        self.state.asked_conversation = self._chosen_conversation().id
        self.follow(to_action("view_skill"))

    def do_all_projects(self) -> None:
        if self._everywhere_feed:
            self._everywhere_feed.close()
            self._everywhere_feed = None
        else:
            self._everywhere_feed = HistoryFeed(self, self._everywhere_read, everywhere=True)
        self.show()
        self.conversations.rows.move_to(0)
        self.requests.move_to(0)

    def _everywhere_read(self, history: History) -> None:
        self._everywhere = history
        if self.display:
            self.show()
