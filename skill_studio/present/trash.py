"""What the trash holds, and that it is past its limit."""

from datetime import UTC, datetime

from skill_studio.changes.journal.size_limits import TrashSize
from skill_studio.changes.journal.trash import TrashItem
from skill_studio.core.phrases import size_text
from skill_studio.core.text import plural
from skill_studio.services.trash import TrashContents


def trash_summary(found: TrashContents) -> str:
    used, limit = map(size_text, found.size)
    return f"{plural(len(found.rows), 'item')}, {used} of {limit}."


def overfull_notice(size: TrashSize, way_out: str) -> str:
    """A notice that the trash is too full. `way_out` names the command or keys that empty it."""
    return (
        f"The trash holds {size_text(size.used)}, which is past its limit of "
        f"{size_text(size.limit)}. What you removed stays until you delete it. {way_out}"
    )


def trash_record(found: TrashContents) -> dict[str, object]:
    items = [_item_record(row.item, row.size) for row in found.rows]
    return {"items": items, "bytes": found.size.used, "limit": found.size.limit}


def _item_record(item: TrashItem, size: int) -> dict[str, object]:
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
