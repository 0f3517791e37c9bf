"""Checking the prediction with the installed agent, only when the user asks."""

from functools import partial

from skill_studio.core.errors import StudioError
from skill_studio.present.lines import line
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.dialogs.text import TextDialog
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class VerifyFlows(Flows):
    async def do_verify(self) -> None:
        # Other keys load this class too, and need none of these.
        from skill_studio.evidence.verify import Verifier
        from skill_studio.tui.paint.observation import observation_lines

        catalog = await in_job(self.app, self.state.without_trials)
        verifier = Verifier(catalog)
        title = verifier.driver.title
        if verifier.hazards:
            warnings = [line(("! ", "warn bold"), text, hang=2) for text in verifier.hazards]
            question = TextDialog(f"Start {title} all the same?", lambda _width: warnings, "start")
            if not await self.app.push_screen_wait(question):
                return
            if verifier.driver.hazards(catalog) != verifier.hazards:
                raise StudioError("The managed settings have changed. Verify again.")
        work = partial(verifier.observe, catalog)
        observation = await with_progress(self.app, f"Verify with {title}", work)
        if not observation.holds_for(await in_job(self.app, self.state.without_trials)):
            raise StudioError(f"Files changed while {title} was answering. Verify again.")
        self.state.observed(observation)
        lines = observation_lines(observation)
        self.app.push_screen(TextDialog("Verify", lambda _width: lines))
