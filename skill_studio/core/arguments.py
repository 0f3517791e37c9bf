"""How the text typed after a command becomes arguments."""

import re
from typing import NamedTuple

from skill_studio.core.lazy_pattern import lazy_pattern

_DOUBLE_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_SINGLE_QUOTED = r"'[^']*+'"
_ESCAPE = r"\\[^A-Za-z0-9_]"
_PIECE = re.compile(f"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|{_ESCAPE}", re.DOTALL)
_WORD = re.compile(
    rf"""(?P<open>(?!{_DOUBLE_QUOTED}|{_SINGLE_QUOTED})["'].*)|(?:{_PIECE.pattern}|[^ \t\r\n])+""",
    re.DOTALL,
)
_FALSE_QUOTES = lazy_pattern(r"(?<!\S)[“‘＂＇][^“‘”’＂＇]*[”’＂＇](?!\S)")


class Argument(NamedTuple):
    value: str
    typed: str


def split_arguments(typed: str) -> list[Argument]:
    """The arguments. Quotes group, and one that never closes takes the rest of the text."""
    words = _WORD.finditer(typed)
    return [Argument(word["open"] or _PIECE.sub(_unquoted, word[0]), word[0]) for word in words]


def false_separator(typed: str) -> tuple[str, Argument] | None:
    """The first space outside quotes that separates nothing, with the argument that it is in."""
    for word, argument in zip(_WORD.finditer(typed), split_arguments(typed), strict=True):
        bare = "" if word["open"] else _PIECE.sub("x", word[0])
        if space := re.search(r"\s", bare.strip()):
            return space[0], argument
    return None


def false_quote(typed: str) -> str:
    """The first curly or full-width quote that fails to hold words together; empty if none."""
    found = _FALSE_QUOTES.search(_PIECE.sub("x", typed))
    return found[0][0] if found and len(split_arguments(found[0])) > 1 else ""


def _unquoted(piece: re.Match[str]) -> str:
    text = piece[0]
    if text.startswith("\\"):
        return text[1:]
    return text[1:-1]


def join_arguments(values: list[str]) -> str:
    """What to type so that each value is one argument."""
    return " ".join(map(_typed, values))


def _typed(value: str) -> str:
    if value and not re.search(r"""[ \t\r\n"']|""" + _ESCAPE + r"|\\$", value):
        return value
    if not re.search(r'["\\]', value):
        return f'"{value}"'
    return "'" + value.replace("'", "'\\''") + "'"
