from skill_studio.changes.plan import ConflictError
from skill_studio.cli.command import CHANGE_FLAGS, Shown, argument, choice, command, flag
from skill_studio.cli.confirmation import carry_out, full_trash_advice, recover_first
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.phrases import size_text
from skill_studio.core.text import spelt_out
from skill_studio.present.trash import trash_record, trash_summary
from skill_studio.services.trash import EMPTY, contents, empty_plan, find_items, restore_plan

EXAMPLES = """\
skill-studio trash list
skill-studio trash restore deploy
skill-studio trash empty --dry-run"""


@command("trash", EXAMPLES, shows=Shown.OUTPUT, starts_empty=True)
@choice("action", ("list", "restore", "empty"), "default: list", nargs="?")
@argument("items", "ITEM", "a name or an id from the list", nargs="*", default=[])
@argument("--into", "DIR", "restore into this folder, and not to where it was")
@flag("--force", "restore over what is there, which goes to the trash")
@CHANGE_FLAGS
def run(context: CommandContext) -> int:
    options = context.options
    if options.action != "restore" and (options.into or options.force):
        raise UsageError("--into and --force belong to: skill-studio trash restore")
    if options.action == "restore" and not options.items:
        raise UsageError("Name what to restore. See: skill-studio trash list")
    if options.action in (None, "list"):
        _list(context)
        return 0
    if options.action == "empty":
        # No recovery first: taking back an interrupted restore would add to what is deleted.
        items = find_items(context.world, options.items)
        return carry_out(context, empty_plan(context.world, items))
    recover_first(context)
    items = find_items(context.world, options.items)
    into = context.world.path(options.into) if options.into else None
    try:
        plan = restore_plan(context.world, items, into=into, force=options.force)
    except ConflictError as error:
        ways = "--force moves what is there to the trash; --into DIR restores elsewhere."
        raise StudioError(str(error), ways) from None
    return carry_out(context, plan)


def _list(context: CommandContext) -> None:
    found = contents(context.world, context.options.items)
    if context.options.json:
        context.out.json(trash_record(found))
        return
    if not found.rows:
        context.out.message(EMPTY)
        return
    rows = [
        ((item.id, "muted"), item.when, size_text(size), spelt_out(place))
        for item, size, place in found.rows
    ]
    context.out.table(rows, cut=False)
    context.out.message(trash_summary(found))
    if found.overfull:
        context.out.warning(full_trash_advice(found.overfull))
