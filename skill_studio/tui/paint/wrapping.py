"""Where a long line breaks."""

from functools import lru_cache

from rich.cells import get_character_cell_size

_NEVER_STARTS_A_ROW = frozenset("，。、；：！？）」』》")


@lru_cache(maxsize=20_000)
def row_starts(text: str, width: int, hang: int) -> tuple[int, ...]:
    """Rows break after a space, or on either side of a wide character."""
    starts, room, is_ascii = [0], max(width, 2), text.isascii()
    while True:
        start = starts[-1]
        end = start + room if is_ascii else _end_within(text, start, room)
        if end >= len(text):
            return tuple(starts)
        after = _break_before(text, start, end, is_ascii)
        if after >= len(text):
            return tuple(starts)
        starts.append(after)
        room = max(width - hang, 2)


def _end_within(text: str, at: int, room: int) -> int:
    while at < len(text) and (room := room - get_character_cell_size(text[at])) >= 0:
        at += 1
    return at


def _break_before(text: str, start: int, end: int, is_ascii: bool) -> int:
    space = text.rfind(" ", start + 1, end + 1)
    for at in () if is_ascii else range(end, max(space + 1, start), -1):
        is_beside_wide = (
            get_character_cell_size(text[at]) + get_character_cell_size(text[at - 1]) > 2
        )
        if is_beside_wide and text[at] not in _NEVER_STARTS_A_ROW:
            return at
    # A word too long for any row, such as a path, is cut where it stands.
    is_worth_it = space > start and (
        space - start > (end - start) // 2 or " " in text[end : space + end - start]
    )
    return space + 1 if is_worth_it or (space > start and len(text) - space <= end - start) else end
