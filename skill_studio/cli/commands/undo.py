from argparse import ArgumentParser

from skill_studio.changes.journal.entries import Entry
from skill_studio.changes.journal.recovery import interrupted, recover, state_of
from skill_studio.changes.journal.undo import skip_plan, undo_plan
from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.cli.call import Call
from skill_studio.cli.confirmation import (
    add_change_flags,
    carry_out,
    confirmed,
    plan_record,
    show_plan,
)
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
    if entry := interrupted(call.world):
        return _undo_interrupted(call, entry)
    if call.options.skip:
        return carry_out(call, skip_plan(call.world))
    try:
        plan = undo_plan(call.world, force=call.options.force)
    except ConflictError as error:
        ways = (
            "--force undoes it anyway, and keeps what is newer; "
            "--skip leaves it, and goes on to the change before."
        )
        raise StudioError(str(error), ways) from None
    return carry_out(call, plan)


def _undo_interrupted(call: Call, entry: Entry) -> int:
    """The interrupted change is the last one, and the one before it was not asked for."""
    notes = (state_of(entry), "Undo takes back only what that did. Earlier changes stay.")
    plan = Plan(f'Take back the interrupted "{entry.title}"', notes=notes)
    if not call.options.json:
        call.out.heading(plan.title)
        show_plan(call, plan)
    is_due = not call.options.dry_run
    is_agreed = is_due and confirmed(call, plan)
    notices = []
    if is_agreed:
        outcome = recover(call.world)
        if outcome is None:
            raise StudioError("Another copy of Skill Studio is seeing to that. Try again.")
        notices.append(outcome)
        call.out.message(outcome)
    if call.options.json:
        call.out.json({**plan_record(call, plan), "applied": is_agreed, "notices": notices})
    elif not is_due:
        call.out.message("This was a dry run: nothing was changed.")
    return int(is_due and not is_agreed)
