from argparse import ArgumentParser

from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled
from skill_studio.core.budget import Entry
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


def run(call: Call) -> int:
    catalog = call.catalog()
    listing, model = catalog.listing, catalog.rules.lister.model(catalog.survey)
    call.warn_of_problems(catalog)
    if call.options.json:
        totals = {
            "budget": listing.budget,
            "used": listing.used,
            "wanted": listing.wanted,
            "unit": listing.unit,
        }
        skills = [_record(catalog, entry) for entry in listing.entries]
        left_out = [skill.name for skill in left_out_of_listing(catalog)]
        call.out.json(
            {
                "model": model.name if model else None,
                **totals,
                "skills": skills,
                "left_out": left_out,
                "listing": listing.lines,
            }
        )
    elif call.options.listing:
        call.out.line(catalog.rules.lister.listing_text(listing))
        if catalog.has_stand_ins:
            call.out.message(
                "note: the text of bundled skills is our summary; each is costed at its real width"
            )
    else:
        _print_allocation(call, catalog, model.name if model else catalog.rules.title)
    return 0


def _record(catalog: Catalog, entry: Entry) -> dict[str, object]:
    skill = catalog.by_id[entry.skill_id]
    return {
        "name": skill.name,
        "tier": skill.tier,
        "state": skill.state,
        "cost": entry.cost,
        "wanted": entry.wanted,
    }


def _print_allocation(call: Call, catalog: Catalog, subject: str) -> None:
    listing = catalog.listing
    limit = (
        f"of {listing.budget:,} {listing.unit}"
        if listing.budget
        else f"{listing.unit}, with no limit"
    )
    call.out.line(Styled(f"{listing.used:,} {limit}", "bold"), Styled(f"  {subject}", "dim"))
    if lost := sum(entry.is_cut for entry in listing.entries):
        call.out.line(
            Styled(
                f"{plural(lost, 'description')} did not fit; all would take {listing.wanted:,}.",
                "yellow",
            )
        )
    if left_out := left_out_of_listing(catalog):
        names = ", ".join(skill.name for skill in left_out)
        call.out.table(
            [(Styled(f"{plural(len(left_out), 'skill')} left out altogether: {names}", "yellow"),)]
        )
    for tier in Tier:
        if entries := [
            entry for entry in listing.entries if catalog.by_id[entry.skill_id].tier is tier
        ]:
            call.out.line()
            call.out.line(
                Styled(tier.label, "bold"),
                Styled(f"  {sum(entry.cost for entry in entries):,}", "dim"),
            )
            rows = [
                (
                    catalog.by_id[entry.skill_id].name,
                    f"{entry.cost:,}",
                    Styled(entry.loss, "yellow"),
                )
                for entry in entries
            ]
            call.out.table(rows, indent="  ")
