from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence

from skill_studio.cli.call import Call
from skill_studio.cli.output import Part, Styled
from skill_studio.cli.records import plugin_records
from skill_studio.core.skill import State
from skill_studio.diagnosis.costs import Cost, ago
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.overview import Overview, overview, quick_findings
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.recent import SinceLast, release_note, since_last

EXAMPLES = """\
skill-studio status
skill-studio status --project ~/shop --json"""
_MOST_PROBLEMS = 8
_MOST_CHANGES = 5


def configure(_parser: ArgumentParser) -> None:
    pass


def run(call: Call) -> int:
    catalog = call.catalog()
    findings = quick_findings(catalog)
    summary = overview(catalog, findings)
    since = since_last(catalog)
    if call.options.json:
        call.out.json(_record(summary, findings, since))
        return 0
    _print_budget(call, summary)
    _print_costs(call, summary)
    _print_problems(call, summary)
    if since:
        _print_changes(call, since)
    rules = catalog.rules
    call.out.line()
    basis = f"Predicted from files. Rules of {rules.title}, {rules.about.basis}."
    call.out.line(Styled(basis, "dim"))
    if note := release_note(catalog):
        call.out.line(Styled(note, "yellow"))
    if rules.client:
        _lead(call, "verify", f"checks with your {rules.title}")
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


def _lead(call: Call, command: str, purpose: str) -> None:
    call.out.line(Styled(f"  → skill-studio {command}", "cyan"), Styled(f"  {purpose}", "dim"))


def _print_budget(call: Call, summary: Overview) -> None:
    excess = Styled(f": {summary.excess:,} over" if summary.excess else "", "bold yellow")
    call.out.line(Styled(f"Budget  {summary.total}", "bold"), excess)
    if not summary.losses:
        return
    call.out.line(Styled(f"  {summary.losses}.", "yellow"))
    if summary.unused:
        call.out.line(f"  {summary.unused}.")
    _lead(call, "fit", "proposes how to get under it")


def _print_costs(call: Call, summary: Overview) -> None:
    if not summary.paying:
        return
    unit = summary.catalog.listing.unit_word
    titles = (unit.rjust(10), "skills", " cut", " uses", "last used")
    rows: list[Sequence[Part]] = [
        (Styled("Costs most", "bold"), *(Styled(title, "dim") for title in titles))
    ]
    rows += [_cost_row(cost, call.world.now) for cost in summary.paying]
    call.out.line()
    call.out.table(rows)
    if any(cost.plugin for cost in summary.paying):
        _lead(call, "show PLUGIN", "says more; disable PLUGIN --plugin switches it off")


def _cost_row(cost: Cost, now: float) -> Sequence[Part]:
    uses = "" if cost.uses is None else f"{cost.uses:,}"
    return (
        cost.name,
        f"{cost.wanted:>10,}",
        f"{len(cost.skills):>6,}",
        Styled(f"{cost.cut:>4,}", "yellow" if cost.cut else "dim"),
        uses.rjust(5),
        Styled(cost.last_use(now), "yellow" if cost.uses == 0 else ""),
    )


def _print_problems(call: Call, summary: Overview) -> None:
    if not summary.problems:
        return
    rows = []
    for problem in summary.problems[:_MOST_PROBLEMS]:
        colour = "red" if problem.finding.severity is Severity.ERROR else "yellow"
        rows.append((Styled(problem.subject, colour), problem.finding.message))
    call.out.line()
    call.out.heading("Needs a look")
    call.out.table(rows)
    _print_rest(call, len(summary.problems) - _MOST_PROBLEMS)
    _lead(call, "why NAME", "gives the fix; lint also reads the text of plugins")


def _print_changes(call: Call, since: SinceLast) -> None:
    when = Styled(f"  {ago(since.when, call.world.now)}", "dim")
    call.out.line()
    call.out.line(Styled("Since your last conversation", "bold"), when)
    if not since.changes:
        call.out.line("The listing is the same.")
        return
    shown = since.changes[:_MOST_CHANGES]
    call.out.table([(each.name, each.change.phrase) for each in shown])
    _print_rest(call, len(since.changes) - _MOST_CHANGES)
    _lead(call, "history", "shows what was sent")


def _print_rest(call: Call, count: int) -> None:
    if count > 0:
        call.out.line(Styled(f"and {count:,} more", "dim"))
