from argparse import ArgumentParser
from collections.abc import Iterator

from skill_studio.changes.install.update import Update, find_updates, update_plan
from skill_studio.changes.plan import Plan
from skill_studio.changes.reviews import update_reviews
from skill_studio.cli.confirmation import (
    add_change_flags,
    agrees_to_overwrite,
    carry_out,
    recover_first,
    with_force_advice,
)
from skill_studio.cli.context import CommandContext
from skill_studio.cli.names import skills_named
from skill_studio.cli.progress import progress
from skill_studio.cli.review_output import print_reviews
from skill_studio.diagnosis.review.report import Review
from skill_studio.present.review import quote_records
from skill_studio.sources.origins.candidates import Candidate

EXAMPLES = """\
skill-studio update --dry-run
skill-studio update pdf --yes
skill-studio update pdf --force"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="default: every skill that was installed here"
    )
    parser.add_argument(
        "--force", action="store_true", help="overwrite your edits where the source changed too"
    )
    parser.add_argument(
        "--zip-encoding",
        default="",
        metavar="ENCODING",
        help="of the names in a zip that does not state it (default: as it was installed)",
    )
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    catalog = context.catalog_with(*options.names)
    skills = skills_named(context, catalog, options.names)
    with progress() as watch:
        updates = find_updates(catalog, skills, watch, options.zip_encoding)
    reviews = update_reviews(catalog, updates)
    if not options.json:
        _print_by_source(context, updates, reviews)
    conflicts = [update for update in updates if update.status == "conflict"]
    overwrite = options.force or agrees_to_overwrite(context, _overwrites(conflicts))
    plan = update_plan(context.world, updates, overwrite=overwrite)
    is_held_back = bool(conflicts) and not overwrite
    if is_held_back:
        plan = with_force_advice(plan)
    records = [_record(update, reviews) for update in updates]
    code = carry_out(context, plan, {"skills": records})
    if is_held_back or any(update.failure for update in updates):
        return 1
    return code


def _print_by_source(
    context: CommandContext, updates: list[Update], reviews: dict[Candidate, Review]
) -> None:
    sources = {update.origin: update.fetched for update in updates if update.fetched}
    for origin, fetched in sources.items():
        offered = {update.candidate for update in updates if update.origin == origin}
        if own := {each: found for each, found in reviews.items() if each in offered}:
            print_reviews(context, fetched, own)


def _overwrites(conflicts: list[Update]) -> Iterator[Plan]:
    for update in conflicts:
        title = f"{update.name} has local edits. Overwriting would do this:"
        yield Plan(title, update.merge.operations)


def _record(update: Update, reviews: dict[Candidate, Review]) -> dict[str, object]:
    found = reviews.get(update.candidate) if update.candidate else None
    return {
        "name": update.name,
        "status": update.status,
        "source": update.record.origin._asdict() if update.record else None,
        "commit": update.origin.commit if update.origin else "",
        "conflicts": update.merge.conflicts,
        "error": update.failure or None,
        "review": quote_records(found),
    }
