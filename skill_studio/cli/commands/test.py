from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.cli.live_flags import add_live_flags, is_live
from skill_studio.cli.names import skills_named
from skill_studio.core.errors import StudioError
from skill_studio.core.text import one_line
from skill_studio.triggers.lexical.ranking import ESTIMATE
from skill_studio.triggers.suite import HOW_TO_ADD, Result, Suite, run_triggers

EXAMPLES = """\
skill-studio test --strict
skill-studio test release-notes gen-api
skill-studio test --model claude-sonnet-4-6 --json
skill-studio test --live --runs 3     ask the model, through your agent
skill-studio test --live --endpoint https://api.anthropic.com --key-env MY_KEY --yes"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="the skills to test (default: all that have tests)"
    )
    parser.add_argument("--strict", action="store_true", help="also fail when no test ran")
    add_live_flags(parser)


def run(context: CommandContext) -> int:
    asks_model = is_live(context.options)
    catalog = context.catalog(nested=True)
    context.warn_of_problems(catalog)
    chosen = {skill.id: skill for skill in skills_named(context, catalog, context.options.names)}
    report = run_triggers(catalog, chosen.values() if chosen else None)
    untested = chosen.keys() - {suite.skill.id for suite in report.suites}
    if report.suites:
        # A glob stands for those of its skills that have tests.
        untested &= {skill.id for name in context.options.names for skill in catalog.named(name)}
    if untested:
        names = ", ".join(sorted(chosen[each].name for each in untested))
        raise StudioError(f"There are no trigger tests for {names}. {HOW_TO_ADD}")
    if asks_model and report.total:
        from skill_studio.cli.live_tests import run_live

        return run_live(context, catalog, report)
    if context.options.json:
        totals = {"passed": report.total - report.missed, "missed": report.missed}
        context.out.json(
            {"skills": [*map(_suite_record, report.suites)], **totals, "note": ESTIMATE}
        )
        if not report.total:
            context.out.message(report.summary)
    else:
        for suite in report.suites:
            _print_suite(context, suite)
        context.out.line(
            (report.summary, "bold"), (f" {ESTIMATE}" if report.total else "", "muted")
        )
    if context.options.strict and not report.total:
        return 1
    return 0 if report.is_passing else 1


def _suite_record(suite: Suite) -> dict[str, object]:
    faults = [{"path": fault.path, "message": f"The file {fault.text}."} for fault in suite.faults]
    return {
        "name": suite.skill.name,
        "state": suite.skill.state,
        "tests": [*map(_record, suite.results)],
        "faults": faults,
    }


def _record(result: Result) -> dict[str, object]:
    trigger, standing = result
    return {
        "prompt": trigger.prompt,
        "should_trigger": trigger.should_trigger,
        "passed": result.passed,
        "place": standing.place,
        "rival": standing.rival.skill.name if standing.rival else None,
        "path": trigger.path,
    }


def _print_suite(context: CommandContext, suite: Suite) -> None:
    mark = ("✓ ", "ok")
    if suite.misses or suite.faults:
        mark = ("✗ ", "bad")
    count = f"  {len(suite.results) - len(suite.misses):,} of {len(suite.results):,}"
    context.out.line(
        mark,
        (one_line(suite.skill.name), "bold"),
        count,
        (suite.note and f"  {suite.note}", "muted"),
    )
    for fault in suite.faults:
        context.out.line((f"    {context.world.pretty(fault.path)} {fault.text}.", "bad"))
    for trigger, standing in suite.misses:
        wanted = "should trigger:" if trigger.should_trigger else "should not trigger:"
        context.out.table([((wanted, "warn"), trigger.prompt)], indent="    ")
        close = " (a close call)" if standing.is_close_call else ""
        context.out.table([((f"It {standing.summary}{close}.", "muted"),)], indent="      ")
