"""Having a model rewrite a skill's description, for its file or for the editor's text."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.present import improve
from skill_studio.present.lines import BLANK, warning_lines
from skill_studio.present.plans import plan_lines
from skill_studio.services.improve.rewrite import Improvement, Rewriter
from skill_studio.services.improve.target import RewriteTarget
from skill_studio.services.misses import missed_requests
from skill_studio.tui.dialogs.dialog import TextDialog
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.flows.flow import Flows, apply_agreed
from skill_studio.tui.flows.live import LiveFlows
from skill_studio.tui.jobs import in_job


class _MissedDialog(TextDialog):
    """The user's own requests. The answer is whether they may be sent."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("n", "leave_out")]

    def __init__(self, rewriter: Rewriter) -> None:
        super().__init__("Send these to the model too?", improve.missed_lines(rewriter), "use them")
        self.hints += (("n", "only the tests"),)

    def action_leave_out(self) -> None:
        self.answer(False)


class ImproveFlows(Flows):
    async def improve(self, skill: Skill, request: str = "") -> None:
        if result := await self.accepted(skill, request=request):
            await apply_agreed(self.state, result.plan)

    async def accepted(
        self, chosen: Skill, draft: bytes | None = None, request: str = ""
    ) -> Improvement | None:
        """A better description that the user has agreed to.

        `draft` is the editor's text, and `request` one that the user says it should have reached.
        """
        catalog = await in_job(self.state.without_trials)
        skill = catalog.by_id.get(chosen.id)
        if skill is None:
            raise StudioError(f"{chosen.name} is not among this project's skills.")
        target = await in_job(RewriteTarget, catalog, skill, draft)
        rewriter = await self._agreed_rewriter(target, request)
        if rewriter is None:
            return None
        title = rewriter.target.title
        lead = await in_job(warning_lines, improve.cautions(rewriter))
        asking = LiveFlows(self.state)
        proposal = await asking.agreed_proposal(catalog, rewriter.prepare, lead, title)
        if proposal is None:
            return None
        result = await with_progress(title, partial(rewriter.run, proposal))
        if trouble := result.results[-1].store_trouble:
            self.app.notify(trouble, severity="warning")
        lines = improve.improvement_lines(result)
        if diff := await in_job(plan_lines, result.plan, self.state.world):
            # On a small screen, the model's text must be in sight when Enter would apply it.
            lines[1:1] = [BLANK, *diff, BLANK]
        if result.refusal or result.plan.is_empty:
            self.app.push_screen(TextDialog("Nothing was changed", lines))
            return None
        return result if await TextDialog(title, lines, "apply").ask() else None

    async def _agreed_rewriter(self, target: RewriteTarget, request: str) -> Rewriter | None:
        """The rewrite, with the missed requests only if the user has just read them and agreed."""
        missed = await in_job(missed_requests, target.catalog, target.skill)
        rewriter = await in_job(Rewriter, target, [request, *missed])
        if not rewriter.missed:
            return rewriter
        is_agreed = await _MissedDialog(rewriter).ask()
        if is_agreed is None:
            return None
        return rewriter if is_agreed else await in_job(Rewriter, target)
