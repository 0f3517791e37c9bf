from argparse import ArgumentParser
from datetime import UTC, datetime

from skill_studio.changes.journal import size_limits
from skill_studio.changes.journal.restore import (
    described,
    empty_plan,
    find_items,
    restore_plan,
    trash_items,
)
from skill_studio.changes.journal.trash import TrashItem, size_of
from skill_studio.changes.plan import ConflictError, Plan
from skill_studio.cli.confirmation import (
    add_change_flags,
    carry_out,
    full_trash_advice,
    recover_first,
)
from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.phrases import size_text
from skill_studio.core.text import plural, spelt_out

EXAMPLES = """\
skill-studio trash list
skill-studio trash restore deploy
skill-studio trash empty --dry-run"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("list", "restore", "empty"), help="default: list")
    add("items", nargs="*", default=[], metavar="ITEM", help="a name or an id from the list")
    add("--into", metavar="DIR", help="restore into this folder, and not to where it was")
    add("--force", action="store_true", help="restore over what is there, which goes to the trash")
    add_change_flags(parser)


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
        return carry_out(
            context, empty_plan(context.world, find_items(context.world, options.items))
        )
    recover_first(context)
    return carry_out(context, _restore_plan(context, find_items(context.world, options.items)))


def _restore_plan(context: CommandContext, items: list[TrashItem]) -> Plan:
    into = context.world.path(context.options.into) if context.options.into else None
    try:
        return restore_plan(context.world, items, into=into, force=context.options.force)
    except ConflictError as error:
        raise StudioError(
            str(error), "--force moves what is there to the trash; --into DIR restores elsewhere."
        ) from None


def _list(context: CommandContext) -> None:
    names = context.options.items
    items = find_items(context.world, names) if names else trash_items(context.world)
    sizes = {item: size_of(item.path) for item in items}
    total = sum(sizes.values())
    if context.options.json:
        records = [_record(item, size) for item, size in sizes.items()]
        context.out.json({"items": records, "bytes": total, "limit": size_limits.TRASH_BYTES})
        return
    if not items:
        context.out.message("The trash is empty.")
        return
    rows = [
        ((item.id, "muted"), item.when, size_text(size), spelt_out(described(item, context.world)))
        for item, size in sizes.items()
    ]
    context.out.table(rows, cut=False)
    limit = size_text(size_limits.TRASH_BYTES)
    context.out.message(f"{plural(len(items), 'item')}, {size_text(total)}. The limit is {limit}.")
    if notice := full_trash_advice(context):
        context.out.message(f"warning: {notice}")


def _record(item: TrashItem, size: int) -> dict[str, object]:
    return {
        "id": item.id,
        "name": item.path.name,
        "kind": "version" if item.is_version else "removed",
        "origin": item.origin,
        "path": item.path,
        "change": item.title or None,
        "time": datetime.fromtimestamp(item.time, UTC).isoformat(timespec="seconds"),
        "bytes": size,
    }
