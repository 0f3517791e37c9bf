"""Where two lists of lines differ."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_LINES_MATCHED = 3_000
"""Matching takes quadratic time, so a longer changed stretch is matched a window at a time."""


class LineDifference(NamedTuple):
    """A run of old lines that gives way to a run of new ones. Either may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def differences(old: Sequence[str | bytes], new: Sequence[str | bytes]) -> list[LineDifference]:
    """The runs of lines that differ, in order, found in time that grows with the length."""
    found: list[LineDifference] = []
    old_at = new_at = 0
    old_end = len(old)
    new_end = len(new)
    while True:
        while old_at < old_end and new_at < new_end and old[old_at] == new[new_at]:
            old_at += 1
            new_at += 1
        while old_at < old_end and new_at < new_end and old[old_end - 1] == new[new_end - 1]:
            old_end -= 1
            new_end -= 1
        if old_at == old_end and new_at == new_end:
            return found
        old_stop = min(old_at + _LINES_MATCHED, old_end)
        new_stop = min(new_at + _LINES_MATCHED, new_end)
        codes = SequenceMatcher(None, old[old_at:old_stop], new[new_at:new_stop]).get_opcodes()
        is_last_window = old_stop == old_end and new_stop == new_end
        if not is_last_window and len(codes) > 1 and codes[-1][0] != "equal":
            # What is unmatched at a window's end may have its match in the next.
            codes.pop()
        for tag, old_from, old_to, new_from, new_to in codes:
            if tag != "equal":
                old_run = old_at + old_from, old_at + old_to
                found.append(LineDifference(*old_run, new_at + new_from, new_at + new_to))
        _, _, old_taken, _, new_taken = codes[-1]
        old_at += old_taken
        new_at += new_taken
