"""Keeping a request as a trigger test, and choosing a past conversation to explain."""

from skill_studio.core.errors import StudioError
from skill_studio.present.history import conversation_summary
from skill_studio.services.skill_files import own_folder
from skill_studio.services.triggers import add_test_plan
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import Flows, apply_now, done_text
from skill_studio.tui.jobs import in_job

_NOW = "/now"
"""The menu's value for the present. No log's name can hold a slash."""


class RequestFlows(Flows):
    async def keep_as_test(self, request: str, *, should_trigger: bool) -> None:
        folder = own_folder(self.catalog, self.state.needs_skill())
        if not request.strip():
            raise StudioError("Type a request first.")
        plan = await in_job(add_test_plan, folder, request.strip(), should_trigger=should_trigger)
        await apply_now(self.state, plan)
        self.app.notify(done_text(plan, self.state.key), timeout=3)

    async def pick_conversation(self) -> None:
        state = self.state
        history = state.history
        if history is None:
            raise StudioError("The agent's logs are still being read.")
        if not history.conversations:
            raise StudioError(history.note)
        choices = [Choice(_NOW, "Now", "from the files as they are")]
        choices += [
            Choice(past.id, past.title, conversation_summary(past))
            for past in history.conversations
        ]
        offered = _NOW if state.asked_conversation else history.conversations[0].id
        if chosen := await Menu("Explain as of", choices, offered).ask():
            state.asked_conversation = "" if chosen == _NOW else chosen
            state.announce()
