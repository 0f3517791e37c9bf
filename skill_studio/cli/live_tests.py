"""`test --live`."""

from collections import Counter

from skill_studio.cli.context import CommandContext
from skill_studio.cli.live import Asked, ask_model
from skill_studio.core.text import one_line
from skill_studio.engine.catalog import Catalog
from skill_studio.triggers.live.outcomes import LiveOutcome, Trial, score, trials_of
from skill_studio.triggers.suite import Suite, TriggerReport


def run_live(context: CommandContext, catalog: Catalog, report: TriggerReport) -> int:
    prompts = []
    for suite in report.suites:
        if suite.skill.state.is_listed:
            prompts += [result.trigger.prompt for result in suite.results]
    asked = ask_model(context, catalog, prompts)
    every: list[Trial] = []
    records = []
    for suite in report.suites:
        triggers = [result.trigger for result in suite.results]
        trials = trials_of(catalog, asked.poll, suite.skill, triggers)
        every += trials
        if context.options.json:
            records.append(_suite_record(asked, suite, trials))
        else:
            _print_suite(asked, suite, trials)
    counts = Counter(trial.result for trial in every)
    if context.options.json:
        totals = {key: counts[key] for key in ("passed", "missed", "errors")}
        context.out.json({"skills": records, **totals, "note": asked.note, "live": asked.record()})
    else:
        context.out.heading(score(every))
        asked.print_ending()
    has_faults = any(suite.faults for suite in report.suites)
    return int(has_faults or counts["passed"] < len(every))


def _suite_record(asked: Asked, suite: Suite, trials: list[Trial]) -> dict[str, object]:
    tests = [
        {
            "prompt": trial.trigger.prompt,
            "should_trigger": trial.trigger.should_trigger,
            "passed": trial.passed,
            "place": estimated.standing.place,
            "path": trial.trigger.path,
            **asked.verdict_record(trial.verdict),
        }
        for trial, estimated in zip(trials, suite.results, strict=True)
    ]
    faults = [{"path": fault.path, "message": f"The file {fault.text}."} for fault in suite.faults]
    return {"name": suite.skill.name, "state": suite.skill.state, "tests": tests, "faults": faults}


def _print_suite(asked: Asked, suite: Suite, trials: list[Trial]) -> None:
    out = asked.context.out
    passed = sum(trial.passed for trial in trials)
    mark = ("✓ ", "ok")
    if suite.faults or passed < len(trials):
        mark = ("✗ ", "bad")
    out.line(mark, (one_line(suite.skill.name), "bold"), f"  {passed:,} of {len(trials):,}")
    for fault in suite.faults:
        out.line((f"    {asked.context.world.pretty(fault.path)} {fault.text}.", "bad"))
    if trials and not suite.skill.state.is_listed:
        out.line((f"    {one_line(trials[0].verdict.summary)}", "muted"))
        return
    compared = set()
    for trial in trials:
        trigger, verdict = trial
        is_unanimous = verdict.fired in (0, verdict.tally.runs)
        if trial.passed and is_unanimous:
            continue
        wanted = "should trigger:" if trigger.should_trigger else "should not trigger:"
        style = "ok" if trial.passed else "warn"
        out.table([((wanted, style), trigger.prompt)], indent="    ")
        out.line("      ", one_line(verdict.label), (f"  {one_line(verdict.summary)}", "muted"))
        is_lost = trigger.should_trigger and verdict.outcome is LiveOutcome.LOST
        if is_lost and verdict.rival not in compared:
            compared.add(verdict.rival)
            asked.print_descriptions(verdict)
