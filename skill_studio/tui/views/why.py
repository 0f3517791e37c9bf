"""One verdict, the chain behind it, and the fix."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input

from skill_studio.changes.fixes import fix_plan
from skill_studio.changes.skills.files import add_file_plan, missing_name, own_folder
from skill_studio.changes.skills.trigger_tests import add_test_plan
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.plugin_facts import plugin_facts
from skill_studio.diagnosis.why.explanation import Explanation, explain, with_deep_search
from skill_studio.diagnosis.why.past import explain_past
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.step_suggestions import complete_path
from skill_studio.evidence.history import History
from skill_studio.evidence.past_conversation import PastConversation
from skill_studio.present.lines import BLANK, Line, Run, line, to_action
from skill_studio.triggers.lexical.ranking import Index, Ranking
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.confirm import apply_now, carry_out
from skill_studio.tui.jobs import Job, in_job
from skill_studio.tui.paint.findings import explanation_lines, ranking_lines
from skill_studio.tui.paint.no_skill import no_skill_lines
from skill_studio.tui.paint.plugin import plugin_lines
from skill_studio.tui.state import AppState
from skill_studio.tui.subject import selected_plugin
from skill_studio.tui.views.view import View
from skill_studio.tui.widgets.field import Completer, LabelledInput
from skill_studio.tui.widgets.page import Page

if TYPE_CHECKING:
    from skill_studio.evidence.observation import Observation

Answer = Explanation | Ranking | str | None
_WISHES = {"should_trigger": "fires", "should_not_trigger": "must not"}
_NOW = "/now"
"""No log's name can hold a slash."""


class Inquiry(NamedTuple):
    catalog: Catalog
    subject: Skill | str
    """A skill, a name that the filter did not find, or nothing."""
    file: str
    prompt: str
    history: History | None
    observation: "Observation | None"
    past: PastConversation | None
    """The conversation that is asked about, in place of now."""


