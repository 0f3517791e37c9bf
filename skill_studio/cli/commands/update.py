from skill_studio.cli.command import CHANGE_FLAGS, Shown, argument, command, flag
from skill_studio.cli.confirmation import carry_out, plan_over_edits, recover_first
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


@command("update", EXAMPLES, shows=Shown.AGENT | {"--add-dir"})
@argument("names", "NAME", "default: every skill that was installed here", nargs="*")
@flag("--force", "overwrite your edits where the source changed too")
@argument(
    "--zip-encoding",
    "ENCODING",
    "of the names in a zip that does not state it (default: as it was installed)",
    default="",
)
@CHANGE_FLAGS
def run(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    catalog = context.catalog_with(*options.names)
    skills = skills_named(context, catalog, options.names)
    with progress() as tracker:
        proposal = update.prepare(catalog, skills, tracker, options.zip_encoding)
    if not options.json:
        context.out.lines(incoming_lines(proposal.incoming(), context.world))
    plan, is_held_back = plan_over_edits(context, proposal.plan, proposal.overwrites)
    code = carry_out(context, plan, update_record(proposal))
    return 1 if is_held_back or proposal.has_failures else code
