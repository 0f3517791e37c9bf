from argparse import ArgumentParser

from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.cli.confirmation import add_change_flags, carry_out, confirmed, show_plan
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import StudioError
from skill_studio.present.plans import outcome_record, plan_record
from skill_studio.services.recovery import interrupted, recover
from skill_studio.services.undo import skip_undo_plan, undo_plan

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


def run(context: CommandContext) -> int:
    if stopped := interrupted(context.world):
        return _undo_interrupted(context, stopped.plan)
    if context.options.skip:
        return carry_out(context, skip_undo_plan(context.world))
    try:
        plan = undo_plan(context.world, force=context.options.force)
    except ConflictError as error:
        ways = (
            "--force undoes it anyway, and keeps what is newer; "
            "--skip leaves it, and goes on to the change before."
        )
        raise StudioError(str(error), ways) from None
    return carry_out(context, plan)


def _undo_interrupted(context: CommandContext, plan: Plan) -> int:
    """Take back an interrupted change alone: it is the last, and no other was asked for."""
    if not context.options.json:
        context.out.heading(plan.title)
        show_plan(context, plan)
    is_due = not context.options.dry_run
    is_agreed = is_due and confirmed(context, plan)
    notices = []
    if is_agreed:
        outcome = recover(context.world)
        if outcome is None:
            raise StudioError("Another copy of Skill Studio is seeing to that. Try again.")
        notices.append(outcome)
        context.out.message(outcome)
    if context.options.json:
        context.out.json(plan_record(plan, context.world) | outcome_record(is_agreed, notices))
    elif not is_due:
        context.out.message("This was a dry run: nothing was changed.")
    return int(is_due and not is_agreed)
