"""Where a long line breaks."""

from functools import lru_cache

from rich.cells import get_character_cell_size

_NEVER_STARTS_A_ROW = frozenset("，。、；：！？）」』》")


@lru_cache(maxsize=20_000)
def row_starts(text: str, width: int, hang: int) -> tuple[int, ...]:
    """Rows break after a space, or on either side of a wide character."""
    starts = [0]
    room = max(width, 2)
    is_ascii = text.isascii()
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
    while at < len(text):
        room -= get_character_cell_size(text[at])
        if room < 0:
            break
        at += 1
    return at


def _break_before(text: str, start: int, end: int, is_ascii: bool) -> int:
    space = text.rfind(" ", start + 1, end + 1)
    if not is_ascii:
        for at in range(end, max(space + 1, start), -1):
            cells = get_character_cell_size(text[at]) + get_character_cell_size(text[at - 1])
            is_beside_wide = cells > 2
            if is_beside_wide and text[at] not in _NEVER_STARTS_A_ROW:
                return at
    if space <= start:
        return end
    room = end - start
    is_half_full = space - start > room // 2
    word_fits_next_row = " " in text[end : space + room] or len(text) - space <= room
    if is_half_full or word_fits_next_row:
        return space + 1
    # A word too long for any row, such as a path, is cut where it stands.
    return end
