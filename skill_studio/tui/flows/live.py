"""Putting prompts to a real model, only when the user asks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from skill_studio.changes.store.live_answers import AnswerStore
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.limits import LIVE_REQUESTS
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import line
from skill_studio.sources.evals import Trigger, read_triggers
from skill_studio.triggers.live.endpoint import Endpoint
from skill_studio.triggers.live.installed import InstalledAgent
from skill_studio.triggers.live.outcomes import source_note, trials_of, unlisted_note
from skill_studio.triggers.live.poll import LiveRun
from skill_studio.triggers.live.route import ModelRoute
from skill_studio.triggers.suite import HOW_TO_ADD
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.dialogs.text import TextDialog
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job
from skill_studio.tui.paint.live import trial_lines

_TITLE = "Ask a real model"


class LiveFlows(Flows):
    async def ask_model(self, chosen: Skill, prompt: str = "") -> None:
        """About one prompt, or else about the skill's trigger tests."""
        catalog = await in_job(self.app, self.state.without_trials)
        skill = catalog.by_id.get(chosen.id)
        if skill is None:
            raise StudioError(f"{chosen.name} is not among this project's skills.")
        if not skill.state.is_listed:
            raise StudioError(unlisted_note(skill))
        triggers = await in_job(self.app, partial(_triggers, skill, prompt))
        route = await self._route(catalog)
        if route is None:
            return
        store = AnswerStore(catalog.world)
        prompts = [trigger.prompt for trigger in triggers]
        planning = partial(LiveRun, catalog, route, store, prompts, most_requests=LIVE_REQUESTS)
        poll = await in_job(self.app, planning)
        if poll.planned:
            if not await self._agrees(poll):
                return
            await with_progress(self.app, _TITLE, poll.run)
        if store.trouble:
            self.app.notify(store.trouble, severity="warning")
        trials = trials_of(catalog, poll, skill, triggers)
        painter = partial(trial_lines, catalog, trials, source_note(poll))
        self.app.push_screen(TextDialog("The model's choice", painter))

    async def _route(self, catalog: Catalog) -> ModelRoute | None:
        """The installed agent, or failing that an endpoint that the user types."""
        try:
            return await in_job(self.app, partial(InstalledAgent, catalog))
        except UsageError:
            return await self._typed_endpoint(catalog)

    async def _typed_endpoint(self, catalog: Catalog) -> ModelRoute | None:
        def endpoint(answers: Sequence[str]) -> Endpoint:
            url, variable, model = answers
            return Endpoint(catalog, url, variable or None, catalog.world.env, model)

        def check(answers: list[str]) -> str:
            return " ".join(endpoint(answers).notes)

        url, variable, model = self.state.live_endpoint or ("", "", "")
        questions = [
            Question("Endpoint", url, "the address of a Messages API"),
            Question("Key variable", variable, "its name, if a key is needed"),
            Question("Model", model, "the agent's own"),
        ]
        form = Form("No installed agent can be asked here", questions, check)
        answers = await self.app.push_screen_wait(form)
        if not answers:
            return None
        self.state.live_endpoint = answers
        return endpoint(answers)

    async def _agrees(self, poll: LiveRun) -> bool:
        lines = [line(("! ", "warn bold"), note, hang=2) for note in poll.route.notes]
        lines.append(line(poll.bill))
        question = TextDialog(f"{_TITLE}?", lambda _width: lines, "send")
        return bool(await self.app.push_screen_wait(question))


def _triggers(skill: Skill, prompt: str) -> list[Trigger]:
    if prompt:
        return [Trigger(prompt, True, Path())]
    found = read_triggers(skill.folder) if skill.folder else ()
    triggers = dict.fromkeys(each for each in found if isinstance(each, Trigger))
    if not triggers:
        raise StudioError(f"There is no prompt to ask about. Type one in Why. {HOW_TO_ADD}")
    return list(triggers)
