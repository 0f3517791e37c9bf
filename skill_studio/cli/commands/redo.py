from argparse import ArgumentParser

from skill_studio.changes.journal.undo import redo_plan, skip_redo_plan
from skill_studio.changes.plan import ConflictError
from skill_studio.cli.call import Call
from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.core.errors import StudioError

EXAMPLES = """\
skill-studio redo
skill-studio redo --force --dry-run"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--force",
        action="store_true",
        help="redo though files have changed since; newer versions go to the trash",
    )
    add(
        "--skip",
        action="store_true",
        help="leave that change undone and forget it, so that the one after is next",
    )
    add_change_flags(parser)


def run(call: Call) -> int:
    recover_first(call)
    if call.options.skip:
        return carry_out(call, skip_redo_plan(call.world))
    try:
        plan = redo_plan(call.world, force=call.options.force)
    except ConflictError as error:
        raise StudioError(
            str(error),
            "--force redoes it anyway, and keeps what is newer; "
            "--skip leaves it undone, and goes on to the change after.",
        ) from None
    return carry_out(call, plan)
