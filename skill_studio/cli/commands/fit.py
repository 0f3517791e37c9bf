from argparse import ArgumentParser

from skill_studio.changes.switches.fit import Proposal, fit_plan, propose
from skill_studio.cli.call import Call
from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.output import Styled
from skill_studio.core.skill import Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.usage import used_names

EXAMPLES = """\
skill-studio fit --dry-run
skill-studio fit deploy gen-api --model claude-sonnet-4-6
skill-studio fit --raise-budget --scope user --yes"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help="the skills that matter (default: used, project and managed ones)",
    )
    add(
        "--scope",
        choices=("project", "user"),
        default="project",
        help="whose settings change (default: project)",
    )
    add("--raise-budget", action="store_true", help="prefer a larger budget to switching any skill")
    add_change_flags(parser)


def run(call: Call) -> int:
    recover_first(call)
    options = call.options
    catalog = call.catalog()
    call.warn_of_problems(catalog)
    wanted = [catalog.find(name) for name in options.names]
    used = used_names(catalog)
    proposal = propose(
        catalog, wanted, Tier(options.scope), used=used, prefers_budget=options.raise_budget
    )
    plan = fit_plan(proposal)
    if not options.json:
        _print_proposal(call, proposal)
    extra = {
        "fits": not proposal.obstacle,
        "summary": proposal.summary,
        "cared_for": [skill.name for skill in proposal.cared_for],
        "levels": [
            {"name": skill.name, "level": level, "reason": why}
            for skill, level, why in proposal.steps
        ],
        "before": _totals(proposal.before),
        "after": _totals(proposal.after),
    }
    if proposal.obstacle and not options.json:
        return 1
    return carry_out(call, plan, extra) or int(bool(proposal.obstacle))


def _totals(catalog: Catalog) -> dict[str, object]:
    listing = catalog.listing
    cut = [catalog.by_id[entry.skill_id].name for entry in listing.entries if entry.is_cut]
    return {"budget": listing.budget, "used": listing.used, "wanted": listing.wanted, "cut": cut}


def _print_proposal(call: Call, proposal: Proposal) -> None:
    call.out.line(proposal.summary)
    if proposal.after is proposal.before:
        return
    call.out.line()
    rows = [("", "Budget", "Used", "Wanted", "Cut by the budget")]
    for label, listing in (("Before", proposal.before.listing), ("After", proposal.after.listing)):
        figures = (
            listing.budget or 0,
            listing.used,
            listing.wanted,
            sum(entry.is_cut for entry in listing.entries),
        )
        budget, used, wanted, cut = (f"{figure:,}" for figure in figures)
        rows.append((label, budget, used, wanted, cut))
    call.out.table(rows)
    call.out.line()
    if proposal.steps:
        call.out.table(
            [(skill.name, level, Styled(why, "dim")) for skill, level, why in proposal.steps],
            indent="  ",
        )
        if len(proposal.steps) > 1 and not call.options.raise_budget:
            call.out.line(
                Styled("With --raise-budget, a larger budget is tried before any of these.", "dim")
            )
        call.out.line()
