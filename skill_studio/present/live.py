"""What asking a real model will cost, and what the model chose."""

from collections import Counter
from collections.abc import Callable, Sequence

from skill_studio.core.text import one_line, plural
from skill_studio.present.lines import BLANK, Line, heading, indented, line
from skill_studio.present.triggers import INDENT, suite_heading_lines, suite_record, trigger_record
from skill_studio.services.live import LiveProposal, LiveResult
from skill_studio.triggers.live.outcomes import LiveOutcome, Tally, Trial, Verdict
from skill_studio.triggers.suite import TriggerReport

SideBySide = Callable[[dict[str, str]], list[Line]]
"""Lays out two texts as columns under their titles, in the room that a front end has."""


def bill(proposal: LiveProposal) -> str:
    run = proposal.run
    route = run.route
    hedge = "" if route.is_model_certain else "probably "
    text = (
        f"{plural(proposal.planned, 'request')} through {route.title}, {hedge}to {route.model}: "
        f"about {proposal.tokens:,} input tokens, and the replies."
    )
    if run.has_control:
        text += " The first is a control request."
    if proposal.rewrite_tokens:
        again = len(run.prompts) * run.runs
        text += f" One asks for a new description, and {again:,} will try it."
    if run.saved:
        text += f" {plural(run.saved, 'saved answer')} will be reused."
    return text


def trials_lines(result: LiveResult, trials: Sequence[Trial], columns: SideBySide) -> list[Line]:
    """Every trial of one skill, those that failed first."""
    lines = []
    if len(trials) > 1:
        lines += [line((_score(trials), "bold")), BLANK]
    failed_first = sorted(trials, key=lambda trial: trial.passed)
    lines += _each_trial(result, failed_first, columns, explains_all=len(trials) == 1)
    if lines[-1] is not BLANK:
        lines.append(BLANK)
    return [*lines, *_source_lines(result)]


def report_lines(result: LiveResult, report: TriggerReport, columns: SideBySide) -> list[Line]:
    """Each skill's count, with the trials that failed or on which the runs were split."""
    lines = []
    every: list[Trial] = []
    for suite in report.suites:
        trials = result.suite_trials(suite)
        every += trials
        passed = sum(trial.passed for trial in trials)
        unjudged = sum(trial.result == "not_judged" for trial in trials)
        lines += suite_heading_lines(result.catalog.world, suite, passed, unjudged=unjudged)
        if trials and not suite.skill.state.is_listed:
            lines += indented([line((one_line(trials[0].verdict.summary), "muted"))], INDENT)
        else:
            notable = [trial for trial in trials if not _is_clear_pass(trial)]
            lines += indented(_each_trial(result, notable, columns), INDENT)
    return [*lines, heading(_score(every)), *_source_lines(result)]


def verdict_lines(result: LiveResult, verdict: Verdict, columns: SideBySide) -> list[Line]:
    """Whether the model called one skill for one prompt."""
    lines = [
        heading(one_line(f"The model: {verdict.label}")),
        line("  ", one_line(verdict.summary)),
    ]
    if verdict.outcome is LiveOutcome.LOST:
        lines += columns(_descriptions(result, verdict))
    return [*lines, *_source_lines(result)]


def choice_lines(result: LiveResult, prompt: str) -> list[Line]:
    """Which skill the model called for one prompt."""
    return [heading(one_line(result.tally(prompt).summary)), *_source_lines(result)]


def _each_trial(
    result: LiveResult, trials: Sequence[Trial], columns: SideBySide, *, explains_all: bool = False
) -> list[Line]:
    lines = []
    compared = set()
    for trial in trials:
        trigger, verdict = trial
        lead = "" if trigger.should_trigger else "should not trigger: "
        lines.append(line(_mark(trial), "  ", (lead, "muted"), one_line(trigger.prompt), hang=2))
        if explains_all or not _is_clear_pass(trial):
            lines.append(line("  ", (one_line(verdict.summary), "muted"), hang=2))
        is_lost = trigger.should_trigger and verdict.outcome is LiveOutcome.LOST
        if is_lost and verdict.rival not in compared:
            compared.add(verdict.rival)
            lines += [BLANK, *columns(_descriptions(result, verdict)), BLANK]
    return lines


def _is_clear_pass(trial: Trial) -> bool:
    tally = trial.verdict.tally
    return trial.passed and not tally.unknown and trial.verdict.fired in (0, tally.runs)


def _mark(trial: Trial) -> tuple[str, str]:
    label = one_line(trial.verdict.label)
    if trial.verdict.outcome is LiveOutcome.ERROR:
        return f"! {label}", "warn bold"
    if trial.result == "not_judged":
        return f"? {label}", "warn bold"
    if trial.passed:
        return f"✓ {label}", "ok"
    return f"✗ {label}", "bad bold"


