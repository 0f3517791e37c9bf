"""`undo` and `redo`."""

from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.cli.command import CHANGE_FLAGS, ArgumentGroup, Shown, command, flag
from skill_studio.cli.confirmation import carry_out, confirmed, recover_first, show_plan
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import StudioError
from skill_studio.present.plans import outcome_record, plan_record
from skill_studio.services.applying import interrupted, recover
from skill_studio.services.undo import redo_plan, skip_redo_plan, skip_undo_plan, undo_plan

UNDO_EXAMPLES = """\
skill-studio undo
skill-studio undo --force --dry-run"""
REDO_EXAMPLES = """\
skill-studio redo
skill-studio redo --force --dry-run"""


def _force_or_skip(verb: str, skip_help: str) -> ArgumentGroup:
    force_help = f"{verb} though files have changed since; newer versions go to the trash"
    flags = [flag("--force", force_help), flag("--skip", skip_help)]
    return ArgumentGroup(flags, is_exclusive=True)


@command("undo", UNDO_EXAMPLES, shows=Shown.OUTPUT, starts_empty=True)
@_force_or_skip("undo", "keep the last change and forget it, so that the one before is next")
@CHANGE_FLAGS
def undo(context: CommandContext) -> int:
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


@command("redo", REDO_EXAMPLES, shows=Shown.OUTPUT, starts_empty=True)
@_force_or_skip("redo", "leave that change undone and forget it, so that the one after is next")
@CHANGE_FLAGS
def redo(context: CommandContext) -> int:
    recover_first(context)
    if context.options.skip:
        return carry_out(context, skip_redo_plan(context.world))
    try:
        plan = redo_plan(context.world, force=context.options.force)
    except ConflictError as error:
        ways = (
            "--force redoes it anyway, and keeps what is newer; "
            "--skip leaves it undone, and goes on to the change after."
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
