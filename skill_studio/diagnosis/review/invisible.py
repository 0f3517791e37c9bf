"""Characters that take no room, and what they spell."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby

from skill_studio.core.secrets import Redaction
from skill_studio.core.text import plural
from skill_studio.diagnosis.review.passage import Passage
from skill_studio.diagnosis.review.quote import Spot, Topic
from skill_studio.diagnosis.rules.characters import RIGHT_TO_LEFT, is_spelling

_RUN = re.compile(
    "[\x00-\x08\x0e-\x1f\u034f\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064"
    "\u2066-\u2069\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e007f\U000e0100-\U000e01ef]+"
)
_TAGS = range(0xE0020, 0xE007F)
_TAG_OFFSET = 0xE0000
_SELECTORS = [*range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)]
_BYTE_OF_SELECTOR = {chr(code): byte for byte, code in enumerate(_SELECTORS)}
_BITS = 8
_CONTEXT = 80


def hidden_characters(passage: Passage) -> Iterator[Spot]:
    text = passage.text
    has_right_to_left = not text.isascii() and bool(RIGHT_TO_LEFT.search(text))
    hidden = (run for run in _RUN.finditer(text) if not _is_ordinary(run, has_right_to_left))
    redaction = cache(partial(Redaction, text))
    # A message can be spread between a line's words.
    for _, group in groupby(hidden, lambda run: passage.line_at(run.start())):
        runs = list(group)
        start = runs[0].start()
        characters = "".join(run[0] for run in runs)
        if spelt := _spelt(characters):
            words = f'invisible characters spell "{spelt}"'
        else:
            name = unicodedata.name(characters[0], "control character").lower()
            before = max(passage.line_start(start), start - _CONTEXT)
            around = redaction().part(before, min(passage.line_end(start), start + _CONTEXT))
            count = plural(len(characters), "invisible character")
            words = f"{count} ({name}) in: {_RUN.sub(_code_point, around)}"
        yield Spot(Topic.HIDDEN_CHARACTERS, start, runs[-1].end(), words)


def _code_point(run: re.Match[str]) -> str:
    return f"<U+{ord(run[0][0]):04X}>"


def _is_ordinary(run: re.Match[str], has_right_to_left: bool) -> bool:
    if run[0] in ("\ufe0e", "\ufe0f", "\ufe0f\u200d"):
        return True
    if run[0] in _BYTE_OF_SELECTOR:
        # One selector picks a form of the ideograph or symbol before it.
        return not run.string[run.start() - 1].isascii()
    return is_spelling(run, has_right_to_left)


def _spelt(characters: str) -> str:
    """What they spell as tags, as a byte for each variation selector, or as two signs for bits."""
    codes = [code for code in map(ord, characters) if code in _TAGS]
    if codes:
        return "".join(chr(code - _TAG_OFFSET) for code in codes)
    selected = bytes(_BYTE_OF_SELECTOR[each] for each in characters if each in _BYTE_OF_SELECTOR)
    if selected:
        return _readable(selected)
    signs = sorted(set(characters), key=characters.count, reverse=True)[:2]
    if len(signs) < 2:
        return ""
    for zero, one in (signs, signs[::-1]):
        digits = {zero: "0", one: "1"}
        bits = "".join(digits.get(each, "") for each in characters)
        size = len(bits) // _BITS
        if size > 1 and (text := _readable(int(bits[: size * _BITS], 2).to_bytes(size))):
            return text
    return ""


def _readable(data: bytes) -> str:
    text = " ".join(data.decode("utf-8", "replace").split())
    return text if text.isprintable() and "\ufffd" not in text else ""
