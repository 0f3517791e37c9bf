"""What the commands that change files share: show the plan, ask, apply."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from dataclasses import replace

from skill_studio.changes.diff import diff_lines, diff_text, without_records
from skill_studio.changes.journal.apply import apply
from skill_studio.changes.journal.recovery import interrupted, recover, state_of
from skill_studio.changes.journal.restore import empty_plan
from skill_studio.changes.journal.size_limits import full_trash_notice
from skill_studio.changes.plan import Copy, Link, Move, Operation, Plan
from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled, prompt

_STYLES = {"header": "bold", "hunk": "cyan", "context": "", "added": "green", "removed": "red"}


def add_change_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show the change, and make none")
    parser.add_argument("--yes", "-y", action="store_true", help="make the change without asking")


def can_ask(call: Call) -> bool:
    """Someone is there to answer, and has not said that no question is wanted."""
    options = call.options
    is_wanted = not (options.yes or options.dry_run or options.json)
    return is_wanted and call.out.is_terminal and sys.stdin is not None and sys.stdin.isatty()


def ask(question: str) -> str:
    prompt(question)
    return sys.stdin.readline().strip()


def agrees(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")


def agrees_to_overwrite(call: Call, overwrites: Iterable[Plan]) -> bool:
    """Show what each would do to the user's edits, and then ask once."""
    if call.options.json:
        return False
    plans = list(overwrites)
    for plan in plans:
        show_plan(call, plan)
    return bool(plans) and can_ask(call) and agrees("Overwrite your edits?")


def with_force_advice(plan: Plan) -> Plan:
    return replace(plan, warnings=(*plan.warnings, "To overwrite your edits, add --force."))


def may_change(call: Call) -> bool:
    return (call.options.yes or can_ask(call)) and not call.options.dry_run


def recover_first(call: Call) -> None:
    """Call before reading what a plan is made from, so that it is not half of an earlier change."""
    if may_change(call):
        if message := recover(call.world):
            call.out.message(message)
    elif entry := interrupted(call.world):
        call.out.message(
            f"warning: {state_of(entry)} The next change takes that back first, "
            "so it may differ from what is shown here."
        )


def carry_out(
    call: Call, plan: Plan, extra: Mapping[str, object] | None = None, *, shows_diff: bool = True
) -> int:
    """Show, confirm and apply; the exit code. `extra` joins the keys of the JSON."""
    options = call.options
    out = call.out
    # The diff looks at the disk, so it is made before the disk changes.
    record = plan_record(call, plan) if options.json else {}
    if not options.json:
        show_plan(call, plan, shows_diff=shows_diff)
    is_due = not plan.is_empty and not options.dry_run
    is_agreed = is_due and confirmed(call, plan)
    notices = apply(plan, call.world) if is_agreed else []
    for notice in notices:
        out.message(f"warning: {notice}")
    full_trash = full_trash_advice(call) if is_agreed and plan.adds_to_trash else ""
    if full_trash:
        notices.append(full_trash)
    if options.json:
        out.json({**record, "applied": is_agreed, "notices": notices, **(extra or {})})
    elif is_agreed and call.world.is_demo:
        out.message("Done, in a scratch copy of the demo that is deleted now.")
    elif is_agreed and plan.way_back:
        out.message(f"Done. To take it back: skill-studio {plan.way_back}")
    elif is_agreed:
        out.message("Done.")
    elif plan.is_empty:
        out.message("Nothing to change.")
    elif options.dry_run:
        out.message("This was a dry run: nothing was changed.")
    if full_trash:
        out.message(f"warning: {full_trash}")
        _offer_to_empty_trash(call)
    return int(is_due and not is_agreed)


def full_trash_advice(call: Call) -> str:
    """What to say if the trash is past its limit, and otherwise nothing."""
    if notice := full_trash_notice(call.world):
        return f"{notice} To empty it: skill-studio trash empty"
    return ""


def _offer_to_empty_trash(call: Call) -> None:
    """Only a typed answer accepts: `--yes` was given for another change."""
    if not can_ask(call):
        return
    plan = empty_plan(call.world)
    show_plan(call, plan)
    if agrees("Delete these for good?"):
        apply(plan, call.world)
        call.out.message("The trash was emptied.")
    else:
        call.out.message("The trash stays as it is.")


def confirmed(call: Call, plan: Plan) -> bool:
    """Says why, when the answer is no."""
    if call.options.yes:
        return True
    if not can_ask(call):
        call.out.message("Nothing was changed. Add --yes to make this change.")
        return False
    if agrees(f"{plan.title}?"):
        return True
    call.out.message("Nothing was changed.")
    return False


def show_plan(call: Call, plan: Plan, *, shows_diff: bool = True) -> None:
    if not plan.is_empty:
        call.out.heading(plan.title)
    if shows_diff:
        for kind, text in diff_lines(without_records(plan, call.world), call.world):
            write = call.out.line if kind == "header" else call.out.file_line
            write(Styled(text, _STYLES[kind]))
    for note in plan.notes:
        call.out.line(note)
    sys.stdout.flush()
    for warning in plan.warnings:
        call.out.message(f"warning: {warning}")


def plan_record(call: Call, plan: Plan) -> dict[str, object]:
    changes = [_operation_record(operation) for operation in plan.operations]
    changes += [{"action": "delete", "path": path, "source": None} for path in plan.deletes]
    return {
        "title": plan.title,
        "changes": changes,
        "diff": diff_text(plan, call.world),
        "notes": plan.notes,
        "warnings": plan.warnings,
    }


def _operation_record(operation: Operation) -> dict[str, object]:
    source: object = None
    if isinstance(operation, Copy | Move):
        source = operation.source
    elif isinstance(operation, Link):
        source = operation.target
    return {"action": type(operation).__name__.lower(), "path": operation.path, "source": source}
