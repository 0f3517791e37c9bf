from argparse import ArgumentParser

from skill_studio.changes.locking.lock import LockOutcome, lock_plan
from skill_studio.changes.locking.project import open_project
from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.cli.progress import progress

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
    project = open_project(catalog)
    parser = catalog.rules.parser
    with progress() as watch:
        locking = lock_plan(
            project, parser, watch, options.names, adopt=options.adopt, prune=options.prune
        )
    skills = [_record(outcome) for outcome in locking.outcomes]
    return carry_out(context, locking.plan, {"lock_file": project.lock.path, "skills": skills})


def _record(outcome: LockOutcome) -> dict[str, object]:
    row = outcome.row
    return {
        "name": outcome.name,
        "status": outcome.status,
        "commit": row.commit if row else "",
        "hash": row.hash if row else "",
    }