def _score(trials: Sequence[Trial]) -> str:
    counts: Counter[str] = Counter(trial.result for trial in trials)
    text = f"{counts['passed']:,} of {plural(len(trials), 'test')} passed"
    others = {"not_judged": "could not be judged", "errors": "got no answer"}
    if parts := [f"{counts[key]:,} {words}" for key, words in others.items() if counts[key]]:
        text += f", {counts['missed']:,} missed, and {' and '.join(parts)}"
    return f"{text}."


def _descriptions(result: LiveResult, verdict: Verdict) -> dict[str, str]:
    """The loser's description and the winner's, by name, as the model saw them."""
    descriptions = {}
    for name in (verdict.skill.name, verdict.rival):
        descriptions[name] = result.listed_text(name) or "(listed by name only)"
    return descriptions


def _source_lines(result: LiveResult) -> list[Line]:
    """What has moved since any baseline, and where the answers came from."""
    return [*baseline_lines(result), line((one_line(_source_note(result)), "muted"))]


def baseline_lines(result: LiveResult) -> list[Line]:
    lines = []
    if comparison := result.since_baseline:
        source = comparison.model or "the offline estimate"
        shared = plural(comparison.compared, "request")
        lines.append(heading(one_line(f"Since the baseline ({source}; {shared} in both)")))
        for name, gained, lost in comparison.skills:
            lines += [line(f"  {name}  gained  ", one_line(prompt)) for prompt in gained]
            lines += [line(f"  {name}  lost    ", one_line(prompt)) for prompt in lost]
        if not comparison.skills:
            lines.append(line("  No request has moved."))
    return lines


def _source_note(result: LiveResult) -> str:
    run = result.run
    if not run.prompts:
        return "No request was made."
    source = "The model's own choice:" if run.answering else "No answer came from"
    return (
        f"{source} {run.model}, through {run.route.title}. "
        f"Requests made: {run.requests:,}. Saved answers used: {run.saved:,}."
    )


def report_record(result: LiveResult, report: TriggerReport) -> dict[str, object]:
    skills = []
    counts: Counter[str] = Counter()
    for suite in report.suites:
        tests = []
        for trial, estimated in zip(result.suite_trials(suite), suite.results, strict=True):
            counts[trial.result] += 1
            verdict = _verdict_fields(result, trial.verdict)
            tests.append(trigger_record(estimated) | {"passed": trial.passed} | verdict)
        skills.append(suite_record(suite, tests))
    totals = {key: counts[key] for key in ("passed", "missed", "not_judged", "errors")}
    return {"skills": skills, **totals, "note": _source_note(result), "live": run_record(result)}


def verdict_record(result: LiveResult, verdict: Verdict) -> dict[str, object]:
    """The keys that a live run adds to the record of `why`."""
    live = run_record(result) | _verdict_fields(result, verdict)
    return {"outcome": verdict.outcome, "live": live}


def choice_record(result: LiveResult, prompt: str) -> dict[str, object]:
    """The keys that a live run adds to the record of `match`."""
    tally = result.tally(prompt)
    return {"outcome": tally.outcome, "chosen": tally.chosen or None, "live": run_record(result)}


def run_record(result: LiveResult) -> dict[str, object]:
    run = result.run
    baseline = None
    if comparison := result.since_baseline:
        baseline = {
            "model": comparison.model or None,
            "compared": comparison.compared,
            "skills": [shift._asdict() for shift in comparison.skills],
        }
    return {
        "model": run.model,
        "through": run.route.title,
        "runs": run.runs,
        "requests": run.requests,
        "saved": run.saved,
        "stopped": run.stopped or None,
        "prompts": [_tally_record(result.tally(prompt)) for prompt in run.prompts],
        "baseline": baseline,
    }


def _verdict_fields(result: LiveResult, verdict: Verdict) -> dict[str, object]:
    skill = verdict.skill
    descriptions = None
    if verdict.outcome is LiveOutcome.LOST:
        descriptions = _descriptions(result, verdict)
    return {
        "outcome": verdict.outcome,
        "fired": verdict.fired,
        "runs": verdict.tally.runs,
        "errors": verdict.tally.errors,
        "rival": verdict.rival or None,
        "cause": None if skill.state.is_listed else skill.cause,
        "descriptions": descriptions,
        "message": verdict.summary,
    }


def _tally_record(tally: Tally) -> dict[str, object]:
    return {
        "prompt": tally.prompt,
        "chosen": tally.chosen or None,
        "calls": {name: count for name, count in tally.calls.most_common() if name},
        "none": tally.calls[""],
        "unknown": dict(tally.unknown.most_common()),
        "errors": tally.errors,
    }
