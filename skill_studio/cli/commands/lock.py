from argparse import ArgumentParser

from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.progress import progress
from skill_studio.present.lock import lock_record
from skill_studio.services import lock

EXAMPLES = """\
skill-studio lock
skill-studio lock --adopt --dry-run
skill-studio lock pdf --yes"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a skill's folder (default: all of the project's)")
    add("--adopt", action="store_true", help="also rewrite the entries that others wrote")
    add("--prune", action="store_true", help="drop the entries of skills that are not installed")
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    recover_first(context)
    options = context.options
    catalog = context.catalog()
    with progress() as tracker:
        proposal = lock.prepare(
            catalog, tracker, options.names, adopt=options.adopt, prune=options.prune
        )
    return carry_out(context, proposal.plan, lock_record(proposal))
