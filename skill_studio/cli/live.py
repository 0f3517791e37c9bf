"""What `test`, `match` and `why` share under `--live`: the bill, the run and its report."""

import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from skill_studio.changes.store.live_answers import AnswerStore
from skill_studio.cli.confirmation import agrees
from skill_studio.cli.context import CommandContext
from skill_studio.cli.progress import progress
from skill_studio.core.errors import StudioError
from skill_studio.core.limits import LIVE_REQUESTS
from skill_studio.core.secrets import redact_text
from skill_studio.core.skill import Skill
from skill_studio.core.text import cells, one_line, plural, visible
from skill_studio.engine.catalog import Catalog
from skill_studio.triggers.live import outcomes
from skill_studio.triggers.live.baseline import BaselineComparison, compare, read_baseline
from skill_studio.triggers.live.endpoint import Endpoint
from skill_studio.triggers.live.installed import InstalledAgent
from skill_studio.triggers.live.outcomes import LiveOutcome, Tally, Verdict
from skill_studio.triggers.live.poll import LiveRun
from skill_studio.triggers.live.route import ModelRoute

_INDENT = "      "
_GUTTER = " │ "
_NARROWEST_COLUMN = 20


@dataclass(frozen=True)
class Asked:
    context: CommandContext
    catalog: Catalog
    poll: LiveRun
    comparison: BaselineComparison | None

    def tally(self, prompt: str) -> Tally:
        return outcomes.tally_of(self.catalog, self.poll, prompt)

    def verdict(self, skill: Skill, prompt: str) -> Verdict:
        return outcomes.verdict_on(self.catalog, self.poll, skill, prompt)

    @property
    def note(self) -> str:
        return outcomes.source_note(self.poll)

    def record(self) -> dict[str, object]:
        poll = self.poll
        baseline = None
        if self.comparison:
            baseline = {
                "model": self.comparison.model or None,
                "compared": self.comparison.compared,
                "skills": [shift._asdict() for shift in self.comparison.skills],
            }
        return {
            "model": poll.model,
            "through": poll.route.title,
            "runs": poll.runs,
            "requests": poll.requests,
            "saved": poll.saved,
            "stopped": poll.stopped or None,
            "prompts": [_tally_record(self.tally(prompt)) for prompt in poll.prompts],
            "baseline": baseline,
        }

    def verdict_record(self, verdict: Verdict) -> dict[str, object]:
        skill = verdict.skill
        cause = None
        if skill.reason and not skill.state.is_listed:
            cause = skill.reason.cause
        descriptions = None
        if verdict.outcome is LiveOutcome.LOST:
            descriptions = self._descriptions(verdict)
        return {
            "outcome": verdict.outcome,
            "fired": verdict.fired,
            "runs": verdict.tally.runs,
            "errors": verdict.tally.errors,
            "rival": verdict.rival or None,
            "cause": cause,
            "descriptions": descriptions,
            "message": verdict.summary,
        }

    def print_descriptions(self, verdict: Verdict) -> None:
        """The loser's and the winner's, side by side and as the model saw them."""
        room = shutil.get_terminal_size().columns - len(_INDENT) - len(_GUTTER)
        width = max(room // 2, _NARROWEST_COLUMN)
        descriptions = self._descriptions(verdict)
        self._print_columns(descriptions.keys(), width, "bold")
        self._print_columns(descriptions.values(), width, "")

    def print_ending(self) -> None:
        out = self.context.out
        if comparison := self.comparison:
            source = comparison.model or "the offline estimate"
            shared = plural(comparison.compared, "prompt")
            out.heading(one_line(f"Since the baseline ({source}; {shared} in both)"))
            rows: list[tuple[str, ...]] = []
            for name, gained, lost in comparison.skills:
                rows += [(name, "gained", prompt) for prompt in gained]
                rows += [(name, "lost", prompt) for prompt in lost]
            out.table(rows or [("No prompt has moved.",)], indent="  ")
        out.line((one_line(self.note), "muted"))

    def _descriptions(self, verdict: Verdict) -> dict[str, str]:
        names = (verdict.skill.name, verdict.rival)
        return {name: redact_text(outcomes.listed_text(self.catalog, name)) for name in names}

    def _print_columns(self, texts: Iterable[str], width: int, style: str) -> None:
        console = Console()
        columns = [Text(visible(one_line(text))).wrap(console, width) for text in texts]
        for left, right in zip_longest(*columns, fillvalue=Text()):
            padded = left.plain + " " * (width - cells(left.plain))
            self.context.out.line(_INDENT, (padded, style), _GUTTER, (right.plain.rstrip(), style))


def ask_model(context: CommandContext, catalog: Catalog, prompts: Iterable[str]) -> Asked:
    options = context.options
    baseline = None
    if options.baseline:
        baseline = read_baseline(context.world.path(options.baseline))
    store = AnswerStore(context.world)
    poll = LiveRun(
        catalog,
        _route(context, catalog),
        store,
        prompts,
        runs=options.runs or 1,
        most_requests=options.max_requests or LIVE_REQUESTS,
        is_fresh=options.fresh,
    )
    if poll.planned:
        _require_agreement(context, poll)
        with progress() as tracker:
            poll.run(tracker)
    for warning in filter(None, (poll.stopped, store.trouble)):
        context.out.message(f"warning: {warning}")
    tallies = (outcomes.tally_of(catalog, poll, prompt) for prompt in poll.prompts)
    return Asked(context, catalog, poll, compare(baseline, tallies) if baseline else None)


def _route(context: CommandContext, catalog: Catalog) -> ModelRoute:
    options = context.options
    if options.endpoint is None:
        return InstalledAgent(catalog, options.client)
    # The demo's world has none of the user's variables, but here they have named one.
    env = os.environ if context.world.is_demo else context.world.env
    return Endpoint(catalog, options.endpoint, options.key_env, env)


def _require_agreement(context: CommandContext, poll: LiveRun) -> None:
    for note in poll.route.notes:
        context.out.message(f"warning: {note}")
    context.out.message(poll.bill)
    if context.options.yes:
        return
    # Standard output may be on its way to a baseline file.
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise StudioError("Nothing was sent. Add --yes to make these requests.")
    if not agrees("Send them?"):
        raise StudioError("Nothing was sent.")


def _tally_record(tally: Tally) -> dict[str, object]:
    return {
        "prompt": tally.prompt,
        "chosen": tally.chosen or None,
        "calls": {name: count for name, count in tally.calls.most_common() if name},
        "none": tally.calls[""],
        "errors": tally.errors,
    }
