"""The list of the user's changes."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from skill_studio.core.text import plural, spelt_out
from skill_studio.present.lines import Line, Run, line
from skill_studio.services.change_list import ListedChange
from skill_studio.services.rewind import Rewind
from skill_studio.sources.world import World


def change_time(change: ListedChange, layout: str = "%Y-%m-%d %H:%M") -> str:
    return "" if change.time is None else time.strftime(layout, time.localtime(change.time))


def change_place(change: ListedChange, world: World) -> str:
    """The words that follow the title of a change from another project."""
    folder = change.other_folder(world)
    return f" (in {world.pretty(folder)})" if folder else ""


def change_cells(change: ListedChange, world: World) -> list[Run]:
    """Its row in the command's table."""
    title = f"{change.fault or change.title}{change_place(change, world)}"
    state: Run = ("undone", "warn") if change.is_undone else ("made", "muted")
    return [str(change.number), state, (change_time(change), "muted"), spelt_out(title)]


def reach_text(changes: Sequence[ListedChange]) -> str:
    """What choosing the last of `changes_up_to` does."""
    verb, others = ("redoes", "older") if changes[-1].is_undone else ("undoes", "newer")
    if len(changes) == 1:
        return f"{verb} this change"
    return f"{verb} this and {plural(len(changes) - 1, f'{others} change')}"


def rewind_lines(rewind: Rewind, world: World) -> list[Line]:
    """The changes that go or come back, in their order. A single one is in the plan's title."""
    if len(rewind.changes) == 1:
        return []
    lead = (
        "These are redone, oldest first:" if rewind.is_redo else "These are undone, newest first:"
    )
    rows = [
        line(f"  {change.title}", (change_place(change, world), "muted"), hang=4)
        for change in rewind.changes
    ]
    return [line(lead), *rows]


def change_list_record(changes: Sequence[ListedChange]) -> dict[str, object]:
    return {"history": [_change_record(change) for change in changes]}


def _change_record(change: ListedChange) -> dict[str, object]:
    moment = None
    if change.time is not None:
        moment = datetime.fromtimestamp(change.time, UTC).isoformat(timespec="seconds")
    return {
        "number": change.number,
        "title": change.entry.title if change.entry else None,
        "time": moment,
        "folder": change.entry.folder if change.entry else None,
        "undone": change.is_undone,
        "error": change.fault or None,
    }
