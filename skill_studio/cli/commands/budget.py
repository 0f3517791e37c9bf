from argparse import ArgumentParser

from skill_studio.cli.context import CommandContext
from skill_studio.core.budget import ListingEntry
from skill_studio.core.skill import Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.contests import left_out_of_listing

EXAMPLES = """\
skill-studio budget
skill-studio budget --model claude-sonnet-4-6
skill-studio budget --budget 4000 --listing"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--listing", action="store_true", help="print the text that is sent instead"
    )


def run(context: CommandContext) -> int:
    catalog = context.catalog()
    context.warn_of_problems(catalog)
    if context.options.json:
        context.out.json(_record(catalog))
    elif context.options.listing:
        context.out.text(catalog.rules.lister.listing_text(catalog.listing))
        if catalog.has_stand_ins:
            note = "the text of bundled skills is our summary; each is costed at its real width"
            context.out.message(f"note: {note}")
    else:
        _print_totals(context, catalog)
        for tier in Tier:
            _print_tier(context, catalog, tier)
    return 0


def _record(catalog: Catalog) -> dict[str, object]:
    listing = catalog.listing
    model = catalog.rules.lister.model(catalog.survey)
    return {
        "model": model.name if model else None,
        "budget": listing.budget,
        "used": listing.used,
        "wanted": listing.wanted,
        "unit": listing.unit,
        "skills": [_entry_record(catalog, entry) for entry in listing.entries],
        "left_out": [skill.name for skill in left_out_of_listing(catalog)],
        "listing": listing.lines,
    }


def _entry_record(catalog: Catalog, entry: ListingEntry) -> dict[str, object]:
    skill = catalog.by_id[entry.skill_id]
    return {
        "name": skill.name,
        "tier": skill.tier,
        "state": skill.state,
        "cost": entry.cost,
        "wanted": entry.wanted,
    }


def _print_totals(context: CommandContext, catalog: Catalog) -> None:
    listing = catalog.listing
    model = catalog.rules.lister.model(catalog.survey)
    subject = model.name if model else catalog.rules.title
    if listing.budget:
        usage = f"{listing.used:,} of {listing.budget:,} {listing.unit_word}"
    else:
        usage = f"{listing.used:,} {listing.unit_word}, with no limit"
    context.out.line((usage, "bold"), (f"  {subject}", "muted"))
    if lost := sum(entry.is_cut for entry in listing.entries):
        text = f"{plural(lost, 'description')} did not fit; all would take {listing.wanted:,}."
        context.out.line((text, "warn"))
    if left_out := left_out_of_listing(catalog):
        names = ", ".join(skill.name for skill in left_out)
        text = f"{plural(len(left_out), 'skill')} left out altogether: {names}"
        context.out.table([((text, "warn"),)])


def _print_tier(context: CommandContext, catalog: Catalog, tier: Tier) -> None:
    rows = []
    cost = 0
    for entry in catalog.listing.entries:
        skill = catalog.by_id[entry.skill_id]
        if skill.tier is tier:
            rows.append((skill.name, f"{entry.cost:,}", (entry.loss, "warn")))
            cost += entry.cost
    if rows:
        context.out.line()
        context.out.line((tier.label, "bold"), (f"  {cost:,}", "muted"))
        context.out.table(rows, indent="  ")
