"""The steps of a rewrite: ask with the old description, have a new one written, and ask again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from skill_studio.changes.plan import Plan
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import short_name_list
from skill_studio.core.progress import Cancelled, ProgressTracker
from skill_studio.core.text import estimate_tokens
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.listing_diff import lost_to_budget
from skill_studio.services import live
from skill_studio.services.improve import judgement
from skill_studio.services.improve.cases import (
    CaseKind,
    Neighbours,
    OthersCases,
    RewriteCase,
    neighbours_of,
    others_cases,
    own_cases,
)
from skill_studio.services.improve.judgement import Retrial
from skill_studio.services.improve.target import SHORTEST_USEFUL, RewriteTarget
from skill_studio.triggers.live.outcomes import Tally, Trial, Verdict
from skill_studio.triggers.rewrite import description_in, rewrite_prompt
from skill_studio.triggers.suite import HOW_TO_ADD

_MOST_DESCRIPTIONS = 8
_USUAL = live.LiveOptions()


@dataclass(frozen=True, slots=True)
class Improvement:
    """How far a rewrite got. With no `refusal` and no `description`, none was needed."""

    target: RewriteTarget
    retrials: Sequence[Retrial]
    results: Sequence[live.LiveResult]
    """The answers with the old description, and then any with the new."""
    description: str | None = None
    after: Catalog | None = None
    """The catalog with that description."""
    refusal: str = ""
    """Why nothing may be written."""

    @property
    def plan(self) -> Plan:
        """The change. With a `refusal`, it is only for showing."""
        plan = self.target.plan(self.description)
        losers = lost_to_budget(self.target.catalog, self.after) if self.after else []
        if self.refusal or not losers:
            return plan
        names = short_name_list([each.name for each in losers])
        return plan.with_remarks(warnings=[f"The budget then cuts the description of {names}."])


class Rewriter:
    """One skill's rewrite, before anything is sent.

    `missed` has requests that should have reached it, without their secrets and the newest first.
    """

    def __init__(
        self, target: RewriteTarget, missed: Sequence[str] = (), options: live.LiveOptions = _USUAL
    ) -> None:
        self.target = target
        # Each case is asked twice, beside the control and the rewrite.
        self._most_cases = (options.most_requests - 2) // (2 * options.runs)
        self._own = own_cases(target.catalog, target.skill, missed)
        if not self._own:
            raise StudioError(
                f"There are no trigger tests for {target.skill.name}, so nothing could show "
                f"that a new description is better. {HOW_TO_ADD}"
            )

    @property
    def missed(self) -> list[str]:
        """The missed requests that would be sent. The user must see them first."""
        return [case.trigger.prompt for case in self._own if case.kind is CaseKind.MISSED]

    @cached_property
    def _neighbours(self) -> Neighbours:
        return neighbours_of(self.target.catalog, self.target.skill, self._own)

    @cached_property
    def others(self) -> OthersCases:
        room = self._most_cases - len(self._own)
        return others_cases(self.target.catalog, self._neighbours, room)

    @property
    def cases(self) -> list[RewriteCase]:
        return [*self._own, *self.others.asked]

    def prepare(self, options: live.LiveOptions) -> live.LiveProposal:
        """The proposal for all of the run's requests."""
        unasked = [
            Trial(case.trigger, Verdict(case.skill, Tally(case.trigger.prompt, Counter())))
            for case in self._own
        ]
        prompts = [case.trigger.prompt for case in self.cases]
        tokens = estimate_tokens(self._prompt(unasked))
        return live.prepare(self.target.catalog, prompts, options, tokens)

    def run(self, proposal: live.LiveProposal, tracker: ProgressTracker) -> Improvement:
        """What came of the proposal's requests. None is made once the answer is known."""
        before = proposal.send(tracker)
        trials = self._trials(before)
        retrials = judgement.with_held_out(list(map(Retrial, self.cases, trials)))
        so_far = Improvement(self.target, retrials, [before], refusal=judgement.unanswered(trials))
        if so_far.refusal or all(trial.passed for trial in trials[: len(self._own)]):
            return so_far
        shown = (CaseKind.TEST, CaseKind.MISSED)
        prompt = self._prompt([each.before for each in retrials if each.case.kind in shown])
        try:
            description = self.target.fitted(description_in(proposal.write(prompt, tracker)))
            after = self.target.catalog_with(description)
        except Cancelled:
            raise
        except StudioError as error:
            return replace(so_far, refusal=str(error))
        so_far = replace(so_far, description=description, after=after)
        if description == self.target.skill.description:
            return replace(so_far, refusal="The model wrote the same description again.")
        if refusal := judgement.budget_objection(self.target.catalog, after, self.target.skill):
            return replace(so_far, refusal=refusal)
        return self._judged(so_far, proposal.send_again(after, tracker))

    def _judged(self, so_far: Improvement, result: live.LiveResult) -> Improvement:
        trials = self._trials(result)
        retrials = [
            each.answered(trial, self.target.skill)
            for each, trial in zip(so_far.retrials, trials, strict=True)
        ]
        refusal = judgement.unanswered(trials) or judgement.objection(retrials)
        results = [*so_far.results, result]
        return replace(so_far, retrials=retrials, results=results, refusal=refusal)

    def _trials(self, result: live.LiveResult) -> list[Trial]:
        return [
            Trial(case.trigger, result.verdict(case.skill, case.trigger.prompt))
            for case in self.cases
        ]

    def _prompt(self, trials: Sequence[Trial]) -> str:
        target = self.target
        catalog = target.catalog
        takers = {trial.verdict.rival for trial in trials if not trial.passed}
        near = [*self._neighbours.rivals, *self._neighbours.others]
        near.sort(key=lambda skill: skill.name not in takers)
        whole_text = catalog.rules.lister.whole_text
        return rewrite_prompt(
            target.skill.name,
            target.skill.description,
            catalog.rules.parser.read(target.data).body,
            trials,
            {skill.name: whole_text(skill) for skill in near[:_MOST_DESCRIPTIONS]},
            max(target.room, min(SHORTEST_USEFUL, target.longest)),
        )
