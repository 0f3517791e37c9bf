from argparse import ArgumentParser

from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.changes.undoing import skip_plan, undo_plan
from skill_studio.cli.call import Call
from skill_studio.cli.changing import add_change_flags, carry_out, recover_first
from skill_studio.core.errors import StudioError

EXAMPLES = """\
skill-studio undo
skill-studio undo --force --dry-run"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--force",
        action="store_true",
        help="undo though files have changed since; newer versions go to the trash",
    )
    add(
        "--skip",
        action="store_true",
        help="keep the last change and forget it, so that the one before is next",
    )
    add_change_flags(parser)


def run(call: Call) -> int:
    if recover_first(call):
        # The interrupted change was the last one, and the one before it was not asked for.
        return carry_out(
            call, Plan("Undo", notes=("The change before it stays; undo again to take that back.",))
        )
    try:
        plan = (
            skip_plan(call.world)
            if call.options.skip
            else undo_plan(call.world, force=call.options.force)
        )
    except ConflictError as error:
        ways = "--force undoes it anyway, and keeps what is newer; --skip leaves it, and goes on to the change before."
        raise StudioError(f"{error}\n{ways}") from None
    return carry_out(call, plan)
