"""Putting prompts to a real model: the route, the cost, the run and the saved answers."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from skill_studio.changes.live_answers import AnswerStore
from skill_studio.core.errors import StudioError
from skill_studio.core.limits import LIVE_REQUESTS
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import redact_text
from skill_studio.core.skill import SKILL_FILE, Skill
from skill_studio.core.steps import Caller
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import Failure, ModelChoice
from skill_studio.engine.conversation import reached_by
from skill_studio.sources.evals import Trigger, read_triggers
from skill_studio.triggers.live.baseline import Baseline, BaselineComparison, compare, read_baseline
from skill_studio.triggers.live.endpoint import Endpoint
from skill_studio.triggers.live.installed import InstalledAgent
from skill_studio.triggers.live.outcomes import Tally, Trial, Verdict, unlisted_note
from skill_studio.triggers.live.route import ModelRoute
from skill_studio.triggers.live.run import LiveRun
from skill_studio.triggers.suite import Suite, TriggerReport


class LiveOptions(NamedTuple):
    endpoint: str | None = None
    """The address of a Messages API. Without one, the installed agent is asked."""
    key_variable: str | None = None
    model: str = ""
    """For the endpoint, in place of the agent's own."""
    client: str | None = None
    runs: int = 1
    most_requests: int = LIVE_REQUESTS
    is_fresh: bool = False
    """Ask again what has a saved answer."""
    baseline: Path | None = None


@dataclass(frozen=True, slots=True)
class LiveResult:
    """What the model answered."""

    catalog: Catalog
    run: LiveRun
    baseline: Baseline | None
    store_trouble: str
    """Why answers could not be saved, if they could not."""

    @property
    def since_baseline(self) -> BaselineComparison | None:
        if self.baseline is None:
            return None
        return compare(self.baseline, map(self.tally, self.run.prompts))

    def tally(self, prompt: str) -> Tally:
        replies = self.run.replies(prompt) if prompt in self.run.prompts else []
        calls = [reply.called for reply in replies if isinstance(reply, ModelChoice)]
        errors = tuple(reply.text for reply in replies if isinstance(reply, Failure))
        return Tally(prompt, Counter(map(self._skill_name, calls)), errors)

    def verdict(self, skill: Skill, prompt: str) -> Verdict:
        if not skill.state.is_listed:
            return Verdict(skill, Tally(prompt, Counter()))
        return Verdict(skill, self.tally(prompt))

    def trials(self, skill: Skill, triggers: Iterable[Trigger]) -> list[Trial]:
        return [Trial(trigger, self.verdict(skill, trigger.prompt)) for trigger in triggers]

    def suite_trials(self, suite: Suite) -> list[Trial]:
        return self.trials(suite.skill, [result.trigger for result in suite.results])

    def passes(self, report: TriggerReport) -> bool:
        """Whether every test passed, and every file of tests could be read."""
        trials = [trial for suite in report.suites for trial in self.suite_trials(suite)]
        has_faults = any(suite.faults for suite in report.suites)
        return not has_faults and all(trial.passed for trial in trials)

    def listed_text(self, name: str) -> str | None:
        """A skill's description as the model saw it, less any secret. `None` if it is unlisted."""
        skill = self.catalog.furthest_copies.get(name)
        if skill is None or skill.id not in self.catalog.entries:
            return None
        return redact_text(self.catalog.entries[skill.id].text)

    def _skill_name(self, called: str) -> str:
        """The name of the skill that a model called: by name, by alias, or by reading its file."""
        if not called:
            return ""
        skill = reached_by(self.catalog, called.strip().removeprefix("/"), Caller.MODEL)
        path = PurePath(called)
        if skill is None and path.name == SKILL_FILE:
            skill = self.catalog.furthest(called) or self.catalog.furthest(path.parent.name)
        return skill.name if skill else called


@dataclass(frozen=True, slots=True)
class LiveProposal:
    """Requests that have not been sent. If it `costs` anything, the user must agree first."""

    catalog: Catalog
    run: LiveRun
    store: AnswerStore
    baseline: Baseline | None

    @property
    def costs(self) -> bool:
        return bool(self.run.planned)

    def send(self, tracker: ProgressTracker | None = None) -> LiveResult:
        self.run.run(tracker or ProgressTracker())
        return LiveResult(self.catalog, self.run, self.baseline, self.store.trouble)


def prepare(catalog: Catalog, prompts: Iterable[str], options: LiveOptions) -> LiveProposal:
    """The proposal to ask these prompts. A `UsageError` says that the options reach no model."""
    baseline = read_baseline(options.baseline) if options.baseline else None
    store = AnswerStore(catalog.world)
    run = LiveRun(
        catalog,
        route_for(catalog, options),
        store,
        prompts,
        runs=options.runs,
        most_requests=options.most_requests,
        is_fresh=options.is_fresh,
    )
    return LiveProposal(catalog, run, store, baseline)


def route_for(catalog: Catalog, options: LiveOptions) -> ModelRoute:
    if options.endpoint is None:
        return InstalledAgent(catalog, options.client)
    # The demo's world has none of the user's variables, but here they have named one.
    env = os.environ if catalog.world.is_demo else catalog.world.env
    return Endpoint(catalog, options.endpoint, options.key_variable, env, options.model)


def prompts_of(report: TriggerReport) -> list[str]:
    """The prompts of a report's tests, but for those of skills that the model cannot see."""
    listed = [suite for suite in report.suites if suite.skill.state.is_listed]
    return [result.trigger.prompt for suite in listed for result in suite.results]


def triggers_for(skill: Skill, prompt: str) -> list[Trigger]:
    """What to ask about a listed skill: the prompt, or without one its trigger tests."""
    if not skill.state.is_listed:
        raise StudioError(unlisted_note(skill))
    if prompt:
        return [Trigger(prompt, True, Path())]
    found = read_triggers(skill.folder) if skill.folder else ()
    return list(dict.fromkeys(each for each in found if isinstance(each, Trigger)))
