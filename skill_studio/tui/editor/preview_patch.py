"""Where the editor's lines are in the text that is sent, so that a key can change just those."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from skill_studio.present.lines import Line

_LINES_TO_ALIGN = 40
_MAY_BE_REWRITTEN = re.compile(r"\$|!`|```|~~~")


class Cursor(NamedTuple):
    lines: Sequence[str]
    body_start: int
    row: int
    language: str


class Echo(NamedTuple):
    """From line `at` of what is sent, `old` gives way to `new`."""

    at: int
    old: Sequence[str]
    new: Sequence[str]


def shift(lines: Sequence[str], body_start: int, content: Sequence[Line]) -> int:
    """What to add to a row of the editor to get its line in what is sent.

    An agent puts lines before the body and trims it, so an unchanged line tells how far.
    """
    sent = [each.text for each in content[:_LINES_TO_ALIGN]]
    for row, text in enumerate(lines[body_start : body_start + _LINES_TO_ALIGN], body_start):
        if text.strip() and text in sent:
            return sent.index(text) - row
    return -body_start


def echo(before: Sequence[str], cursor: Cursor, content: Sequence[Line]) -> Echo | None:
    """The edit to what is sent, if only plain lines of the body changed, around the cursor."""
    after = cursor.lines
    top = cursor.row - 1
    end = min(cursor.row + 2, len(after))
    old_end = end + len(before) - len(after)
    if top < cursor.body_start or old_end <= top:
        return None
    if before[:top] != after[:top] or before[old_end:] != after[end:]:
        return None
    old = list(before[top:old_end])
    new = list(after[top:end])
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    while min(len(old), len(new)) > 1 and old[0] == new[0]:
        del old[0], new[0]
        top += 1
    at = top + shift(before, cursor.body_start, content)
    is_sent_as_is = at >= 0 and [each.text for each in content[at : at + len(old)]] == old
    if not is_sent_as_is or any(map(_MAY_BE_REWRITTEN.search, old + new)):
        return None
    return Echo(at, old, new)
