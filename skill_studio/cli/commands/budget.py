from skill_studio.cli.command import Shown, command, flag
from skill_studio.cli.context import CommandContext
from skill_studio.cli.output import Output
from skill_studio.core.skill import Tier
from skill_studio.present.budget import (
    STAND_IN_NOTE,
    WANT_LEAD,
    budget_record,
    figure_runs,
    verdict_runs,
)
from skill_studio.services.costs import BudgetReport, budget_report

EXAMPLES = """\
skill-studio budget
skill-studio budget --model claude-sonnet-4-6
skill-studio budget --budget 4000 --listing"""


@command("budget", EXAMPLES, shows=Shown.LISTING)
@flag("--listing", "print the text that is sent instead")
def run(context: CommandContext) -> int:
    catalog = context.catalog(warns=True)
    report = budget_report(catalog)
    if context.options.json:
        context.out.json(budget_record(report))
    elif context.options.listing:
        context.out.text(catalog.rules.lister.listing_text(catalog.listing))
        if catalog.has_stand_ins:
            context.out.message(f"note: {STAND_IN_NOTE}")
    else:
        _print_totals(context.out, report)
        _print_tiers(context.out, report)
    return 0


def _print_totals(out: Output, report: BudgetReport) -> None:
    subject = report.model.name if report.model else report.catalog.rules.title
    out.line(WANT_LEAD, *figure_runs(report), (f"  {subject}", "muted"))
    out.line(*verdict_runs(report))
    if report.left_out:
        names = ", ".join(skill.name for skill in report.left_out)
        out.table([((f"Left out: {names}", "warn"),)])


def _print_tiers(out: Output, report: BudgetReport) -> None:
    totals = report.tier_costs
    for tier in Tier:
        rows = [
            (skill.name, f"{entry.cost:,}", (entry.loss, "warn"))
            for skill, entry, _ in report.costs
            if skill.tier is tier
        ]
        if rows:
            out.section(tier.label, f"{totals[tier]:,}")
            out.table(rows, indent="  ")
