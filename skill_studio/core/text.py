"""Measuring text, and making it safe to show."""

import codecs
import math
import re
import unicodedata

# What JavaScript's trim() and \s treat as white space; Python's differs.
JS_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
# All but Latin letters, dashes, quotes and arrows, which is all that most descriptions hold.
_NOT_ONE_CELL = re.compile("[^ -\u024f\u2010-\u2027\u2190-\u21ff]")
_INDIC = re.compile("[\u0900-\u0dff]")
_ASCII_PER_TOKEN = 4
_DELETE = 0x7F
_CONTROL_PICTURES = 0x2400


def visible(text: str) -> str:
    """Spell out what a terminal would obey or hide. Line breaks and tabs stay."""
    if text.isprintable():
        return text
    return UNSAFE.sub(_picture, text.replace("\r\n", "\n"))


def spelt_out(text: str) -> str:
    """Like `visible`, with line breaks and tabs spelt out too, so that it stays in its line."""
    return visible(text.replace("\n", "␊").replace("\t", "␉"))


def text_of(data: bytes) -> str:
    """A file as UTF-8 text, or as UTF-16 if it is marked so, as Windows PowerShell saves it."""
    return data.decode("utf-16" if data.startswith(UTF16_MARKS) else "utf-8-sig", "replace")


def composed(text: str) -> str:
    """The text with each accent as part of its letter (NFC), as keyboards mostly type it."""
    return unicodedata.normalize("NFC", text)


def searchable(text: str) -> str:
    return composed(text.casefold())


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < ord(" "):
        return chr(_CONTROL_PICTURES + code)
    return "␡" if code == _DELETE else f"<U+{code:04X}>"


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def cells(text: str) -> int:
    """The width in a terminal, which is also how Claude Code measures its listing."""
    if text.isascii():
        return len(text)
    if text.isprintable() and not _NOT_ONE_CELL.search(text):
        return len(text)
    from rich.cells import cell_len

    # Rich gives no width to the vowel signs of Indic scripts that take a cell of their own.
    return cell_len(text) + sum(unicodedata.category(sign) == "Mc" for sign in _INDIC.findall(text))


def has_uneven_widths(text: str) -> bool:
    """Whether its width is no count of characters, as one of them takes two cells or none."""
    if text.isascii():
        return False
    return any(cells(rare) != 1 for rare in _NOT_ONE_CELL.findall(text))


def cut_to_cells(text: str, width: int) -> str:
    if cells(text) <= width:
        return text
    from rich.cells import set_cell_size

    kept = set_cell_size(text, max(width - 1, 0))
    # Cutting through a wide character leaves a space in its place.
    if not text.startswith(kept):
        kept = kept[:-1]
    return kept + "…"


def shortened(name: str, width: int) -> str:
    """The name within a width. It loses its middle, since similar names differ at the end."""
    if cells(name) <= width:
        return name
    if width < 1:
        return ""
    start = cut_to_cells(name, width // 3 + 1)
    room = width - cells(start)
    end = name[-room:] if room else ""
    while cells(end) > room:
        end = end[1:]
    return start + end


def utf16_length(text: str) -> int:
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf16_head(text: str, units: int) -> str:
    """JavaScript's `slice(0, units)`, which may keep half of a surrogate pair."""
    encoded = text.encode("utf-16-le", "surrogatepass")
    return encoded[: units * 2].decode("utf-16-le", "surrogatepass")


def estimate_tokens(text: str, unseen: int = 0) -> int:
    """About how many tokens it is: one for four bytes of ASCII, one for any other character.

    `unseen` is the length of more English text, which we do not have.
    """
    plain = len(text.encode("ascii", "ignore"))
    others = len(text) - plain
    return math.ceil((plain + unseen) / _ASCII_PER_TOKEN) + others


def plural(count: int, noun: str, nouns: str = "") -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {nouns or noun + 's'}"
