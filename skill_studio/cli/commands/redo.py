from argparse import ArgumentParser

from skill_studio.changes.plan import ConflictError
from skill_studio.cli.confirmation import add_change_flags, carry_out, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import StudioError
from skill_studio.services.undo import redo_plan, skip_redo_plan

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


def run(context: CommandContext) -> int:
    recover_first(context)
    if context.options.skip:
        return carry_out(context, skip_redo_plan(context.world))
    try:
        plan = redo_plan(context.world, force=context.options.force)
    except ConflictError as error:
        raise StudioError(
            str(error),
            "--force redoes it anyway, and keeps what is newer; "
            "--skip leaves it undone, and goes on to the change after.",
        ) from None
    return carry_out(context, plan)
