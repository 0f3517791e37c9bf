"""Putting prompts to a real model, only when the user asks."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import Line, line, warning_lines
from skill_studio.present.live import bill, trials_lines
from skill_studio.services import live
from skill_studio.triggers.live.outcomes import Verdict
from skill_studio.triggers.suite import HOW_TO_ADD
from skill_studio.tui.dialogs.dialog import TextDialog
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job
from skill_studio.tui.paint.layout import fitted, shown, wrapped

_TITLE = "Ask a real model"
_INDENT = "  "
_GUTTER = " │ "


class LiveFlows(Flows):
    async def ask_model(self, chosen: Skill, prompt: str = "") -> Verdict | None:
        """Ask about one prompt, and give its verdict; or without one, about the trigger tests."""
        catalog = await in_job(self.state.without_trials)
        skill = catalog.by_id.get(chosen.id)
        if skill is None:
            raise StudioError(f"{chosen.name} is not among this project's skills.")
        triggers = await in_job(live.triggers_for, skill, prompt)
        if not triggers:
            raise StudioError(f"There is no request to ask about. Type one first. {HOW_TO_ADD}")
        prompts = [trigger.prompt for trigger in triggers]
        proposal = await self.agreed_proposal(catalog, partial(live.prepare, catalog, prompts))
        if proposal is None:
            return None
        if proposal.costs:
            result = await with_progress(_TITLE, proposal.send)
        else:
            result = proposal.send()
        if result.store_trouble:
            self.app.notify(result.store_trouble, severity="warning")
        trials = result.trials(skill, triggers)

        def page(width: int) -> list[Line]:
            return trials_lines(result, trials, partial(_side_by_side, width))

        self.app.push_screen(TextDialog("The model's choice", page))
        return trials[0].verdict if prompt else None

    async def agreed_proposal(
        self,
        catalog: Catalog,
        prepare: Callable[[live.LiveOptions], live.LiveProposal],
        lead: Sequence[Line] = (),
        title: str = _TITLE,
    ) -> live.LiveProposal | None:
        """The proposal, if the user agrees to any cost. `lead` stands above the bill.

        It asks the installed agent, or failing that an endpoint that is typed.
        """
        try:
            proposal = await in_job(prepare, live.LiveOptions())
        except UsageError:
            options = await self._typed_endpoint(catalog)
            if options is None:
                return None
            proposal = await in_job(prepare, options)
        lines = [*lead, *warning_lines(proposal.run.route.notes, style=""), line(bill(proposal))]
        if proposal.costs and not await TextDialog(f"{title}?", lines, "send").ask():
            return None
        return proposal

    async def _typed_endpoint(self, catalog: Catalog) -> live.LiveOptions | None:
        def options(answers: Sequence[str]) -> live.LiveOptions:
            url, variable, model = answers
            return live.LiveOptions(url, variable or None, model)

        def check(answers: list[str]) -> str:
            return " ".join(live.route_for(catalog, options(answers)).notes)

        url, variable, model = self.state.live_endpoint or ("", "", "")
        questions = [
            Question("Endpoint", url, "a Messages API, or …/chat/completions"),
            Question("Key variable", variable, "its name, if a key is needed"),
            Question("Model", model, "the agent's own"),
        ]
        answers = await Form("No installed agent can be asked here", questions, check).ask()
        if not answers:
            return None
        self.state.live_endpoint = answers
        return options(answers)


def _side_by_side(width: int, texts: dict[str, str]) -> list[Line]:
    room = max((width - len(_INDENT) - len(_GUTTER)) // 2, 2)

    def row(left: str, right: str, style: str = "") -> Line:
        runs = [(fitted(left, room), style), (_GUTTER, "faint"), (fitted(right, room), style)]
        return line(_INDENT, *runs, wraps=False)

    ours, theirs = texts
    columns = [map(str.rstrip, wrapped(shown(text), room)) for text in texts.values()]
    rows = zip_longest(*columns, fillvalue="")
    return [row(ours, theirs, "bold"), *(row(left, right) for left, right in rows)]
