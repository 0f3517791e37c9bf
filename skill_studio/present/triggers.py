"""How skills rank for a prompt, and how their trigger tests fare, by shared words."""

from collections.abc import Iterable

from skill_studio.core.text import one_line, plural
from skill_studio.present.lines import Line, indented, line
from skill_studio.present.records import reported_skill_record
from skill_studio.sources.evals import EvalsFault
from skill_studio.sources.world import World
from skill_studio.triggers.lexical.ranking import ESTIMATE, Match, Ranking
from skill_studio.triggers.suite import HOW_TO_ADD, Suite, TriggerReport, TriggerResult

INDENT = 4
"""How far a skill's tests are set in under its name."""


def ranking_caveat_lines(ranking: Ranking) -> list[Line]:
    """What stands under a ranking's table: how far it can be trusted."""
    lines = []
    if ranking.is_close_call:
        lines.append(line(("A close call: the model could pick either.", "warn")))
    return [*lines, line((ESTIMATE, "muted italic"))]


def report_lines(world: World, report: TriggerReport) -> list[Line]:
    """Each skill's count, with the tests that it misses."""
    lines = []
    for suite in report.suites:
        unjudged = len(suite.results) - suite.passed - len(suite.misses)
        lines += suite_heading_lines(world, suite, suite.passed, suite.note, unjudged)
        for result in suite.misses:
            lines += indented(_miss_lines(result), INDENT)
    caveat = f" {ESTIMATE}" if report.total else ""
    return [*lines, line((report_summary(report), "bold"), (caveat, "muted"))]


def report_summary(report: TriggerReport) -> str:
    if not report.suites:
        return f"No trigger tests were found, so nothing was tested. {HOW_TO_ADD}"
    faults = sum(len(suite.faults) for suite in report.suites)
    unread = f", and {plural(faults, 'fault')} in their files" if faults else ""
    if not report.total:
        return f"Nothing was tested: no usable test was found{unread}."
    counts = f"{report.passed:,} of {plural(report.total, 'test')} passed{unread}."
    if report.unjudged:
        counts += f" {unjudged_sentence(report)}"
    return counts


def unjudged_sentence(report: TriggerReport) -> str:
    count = f"Not judged, as in another language than the skill: {report.unjudged:,}."
    return f"{count} test --live can put those to a model."


def suite_heading_lines(
    world: World, suite: Suite, passed: int, note: str = "", unjudged: int = 0
) -> list[Line]:
    """A skill's name and count, and the faults in its files of tests."""
    mark = ("✓ ", "ok")
    if suite.faults or passed + unjudged < len(suite.results):
        mark = ("✗ ", "bad")
    elif unjudged:
        mark = ("? ", "warn")
    name = (one_line(suite.skill.name), "bold")
    title = line(mark, name, f"  {suite_count(suite, passed)}", (note and f"  {note}", "muted"))
    faults = [line((fault_text(world.pretty(each.path), each), "bad")) for each in suite.faults]
    return [title, *indented(faults, INDENT)]


def suite_count(suite: Suite, passed: int) -> str:
    return f"{passed:,} of {len(suite.results):,}"


def fault_text(file: str, fault: EvalsFault) -> str:
    return f"{file} {fault.text}."


def taker(result: TriggerResult) -> str:
    """Who would take a test's prompt, in two or three words."""
    rank = result.rank
    if rank.fires:
        return "this skill"
    if rank.rival and rank.place != 1 and not rank.rival.is_weak:
        return rank.rival.skill.name
    return "no skill"


def _miss_lines(result: TriggerResult) -> list[Line]:
    wanted = "should trigger:" if result.trigger.should_trigger else "should not trigger:"
    return [
        line((wanted, "warn"), "  ", one_line(result.trigger.prompt)),
        line("  ", (miss_reason(result), "muted")),
    ]


def miss_reason(result: TriggerResult) -> str:
    if not result.is_offered:
        return "The model cannot call this skill."
    close = " (a close call)" if result.rank.is_close_call else ""
    return one_line(f"It {result.rank.summary}{close}.")


def ranking_record(ranking: Ranking) -> dict[str, object]:
    return {
        "matches": [_match_record(each) for each in ranking.matches],
        "blocked": [_match_record(each) for each in ranking.blocked],
        "close_call": ranking.is_close_call,
        "judged": ranking.is_judged,
        "verdict": ranking.verdict,
        "note": ESTIMATE,
    }


def _match_record(each: Match) -> dict[str, object]:
    return {
        **reported_skill_record(each.skill),
        "score": round(each.score, 3),
        "words": each.words,
        "weak": each.is_weak,
    }


def report_record(report: TriggerReport) -> dict[str, object]:
    skills = [suite_record(each, map(trigger_record, each.results)) for each in report.suites]
    counts = {"passed": report.passed, "missed": report.missed, "not_judged": report.unjudged}
    return {"skills": skills, **counts, "note": ESTIMATE}


def suite_record(suite: Suite, tests: Iterable[dict[str, object]]) -> dict[str, object]:
    faults = [{"path": each.path, "message": fault_text("The file", each)} for each in suite.faults]
    skill = suite.skill
    return {"name": skill.name, "state": skill.state, "tests": list(tests), "faults": faults}


def trigger_record(result: TriggerResult) -> dict[str, object]:
    trigger, rank = result.trigger, result.rank
    return {
        "prompt": trigger.prompt,
        "should_trigger": trigger.should_trigger,
        "passed": result.passed if result.is_judged else None,
        "place": rank.place,
        "rival": rank.rival.skill.name if rank.rival else None,
        "path": trigger.path,
    }
