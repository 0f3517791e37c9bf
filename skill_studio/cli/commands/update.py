from argparse import ArgumentParser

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
from skill_studio.present.review import incoming_lines
from skill_studio.present.update import update_record
from skill_studio.services import update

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
    with progress() as tracker:
        proposal = update.prepare(catalog, skills, tracker, options.zip_encoding)
    if not options.json:
        context.out.lines(incoming_lines(proposal.incoming(), context.world))
    overwrite = options.force or agrees_to_overwrite(context, proposal.overwrites)
    is_held_back = bool(proposal.conflicts) and not overwrite
    plan = proposal.plan(overwrite=overwrite)
    if is_held_back:
        plan = with_force_advice(plan)
    code = carry_out(context, plan, update_record(proposal))
    if is_held_back or proposal.has_failures:
        return 1
    return code
