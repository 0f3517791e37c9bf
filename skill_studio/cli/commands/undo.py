"""`undo` and `redo`."""

from functools import partial

from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.cli.command import CHANGE_FLAGS, ArgumentGroup, Shown, argument, command, flag
from skill_studio.cli.confirmation import carry_out, confirmed, recover_first, show_plan
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.present.change_list import change_cells, change_list_record, rewind_lines
from skill_studio.present.plans import outcome_record, plan_record
from skill_studio.services.applying import interrupted, recover
from skill_studio.services.change_list import NO_CHANGE, changes_up_to, listed_changes
from skill_studio.services.rewind import RewindConflictError, apply_rewind, plan_rewind
from skill_studio.services.undo import redo_plan, skip_redo_plan, skip_undo_plan, undo_plan

UNDO_EXAMPLES = """\
skill-studio undo
skill-studio undo --list
skill-studio undo --force --dry-run"""
REDO_EXAMPLES = """\
skill-studio redo
skill-studio redo --force --dry-run"""


def _force_or_skip(verb: str, skip_help: str) -> ArgumentGroup:
    force_help = f"{verb} though files have changed since; newer versions go to the trash"
    flags = [flag("--force", force_help), flag("--skip", skip_help)]
    return ArgumentGroup(flags, is_exclusive=True)


@command("undo", UNDO_EXAMPLES, shows=Shown.OUTPUT, starts_empty=True)
@flag("--list", "list the changes, newest first, and undo none")
@argument("--to", "N", "undo change N of that list, and all newer ones", type=int)
@_force_or_skip("undo", "keep the last change and forget it, so that the one before is next")
@CHANGE_FLAGS
def undo(context: CommandContext) -> int:
    if context.options.list:
        return _list(context)
    if context.options.to is not None:
        recover_first(context)
        return _rewind(context, is_redo=False)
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
@argument("--to", "N", "redo up to change N of undo --list", type=int)
@_force_or_skip("redo", "leave that change undone and forget it, so that the one after is next")
@CHANGE_FLAGS
def redo(context: CommandContext) -> int:
    recover_first(context)
    if context.options.to is not None:
        return _rewind(context, is_redo=True)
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


def _list(context: CommandContext) -> int:
    options = context.options
    if options.to is not None or options.force or options.skip:
        raise UsageError("--list changes nothing, so it takes no --to, --force or --skip.")
    changes = listed_changes(context.world)
    if options.json:
        context.out.json(change_list_record(changes))
    elif changes:
        context.out.table([change_cells(each, context.world) for each in changes], cut=False)
    else:
        context.out.message(NO_CHANGE)
    return 0


def _rewind(context: CommandContext, *, is_redo: bool) -> int:
    options = context.options
    world = context.world
    if options.skip:
        raise UsageError("--skip is for one change at a time, so it takes no --to.")
    changes = listed_changes(world)
    chosen = next((each for each in changes if each.number == options.to), None)
    if chosen is None:
        raise StudioError(f"There is no change {options.to}. See: skill-studio undo --list")
    if chosen.is_undone != is_redo:
        state = "is undone already" if chosen.is_undone else "has not been undone"
        raise StudioError(f"Change {chosen.number} {state}. See: skill-studio undo --list")
    try:
        rewind = plan_rewind(world, changes_up_to(changes, chosen), force=options.force)
    except RewindConflictError as error:
        ways = "Nothing was changed. --force goes ahead, and keeps what is newer"
        if error.clear:
            ways += f"; --to {error.clear[-1].number} stops short of that change"
        raise StudioError(str(error), f"{ways}.") from None
    # The list goes with the notes, which stand last before the question.
    plan = rewind.plan.with_remarks(each.text for each in rewind_lines(rewind, world))
    apply = partial(apply_rewind, rewind, world)
    way_back = f"{'undo' if is_redo else 'redo'} --to {rewind.changes[0].number}"
    return carry_out(
        context, plan, change_list_record(rewind.changes), apply=apply, way_back=way_back
    )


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
