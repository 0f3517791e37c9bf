"""Putting prompts to a real model: the route, the cost, the run and the saved answers."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.live_answers import AnswerStore
from skill_studio.core.errors import StudioError
from skill_studio.core.limits import LIVE_REQUESTS
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import redact_text
from skill_studio.core.skill import Skill
from skill_studio.core.text import estimate_tokens, plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import Failure, Listed, ModelText
from skill_studio.sources.evals import Trigger, read_triggers
from skill_studio.triggers.live.baseline import Baseline, BaselineComparison, compare, read_baseline
from skill_studio.triggers.live.endpoint import Endpoint
from skill_studio.triggers.live.installed import InstalledAgent
from skill_studio.triggers.live.outcomes import Tally, Trial, Verdict, tally_of, unlisted_note
from skill_studio.triggers.live.route import ModelRoute
from skill_studio.triggers.live.run import LiveRun
from skill_studio.triggers.live.sender import Sender
from skill_studio.triggers.suite import Suite, TriggerReport


class LiveOptions(NamedTuple):
    endpoint: str | None = None
    """The address of a Messages or a chat API. Without one, the installed agent is asked."""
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
        return tally_of(self.catalog, prompt, replies)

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


@dataclass(frozen=True, slots=True)
class LiveProposal:
    """Requests that have not been sent. If it `costs` anything, the user must agree first."""

    catalog: Catalog
    options: LiveOptions
    run: LiveRun
    store: AnswerStore
    baseline: Baseline | None
    rewrite_tokens: int = 0
    """The size of a request for new text, after which the prompts are asked again; 0 for none."""

    @property
    def costs(self) -> bool:
        return bool(self.planned)

    @property
    def planned(self) -> int:
        """The number of requests in all steps."""
        if not self.rewrite_tokens:
            return self.run.planned
        return self.run.planned + 1 + len(self.run.prompts) * self.run.runs

    @property
    def tokens(self) -> int:
        run = self.run
        if not self.rewrite_tokens:
            return run.tokens
        again = sum(run.route.prefix_tokens + estimate_tokens(prompt) for prompt in run.prompts)
        return run.tokens + self.rewrite_tokens + again * run.runs

    def send(self, tracker: ProgressTracker | None = None) -> LiveResult:
        self.run.run(tracker or ProgressTracker())
        return LiveResult(self.catalog, self.run, self.baseline, self.store.trouble)

    def write(self, prompt: str, tracker: ProgressTracker | None = None) -> str:
        """The model's whole reply to a plain request. Anything less is a `StudioError`."""
        with self.run.route.opened(is_plain=True) as ask:
            reply = self.run.sender.ask_one(ask, prompt, tracker or ProgressTracker(), "Writing…")
        if isinstance(reply, ModelText):
            return reply.text
        cause = reply.text if isinstance(reply, Failure) else ""
        raise StudioError(f"The model wrote nothing that can be used. {cause}".strip())

    def send_again(self, after: Catalog, tracker: ProgressTracker | None = None) -> LiveResult:
        """The answers to the same prompts with another listing, which need not be on disk."""
        run = LiveRun(
            after,
            route_for(after, self.options, Listed.OURS),
            self.store,
            self.run.sender,
            self.run.prompts,
            runs=self.options.runs,
            is_fresh=self.options.is_fresh,
            needs_control=False,
        )
        run.run(tracker or ProgressTracker())
        return LiveResult(after, run, self.baseline, self.store.trouble)


def prepare(
    catalog: Catalog, prompts: Iterable[str], options: LiveOptions, rewrite_tokens: int = 0
) -> LiveProposal:
    """The proposal to ask these prompts. A `UsageError` says that the options reach no model."""
    baseline = read_baseline(options.baseline) if options.baseline else None
    store = AnswerStore(catalog.world)
    # Before and after a rewrite, the requests must differ in nothing but the description.
    route = route_for(catalog, options, Listed.OURS if rewrite_tokens else Listed.ITS_OWN)
    sender = Sender(options.most_requests, route.unseen_retries)
    run = LiveRun(
        catalog, route, store, sender, prompts, runs=options.runs, is_fresh=options.is_fresh
    )
    proposal = LiveProposal(catalog, options, run, store, baseline, rewrite_tokens)
    if proposal.planned > options.most_requests:
        raise StudioError(
            f"This takes {plural(proposal.planned, 'request')}, and the limit is "
            f"{options.most_requests:,}. Nothing was sent. Ask for less, or raise --max-requests."
        )
    return proposal


def route_for(
    catalog: Catalog, options: LiveOptions, listed: Listed = Listed.ITS_OWN
) -> ModelRoute:
    if options.endpoint is None:
        return InstalledAgent(catalog, options.client, listed)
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