class WhyView(View):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        paths = Completer(lambda typed: complete_path(state.world, typed))
        self.prompt = LabelledInput("prompt", "would this reach it?", id="prompt")
        self.file = LabelledInput(
            "file  ", "would touching this wake it?", id="file", suggester=paths
        )
        self.page = Page(id="verdict")
        self.answer: Answer = None
        self._asked: Inquiry | None = None
        self._index: Index | None = None
        self._asking: Job[Answer] = Job(self, self._answered)

    def compose(self) -> ComposeResult:
        yield from (self.prompt, self.file, self.page)

    @on(Input.Changed)
    def show(self) -> None:
        state = self.state
        state.read_history()
        subject = state.selected or state.unmatched_name
        inquiry = Inquiry(
            state.catalog,
            subject,
            self.file.value.strip(),
            self.prompt.value.strip(),
            None if state.tried_levels else state.history,
            None if state.is_trying else state.observation,
            self._past(),
        )
        # A log tells what happened, so there is nothing to try on it.
        self.prompt.display = self.file.display = inquiry.past is None
        if inquiry != self._asked:
            self._asked = inquiry
            self._asking.run(partial(self._ask, inquiry))
        elif self.answer is None:
            self._answered(None)

    def _past(self) -> PastConversation | None:
        history = self.state.history
        conversations = history.conversations if history else ()
        wanted = self.state.asked_conversation
        return next((each for each in conversations if each.id == wanted), None)

    def _ask(self, inquiry: Inquiry) -> Answer:
        catalog, subject, file, prompt, history, observation, past = inquiry
        if isinstance(subject, str) and subject:
            catalog = with_deep_search(catalog, subject)
        index = self._index_of(catalog) if prompt else None
        if not subject:
            return index.match(prompt) if index else None
        if past:
            return explain_past(catalog, subject, past)
        try:
            return explain(
                catalog,
                subject,
                file=file,
                prompt=prompt,
                history=history,
                observation=observation,
                index=index,
            )
        except StudioError as error:
            return str(error)

    def _index_of(self, catalog: Catalog) -> Index:
        index = self._index
        if index is None or index.catalog is not catalog:
            index = self._index = Index(catalog)
        return index

    def _answered(self, answer: Answer) -> None:
        self.answer = answer
        self.page.show(self._lines, (self.state.selected_id, self.file.value, self.prompt.value))

    def _lines(self, width: int) -> list[Line]:
        lines = self._answer_lines(width)
        if past := self._past():
            key = (
                f" {self.state.key('pick_conversation')} ",
                "key on-accent",
                to_action("pick_conversation"),
            )
            return [line((f"As of {past.title}  ", "accent"), key, " another time"), BLANK, *lines]
        if self.prompt.value.strip() and self.state.selected:
            return [self._test_offer(), self._model_offer(), *lines]
        return lines

    def _test_offer(self) -> Line:
        runs: list[Run] = [("Test: enter, then ", "muted")]
        for action_id, words in _WISHES.items():
            key = (f" {self.state.key(action_id)} ", "key on-accent", to_action(action_id))
            runs += [key, (f" {words}  ", "muted", to_action(action_id))]
        return line(*runs)

    def _model_offer(self) -> Line:
        key = (f" {self.state.key('ask_model')} ", "key on-accent", to_action("ask_model"))
        return line(("Or put it to a real model: ", "muted"), key)

    def _answer_lines(self, width: int) -> list[Line]:
        match self.answer:
            case Explanation() as why:
                return explanation_lines(why, self.state.world, self.state.key("fix"), width)
            case Ranking() as ranking:
                return [line((ranking.verdict, "bold")), *ranking_lines(ranking, "", width)]
            case str() as message:
                return [line((message, "warn"))]
        if plugin := selected_plugin(self.state):
            return plugin_lines(self.state, plugin_facts(self.state.catalog, plugin), width)
        return no_skill_lines(self.state, width)

    @on(Input.Submitted)
    def _leave_field(self) -> None:
        self.page.focus()

    async def do_pick_conversation(self) -> None:
        history = self.state.history
        if history is None:
            raise StudioError("The agent's logs are still being read.")
        if not history.conversations:
            raise StudioError(history.note)
        choices = [Choice(_NOW, "Now", "from the files as they are")]
        choices += [Choice(past.id, past.title, past.summary) for past in history.conversations]
        offered = _NOW if self._past() else history.conversations[0].id
        if chosen := await self.app.push_screen_wait(Menu("Answer for", choices, offered)):
            self.state.asked_conversation = "" if chosen == _NOW else chosen
            self.show()

    async def do_fix(self) -> None:
        causes = self.answer.causes if isinstance(self.answer, Explanation) else ()
        fixable = [shown.finding for shown in causes if _can_mend(shown.finding)]
        if not fixable:
            raise StudioError("Nothing here has a mechanical fix.")
        finding: Finding | None = fixable[0]
        if len(fixable) > 1:
            choices = [Choice(each, _label(each), each.advice) for each in fixable]
            finding = await self.app.push_screen_wait(Menu("Fix", choices))
        if finding and finding.fix is None:
            await self._create_missing(finding)
        elif finding:
            planning = partial(fix_plan, self.state.on_disk, [finding], unsafe=True)
            await carry_out(self.app, self.state, planning)

    async def _create_missing(self, finding: Finding) -> None:
        catalog = self.state.on_disk
        skill = catalog.by_id.get(finding.skill_id) or self.state.needs_skill()
        folder = own_folder(catalog, skill)
        name = missing_name(folder, finding)
        if name is None:
            raise StudioError("That line has changed since it was checked.")
        await carry_out(self.app, self.state, partial(add_file_plan, folder, name))

    async def do_ask_model(self) -> None:
        from skill_studio.tui.flows.live import LiveFlows

        skill = self.state.needs_skill()
        await LiveFlows(self.app, self.state).ask_model(skill, self.prompt.value.strip())

    async def do_should_trigger(self) -> None:
        await self._keep_as_test(should_trigger=True)

    async def do_should_not_trigger(self) -> None:
        await self._keep_as_test(should_trigger=False)

    async def _keep_as_test(self, *, should_trigger: bool) -> None:
        folder = own_folder(self.state.on_disk, self.state.needs_skill())
        prompt = self.prompt.value.strip()
        if not prompt:
            raise StudioError("Type a prompt first.")
        planning = partial(add_test_plan, folder, prompt, should_trigger=should_trigger)
        plan = await in_job(self, planning)
        await apply_now(self.app, self.state, plan)
        self.notify(f"{plan.title}: done. {self.state.key('undo')} takes it back.", timeout=3)


def _can_mend(finding: Finding) -> bool:
    return finding.fix is not None or finding.cause is Cause.MISSING_FILE


def _label(finding: Finding) -> str:
    return f"{finding.code}:{finding.line}" if finding.line else finding.code
