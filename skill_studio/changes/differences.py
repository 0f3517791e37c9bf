"""Where two lists of lines differ."""

from collections.abc import Sequence
from difflib import SequenceMatcher

_LINES_MATCHED = 3_000
"""Matching takes quadratic time, so a longer changed stretch is matched a window at a time."""

Difference = tuple[int, int, int, int]
"""Lines `[a:b]` of the old text give way to lines `[c:d]` of the new."""


def differences(old: Sequence[str | bytes], new: Sequence[str | bytes]) -> list[Difference]:
    """In order, and in time that grows with the length."""
    found: list[Difference] = []
    a, c, old_end, new_end = 0, 0, len(old), len(new)
    while True:
        while a < old_end and c < new_end and old[a] == new[c]:
            a, c = a + 1, c + 1
        while a < old_end and c < new_end and old[old_end - 1] == new[new_end - 1]:
            old_end, new_end = old_end - 1, new_end - 1
        if a == old_end and c == new_end:
            return found
        b, d = min(a + _LINES_MATCHED, old_end), min(c + _LINES_MATCHED, new_end)
        codes = SequenceMatcher(None, old[a:b], new[c:d]).get_opcodes()
        if (b, d) != (old_end, new_end) and len(codes) > 1 and codes[-1][0] != "equal":
            # What is unmatched at a window's end may have its match in the next.
            codes.pop()
        found += [(a + i, a + j, c + k, c + m) for tag, i, j, k, m in codes if tag != "equal"]
        a, c = a + codes[-1][2], c + codes[-1][4]
