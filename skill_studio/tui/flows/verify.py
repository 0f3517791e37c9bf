"""Checking the prediction with the installed agent, only when the user asks."""

from skill_studio.core.errors import StudioError
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.dialogs.text import TextDialog
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class VerifyFlows(Flows):
    async def do_verify(self) -> None:
        # Other keys load this class too, and need none of these.
        from skill_studio.present.verify import observation_lines, warning_lines
        from skill_studio.services import verify

        proposal = verify.prepare(await in_job(self.app, self.state.without_trials))
        title = proposal.title
        if proposal.hazards:
            warnings = warning_lines(proposal.hazards)
            question = TextDialog(f"Start {title} all the same?", lambda _width: warnings, "start")
            if not await self.app.push_screen_wait(question):
                return
        observation = await with_progress(self.app, f"Verify with {title}", proposal.observe)
        if not observation.holds_for(await in_job(self.app, self.state.without_trials)):
            raise StudioError(f"Files changed while {title} was answering. Verify again.")
        self.state.observed(observation)
        lines = observation_lines(observation)
        self.app.push_screen(TextDialog("Verify", lambda _width: lines))
