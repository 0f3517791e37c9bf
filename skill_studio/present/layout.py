"""The skills that a source holds without offering them."""

from collections.abc import Sequence

from skill_studio.core.text import plural
from skill_studio.present.lines import Line, line
from skill_studio.sources.layout import LayoutEntry

_MOST_NAMED = 8


def passed_over_lines(entries: Sequence[LayoutEntry], advice: str) -> list[Line]:
    """Each skill with its reason; nothing if there is none. `advice` says how to get at one."""
    if not entries:
        return []
    lines = [line(f"Passed over {plural(len(entries), 'skill')}. {advice}")]
    for entry in entries[:_MOST_NAMED]:
        lines.append(line(f"  {entry.path}", (f"  {entry.status}: {entry.reason}", "muted")))
    if len(entries) > _MOST_NAMED:
        lines.append(line((f"  … and {len(entries) - _MOST_NAMED:,} more", "muted")))
    return lines


def passed_over_records(entries: Sequence[LayoutEntry]) -> list[dict[str, object]]:
    return [
        {"name": entry.name, "path": entry.path, "status": entry.status, "reason": entry.reason}
        for entry in entries
    ]
