"""Keeping a request as a trigger test, mending a miss, and choosing a past conversation."""

from functools import partial

from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import brief
from skill_studio.core.skill import Skill
from skill_studio.core.text import one_line
from skill_studio.evidence.requests import PastRequest
from skill_studio.present.history import conversation_summary
from skill_studio.present.lines import BLANK, line
from skill_studio.services.misses import candidates_for
from skill_studio.services.skill_files import own_folder
from skill_studio.services.triggers import add_test_plan
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.fixables import of_missed_request, of_skill
from skill_studio.tui.flows.fix import FixFlows
from skill_studio.tui.flows.flow import Flows, apply_now, done_text
from skill_studio.tui.jobs import in_job

_READ_IT = "Read it first: tests get committed, and are sent to a model when run live."
_LONGEST_ABOUT = 170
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

    async def keep_past_request(self, request: PastRequest, *, should_trigger: bool) -> None:
        """Keep a logged request, once the user has read it: tests get committed."""
        if skill := await self._skill_meant(request, should_trigger=should_trigger):
            folder, text = own_folder(self.catalog, skill), request.text.strip()
            lead = [line((f"For {skill.name}. {_READ_IT}", "warn")), BLANK]
            lead += [*(line((row, "bold")) for row in text.splitlines()), BLANK]
            plan = partial(add_test_plan, folder, text, should_trigger=should_trigger)
            await self.carry_out(plan, lead)

    async def _skill_meant(
        self, request: PastRequest, *, should_trigger: bool = True
    ) -> Skill | None:
        """The skill that a request should, or should not, reach. Unless it is plain, we ask."""
        skills = await in_job(candidates_for, self.catalog, request)
        missed = [miss.name for miss in request.missed]
        plain = missed if should_trigger else request.called
        if len(plain) == 1 and (named := [each for each in skills if each.name == plain[0]]):
            return named[0]
        choices = [Choice(skill.id, skill.name, one_line(skill.description)) for skill in skills]
        title = "Which skill should fire?" if should_trigger else "Which skill should not fire?"
        chosen = await Menu(title, choices, about=[brief(request.text, _LONGEST_ABOUT)]).ask()
        return self.catalog.by_id.get(chosen or "")

    async def mend(self, request: PastRequest) -> str:
        """Offer the remedies for a miss. Gives the id of an action to go on with, if any."""
        skill = await self._skill_meant(request)
        if skill is None:
            return ""
        if skill.name in request.called and not request.miss_of(skill.name):
            raise StudioError(f"The model did call {skill.name} for this request.")
        fixable = of_skill(self.state, skill)
        if skill.state.is_listed or request.miss_of(skill.name) or fixable is None:
            about = f"You asked: {brief(request.text, _LONGEST_ABOUT)}"
            fixable = of_missed_request(skill, about, request.text, next(iter(request.rivals), ""))
        return await FixFlows(self.state).fix(fixable)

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
