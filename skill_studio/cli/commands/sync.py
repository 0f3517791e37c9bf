from argparse import ArgumentParser

from skill_studio.cli.confirmation import (
    add_change_flags,
    agrees_to_overwrite,
    carry_out,
    recover_first,
    with_force_advice,
)
from skill_studio.cli.context import CommandContext
from skill_studio.cli.progress import progress
from skill_studio.present.review import incoming_lines
from skill_studio.present.sync import check_lines, check_record, sync_record
from skill_studio.services import sync

EXAMPLES = """\
skill-studio sync
skill-studio sync --check
skill-studio sync --force --yes"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--check", action="store_true", help="change and fetch nothing; exit 1 on any difference")
    add("--force", action="store_true", help="overwrite your edits to locked skills")
    add_change_flags(parser)


def run(context: CommandContext) -> int:
    options = context.options
    if options.check:
        found = sync.check(context.catalog())
        context.show(lambda: check_lines(found), lambda: check_record(found))
        return int(found.has_drifted)
    recover_first(context)
    with progress() as tracker:
        proposal = sync.prepare(context.catalog(), tracker)
    if not options.json:
        context.out.lines(incoming_lines(proposal.incoming(), context.world))
    conflicts = proposal.conflicts
    overwrite = options.force or agrees_to_overwrite(context, conflicts.values())
    is_held_back = bool(conflicts) and not overwrite
    plan = proposal.plan(overwrite=overwrite)
    if is_held_back:
        plan = with_force_advice(plan)
    extra = sync_record(proposal.found, proposal.reviews)
    code = carry_out(context, plan, extra, shows_diff=options.dry_run or proposal.replaces_files)
    return 1 if is_held_back else code
