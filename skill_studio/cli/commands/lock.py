from skill_studio.cli.command import CHANGE_FLAGS, Shown, argument, command, flag
from skill_studio.cli.confirmation import carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.progress import progress
from skill_studio.present.locking import lock_record
from skill_studio.services import lock

EXAMPLES = """\
skill-studio lock
skill-studio lock --adopt --dry-run
skill-studio lock pdf --yes"""


@command("lock", EXAMPLES, shows=Shown.AGENT)
@argument("names", "NAME", "a skill's folder (default: all of the project's)", nargs="*")
@flag("--adopt", "also rewrite the entries that others wrote")
@flag("--prune", "drop the entries of skills that are not installed")
@CHANGE_FLAGS
def run(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    catalog = context.catalog()
    with progress() as tracker:
        proposal = lock.prepare(
            catalog, tracker, options.names, adopt=options.adopt, prune=options.prune
        )
    return carry_out(context, proposal.plan, lock_record(proposal))
