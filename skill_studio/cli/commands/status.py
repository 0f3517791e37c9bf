from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence

from skill_studio.cli.context import CommandContext
from skill_studio.core.skill import State
from skill_studio.diagnosis.costs import Cost, ago
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.recent import SinceLast, release_note, since_last
from skill_studio.present.lines import Run
from skill_studio.present.records import plugin_records
from skill_studio.services.overview import Overview, overview, quick_findings

EXAMPLES = """\
skill-studio status
skill-studio status --project ~/shop --json"""
_MOST_PROBLEMS = 8
_MOST_CHANGES = 5


def configure(_parser: ArgumentParser) -> None:
    pass


def run(context: CommandContext) -> int:
    catalog = context.catalog()
    findings = quick_findings(catalog)
    summary = overview(catalog, findings)
    since = since_last(catalog)
    if context.options.json:
        context.out.json(_record(summary, findings, since))
        return 0
    _print_budget(context, summary)
    _print_costs(context, summary)
    _print_problems(context, summary)
    if since:
        _print_changes(context, since)
    rules = catalog.rules
    context.out.line()
    basis = f"Predicted from files. Rules of {rules.title}, {rules.about.basis}."
    context.out.line((basis, "muted"))
    if note := release_note(catalog):
        context.out.line((note, "warn"))
    if rules.client:
        _lead(context, "verify", f"checks with your {rules.title}")
    return 0


def _record(
    summary: Overview, findings: list[Finding], since: SinceLast | None
) -> dict[str, object]:
    catalog = summary.catalog
    listing = catalog.listing
    states = Counter(skill.state for skill in catalog.skills)
    gravest = [problem.finding for problem in summary.problems]
    shown = set(map(id, gravest))
    ordered = gravest + [finding for finding in findings if id(finding) not in shown]
    changes = since.changes if since else ()
    return {
        "budget": listing.budget,
        "used": listing.used,
        "wanted": listing.wanted,
        "unit": listing.unit,
        "states": {state: states[state] for state in State if states[state]},
        "plugins": plugin_records(summary.costs),
        "problems": [_problem_record(catalog, finding) for finding in ordered],
        "changes": [{"name": change.name, "change": change.change} for change in changes],
    }


def _problem_record(catalog: Catalog, finding: Finding) -> dict[str, object]:
    skill = catalog.by_id.get(finding.skill_id)
    return {
        "skill": skill.name if skill else None,
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
    }


def _lead(context: CommandContext, command: str, purpose: str) -> None:
    context.out.line((f"  → skill-studio {command}", "accent"), (f"  {purpose}", "muted"))


def _print_budget(context: CommandContext, summary: Overview) -> None:
    excess = (f": {summary.excess:,} over" if summary.excess else "", "bold warn")
    context.out.line((f"Budget  {summary.total}", "bold"), excess)
    if not summary.losses:
        return
    context.out.line((f"  {summary.losses}.", "warn"))
    if summary.unused:
        context.out.line(f"  {summary.unused}.")
    _lead(context, "fit", "proposes how to get under it")


def _print_costs(context: CommandContext, summary: Overview) -> None:
    if not summary.paying:
        return
    unit = summary.catalog.listing.unit_word
    titles = (unit.rjust(10), "skills", " cut", " uses", "last used")
    rows: list[Sequence[Run]] = [(("Costs most", "bold"), *((title, "muted") for title in titles))]
    rows += [_cost_row(cost, context.world.now) for cost in summary.paying]
    context.out.line()
    context.out.table(rows)
    if any(cost.plugin for cost in summary.paying):
        _lead(context, "show PLUGIN", "says more; disable PLUGIN --plugin switches it off")


def _cost_row(cost: Cost, now: float) -> Sequence[Run]:
    uses = "" if cost.uses is None else f"{cost.uses:,}"
    return (
        cost.name,
        f"{cost.wanted:>10,}",
        f"{len(cost.skills):>6,}",
        (f"{cost.cut:>4,}", "warn" if cost.cut else "muted"),
        uses.rjust(5),
        (cost.last_use(now), "warn" if cost.uses == 0 else ""),
    )


def _print_problems(context: CommandContext, summary: Overview) -> None:
    if not summary.problems:
        return
    rows = []
    for problem in summary.problems[:_MOST_PROBLEMS]:
        colour = "bad" if problem.finding.severity is Severity.ERROR else "warn"
        rows.append(((problem.subject, colour), problem.finding.message))
    context.out.line()
    context.out.heading("Needs a look")
    context.out.table(rows)
    _print_rest(context, len(summary.problems) - _MOST_PROBLEMS)
    _lead(context, "why NAME", "gives the fix; lint also reads the text of plugins")


def _print_changes(context: CommandContext, since: SinceLast) -> None:
    when = (f"  {ago(since.when, context.world.now)}", "muted")
    context.out.line()
    context.out.line(("Since your last conversation", "bold"), when)
    if not since.changes:
        context.out.line("The listing is the same.")
        return
    shown = since.changes[:_MOST_CHANGES]
    context.out.table([(each.name, each.change.phrase) for each in shown])
    _print_rest(context, len(since.changes) - _MOST_CHANGES)
    _lead(context, "history", "shows what was sent")


def _print_rest(context: CommandContext, count: int) -> None:
    if count > 0:
        context.out.line((f"and {count:,} more", "muted"))
