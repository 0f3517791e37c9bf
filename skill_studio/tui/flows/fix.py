"""Mending a problem, dismissing it, and making room in the budget."""

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.present.fit import nothing_to_do
from skill_studio.services.fit import Proposer, prepare
from skill_studio.services.problems import Problem, ProblemList, toggle_dismissal
from skill_studio.services.remedies.remedy import CopyCommand, OpenEditor, Remedy, RunAction
from skill_studio.tui.dialogs.fit import FitDialog
from skill_studio.tui.dialogs.remedies import RemedyDialog, ShownRemedy, shown_remedies
from skill_studio.tui.fixables import Fixable
from skill_studio.tui.flows.edit import EditFlows
from skill_studio.tui.flows.flow import Flows, apply_agreed, carry_out
from skill_studio.tui.jobs import in_job

_DISMISSAL = RunAction("dismiss")


def _dismissal(problems: ProblemList, problem: Problem) -> Remedy:
    if problems.is_dismissed(problem):
        return Remedy("Bring this problem back", "It is counted again.", _DISMISSAL)
    label = "Dismiss this problem"
    if len(problem.skill_ids) > 1:
        label = f"Dismiss it for all {len(problem.skill_ids):,} skills"
    gain = "It leaves the list until its cause changes. No file changes, and lint still reports it."
    return Remedy(label, gain, _DISMISSAL)


class FixFlows(Flows):
    async def fix(self, fixable: Fixable) -> str:
        """Offer the choices, and carry one out. Gives the id of an action to go on with, if any."""
        if fixable.remedies is None:
            return "fit"
        remedies = await in_job(self._shown_remedies, fixable)
        if not remedies:
            raise StudioError(f"{fixable.title} has changed meanwhile, and needs no fix now.")
        # The word on the last fix would lie over this one's keys.
        self.app.clear_notifications()
        chosen = await RemedyDialog(f"Fix {fixable.title}", fixable.about, remedies).ask()
        if chosen is None:
            return ""
        if fixable.problem and chosen.step == _DISMISSAL:
            await self.dismiss(fixable.problem)
            return ""
        match chosen.step:
            case RunAction("improve") if fixable.finding:
                skill = self.catalog.by_id.get(fixable.finding.skill_id) or self.one_skill()
                await self._improve(skill, fixable.finding.request)
            case RunAction(action_id):
                return action_id
            case OpenEditor() as place:
                await EditFlows(self.state).edit_at(place)
            case CopyCommand(command):
                self.app.copy_to_clipboard(command)
                self.app.notify(f"Copied, if your terminal allows it: {command}", timeout=15)
            case plan:
                await apply_agreed(self.state, plan)
                if chosen.then:
                    await EditFlows(self.state).edit_at(chosen.then)
        return ""

    async def do_improve(self) -> None:
        await self._improve(self.one_skill())

    async def _improve(self, skill: Skill, request: str = "") -> None:
        # Only this needs the ways to reach a model.
        from skill_studio.tui.flows.improve import ImproveFlows

        await ImproveFlows(self.state).improve(skill, request)

    def _shown_remedies(self, fixable: Fixable) -> list[ShownRemedy]:
        catalog = self._real_catalog()
        remedies = list(fixable.remedies(catalog)) if fixable.remedies else []
        if fixable.problem and (problems := self.state.problems):
            remedies.append(_dismissal(problems, fixable.problem))
        return shown_remedies(catalog, remedies)

    def _real_catalog(self) -> Catalog:
        return self.state.without_trials() if self.state.is_trying else self.catalog

    async def dismiss(self, problem: Problem) -> None:
        state = self.state
        if state.problems is None:
            return
        state.problems = await in_job(toggle_dismissal, state.on_disk, state.problems, problem)
        # A check that is under way has read the dismissals as they were.
        state.check()
        state.announce()
        if state.problems.is_dismissed(problem):
            text = f"Dismissed {problem.subject}. The overview keeps it under the problems."
            self.app.notify(text, timeout=3)

    async def do_fit(self) -> None:
        """Propose room for the selected skills, or with none selected, for those in use."""
        state = self.state
        without = await in_job(self._proposer, set(state.marked_ids))
        proposal = await in_job(without, set())
        if proposal.plan.is_empty:
            how_to_choose = f"move to it and press {state.key('fix')}."
            raise StudioError(" ".join(nothing_to_do(proposal, how_to_choose)))
        tip = ""
        if not state.set_in_use:
            tip = f"To save today's choice as a set first, press esc and then {state.key('sets')}."
        agreed = await FitDialog(proposal, without, tip).ask()
        if agreed and await carry_out(state, lambda: agreed.plan):
            state.try_out(state.given_world, {})

    def _proposer(self, wanted_ids: set[str]) -> Proposer:
        catalog = self._real_catalog()
        return prepare(catalog, [skill for skill in catalog.skills if skill.id in wanted_ids])
