"""The order in which Claude Code sorts names: Unicode's root collation, as far as names need it."""

import string
import unicodedata
from functools import lru_cache

_ASCII_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$" + string.digits + string.ascii_lowercase
_SYMBOLS_RANK = chr(_ASCII_ORDER.index("$"))
_RANKS = {ord(char): rank for rank, char in enumerate(_ASCII_ORDER)}
_BASE_LETTERS = str.maketrans({"ø": "o", "đ": "d", "ł": "l", "æ": "ae", "œ": "oe"})
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}


@lru_cache(maxsize=20_000)
def sort_key(name: str) -> tuple[str, str, str]:
    """A key by which letters decide first, then accents, then case."""
    if name.isascii():
        lower = name if name.islower() else name.lower()
        return lower.translate(_RANKS), lower, name.swapcase()
    folded = unicodedata.normalize("NFKD", name.casefold())
    letters = folded.translate(_BASE_LETTERS).translate(_KATAKANA_TO_HIRAGANA)
    return "".join(map(_weight, letters)), folded, name.swapcase() + name


def _weight(char: str) -> str:
    if char.isascii():
        return char.translate(_RANKS)
    if unicodedata.combining(char):
        return ""
    return char if char.isalnum() else _SYMBOLS_RANK + char
