"""Where a value stands in the text of a JSON file."""

import json
import re
from collections.abc import Iterator

from skill_studio.core.shapes import Keys

_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


def place_of(keys: Keys, text: str) -> tuple[int, int]:
    """The line and column where the value starts, or else the nearest thing that holds it."""
    at = _past_gap(text, 0)
    for key in keys:
        try:
            at = dict(_members(text, at))[key]
        except (KeyError, ValueError):
            break
    return text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)


def _members(text: str, start: int) -> Iterator[tuple[str | int, int]]:
    """Each key or index of the object or list at `start`, with where its value starts."""
    is_object = text.startswith("{", start)
    at = _past_gap(text, start + 1)
    count = 0
    while not text.startswith(("}", "]"), at):
        key: str | int = count
        if is_object:
            key, end = _DECODER.raw_decode(text, at)
            at = _past_gap(text, end)
        yield key, at
        at = _past_gap(text, _DECODER.raw_decode(text, at)[1])
        count += 1


def _past_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at
