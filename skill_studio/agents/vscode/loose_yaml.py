"""The YAML of VS Code's prompt files, which no library reads alike.

Every scalar is text, a colon may stand in a value, and anchors and tags mean nothing. It never
fails: at the first thing that it cannot follow it stops, and keeps the fields before that.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from skill_studio.core.yaml12 import Place

_FIRST_LINE = 2
_DEEPEST = 100
_QUOTED = r"""(?:"(?:[^"\\]|\\[\s\S])*+"?|'(?:[^']|'')*+'?)"""
_BLOCK_SIGN = r"[|>][1-9+-]*+[ \t]*+(?:#.*)?\n"
_DASH = r"-(?=[ \t\n])"
_KEY = re.compile(
    rf"(?!{_DASH}|{_BLOCK_SIGN}|[\[{{#])"
    rf"({_QUOTED}|(?!['\"])(?:[^:#\n]|:(?![ \t\n])|(?<![ \t])#)++)[ \t]*+:(?=[ \t\n])"
)
_PLAIN = re.compile(r"(?:[^#\n]|(?<![ \t])#)*+")
_STRING = re.compile(_QUOTED)
_BLOCK = re.compile(_BLOCK_SIGN)
_ITEM = re.compile(_DASH)
_SPACES = re.compile(r"[ \t]*+")
_EMPTY_LINES = re.compile(r"(?:[ \t]*+\n)*+")
_PASSED_OVER = re.compile(r"(?:[ \t]*+(?:[#%].*)?\n)*+")
_IN_BRACKETS = re.compile(
    rf"[\s,:]++|#.*|{_QUOTED}|[\[\]{{}}]|(?:[^\[\]{{}},:#\n]|:(?![\s,\]}}])|(?<![ \t])#)++"
)
_FOLD = r"(?P<fold>(?:(?<![ \t])[ \t]*+)?\n[ \t\n]*+)"
_FOLD_OR_ESCAPE = re.compile(
    rf"{_FOLD}"
    r"|\\(?:\n[ \t]*+|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)"
)
_FOLD_OR_QUOTE = re.compile(rf"{_FOLD}|''")
_ESCAPES = dict(zip('nt\\"/r0abevf _', '\n\t\\"/\r\0\a\b\x1b\v\f \xa0', strict=True))


class LooseField(NamedTuple):
    text: str | None
    """`None` for a list or a mapping."""
    place: Place


class Reading(NamedTuple):
    fields: dict[str, LooseField]
    """The first value of each top-level key."""
    repeated: set[str]
    lines_read: int


def read_fields(source: str) -> Reading:
    """The top-level fields of frontmatter whose lines end with a line feed."""
    cursor = _Cursor(source.removesuffix("\n") + "\n")
    with suppress(_LostError):
        indent = cursor.next_line()
        if indent is not None:
            cursor.mapping(indent, depth=0)
    last = max((field.place.end_line for field in cursor.fields.values()), default=1)
    return Reading(cursor.fields, cursor.repeated, last - _FIRST_LINE + 1)


class _LostError(Exception):
    """Raised where VS Code's parser gives up: nothing from there on is read."""


class _Cursor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.end = 0
        """Where the last value that was read ends."""
        self.fields: dict[str, LooseField] = {}
        self.repeated: set[str] = set()
        self._owner = 0
        """The column of the last key or dash, from which a block's indent counts."""
        self._counted = (0, _FIRST_LINE)

    def next_line(self) -> int | None:
        """The indent of the next line with content, having moved to it; `None` at the end."""
        start = self._line_start()
        if self.text[start : self.at].strip(" \t"):
            self._skip(_SPACES)
            if self.text[self.at] not in "#\n":
                raise _LostError
            start = self.text.index("\n", self.at) + 1
        self.at = start
        start = self._skip(_PASSED_OVER)
        if start == len(self.text):
            return None
        return self._skip(_SPACES) - start

    def mapping(self, indent: int, depth: int) -> None:
        """Read the keys of a mapping, among them any that is indented too far."""
        while key := _KEY.match(self.text, self.at):
            self._owner = self.at - self._line_start()
            self.at = self.end = key.end()
            start = self._skip(_SPACES)
            text = self._value(indent, depth)
            if depth == 0:
                self._keep(key, start, text)
            following = self.next_line()
            if following is None or following < indent:
                return

    def _keep(self, key: re.Match[str], start: int, text: str | None) -> None:
        name = _unquoted(key[1]) if key[1][0] in "'\"" else key[1].rstrip(" \t")
        if name in self.fields:
            self.repeated.add(name)
            return
        sign = self.text[start]
        style = sign if sign in "'\"|>" else ""
        ends = (key.start(), min(start, self.end), self.end)
        first, value, last = map(self._position, ends)
        self.fields[name] = LooseField(text, Place(*first, *value, *last, style))

    def _value(self, indent: int, depth: int) -> str | None:
        """What follows a key's colon."""
        if _ITEM.match(self.text, self.at):
            if indent:
                raise _LostError
            self._sequence(0, depth + 1)
            return None
        if self.text[self.at] not in "#\n":
            return self._flat(indent)
        below = self.next_line()
        if below == indent and _ITEM.match(self.text, self.at):
            self._sequence(indent, depth + 1)
            return None
        if below is None or below <= indent:
            return ""
        return self._nested(below, indent, depth + 1)

    def _nested(self, column: int, parent: int, depth: int) -> str | None:
        if depth > _DEEPEST:
            raise _LostError
        if _ITEM.match(self.text, self.at):
            self._sequence(column, depth)
        elif _KEY.match(self.text, self.at):
            self.mapping(column, depth)
        else:
            return self._flat(parent)
        return None

    def _sequence(self, indent: int, depth: int) -> None:
        while _ITEM.match(self.text, self.at):
            self._owner = self.at - self._line_start()
            self.at = self.end = self.at + 1
            self._skip(_SPACES)
            if self.text[self.at] not in "#\n":
                self._nested(self.at - self._line_start(), indent, depth + 1)
            elif (below := self.next_line()) and below > indent:
                self._nested(below, indent, depth + 1)
            following = self.next_line()
            if following is None or following < indent:
                return

    def _flat(self, parent: int) -> str | None:
        """A scalar, or `None` for something in brackets."""
        if self.text[self.at] in "[{":
            self._brackets()
            return None
        if sign := _BLOCK.match(self.text, self.at):
            return self._block(sign, self._owner)
        if self.text[self.at] in "'\"":
            return self._piece()
        return self._plain(parent)

    def _brackets(self) -> None:
        depth = 0
        while part := _IN_BRACKETS.match(self.text, self.at):
            self.at = self.end = part.end()
            depth += (part[0] in ("[", "{")) - (part[0] in ("]", "}"))
            if depth == 0:
                return

    def _piece(self) -> str:
        """A string in quotes, or the plain text up to a comment or the end of the line."""
        start = self.at
        if self.text[start] in "'\"":
            self.end = self._skip(_STRING)
            return _unquoted(self.text[start : self.at])
        text = self.text[start : self._skip(_PLAIN)].rstrip(" \t")
        self.end = start + len(text)
        return text

    def _plain(self, parent: int) -> str:
        """The text of a plain value, over the indented lines below up to one like a key."""
        parts = [self._piece()]
        while self.text.startswith("\n", self.at):
            line_end = self.at
            self.at += 1
            line_start = self._skip(_EMPTY_LINES)
            indent = self._skip(_SPACES) - line_start
            is_text = self.text[self.at : self.at + 1] not in ("", "#", "[", "{")
            if indent <= parent or not is_text or _KEY.match(self.text, self.at):
                self.at = line_end
                break
            parts.append(_fold(self.text[line_end:line_start]))
            if _ITEM.match(self.text, self.at):
                parts.append(self._dashed())
            else:
                parts.append(self._piece())
        return "".join(parts)

    def _dashed(self) -> str:
        """A line of a plain value that looks like an item of a list."""
        self.at = self.end = self.at + 1
        self._skip(_SPACES)
        if self.text[self.at] in "#\n[{" or _ITEM.match(self.text, self.at):
            return "-"
        if key := _KEY.match(self.text, self.at):
            self.at = self.end = key.end(1)
            return f"- {key[1].rstrip()}"
        return f"- {self._piece()}"

    def _block(self, sign: re.Match[str], parent: int) -> str:
        options = sign[0].partition("#")[0]
        digit = re.search(r"[1-9]", options)
        indent = parent + int(digit[0]) if digit else 0
        lines = []
        self.end = sign.end() - 1
        self.at = sign.end()
        while self.at < len(self.text):
            line = self.text[self.at : self.text.index("\n", self.at)]
            spaces = len(line) - len(line.lstrip(" "))
            if spaces < len(line):
                if spaces < (indent or parent + 1):
                    break
                indent = indent or spaces
                self.end = self.at + len(line)
            lines.append(line[indent:] if indent else "")
            self.at += len(line) + 1
        written = "".join(f"{line}\n" for line in lines)
        content = written.rstrip("\n")
        ending = "\n" if content and "-" not in options else ""
        if "+" in options:
            ending = written[len(content) :]
        if options[0] == ">":
            content = _folded_block(content)
        return content + ending

    def _skip(self, pattern: re.Pattern[str]) -> int:
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return self.at

    def _line_start(self) -> int:
        return self.text.rfind("\n", 0, self.at) + 1

    def _position(self, offset: int) -> tuple[int, int]:
        """The line and the column of an offset. Offsets must come in order."""
        counted, line = self._counted
        line += self.text.count("\n", counted, offset)
        self._counted = (offset, line)
        return line, offset - self.text.rfind("\n", 0, offset) - 1


def _fold(gap: str) -> str:
    """What a gap between lines folds to: a space for one line break, or each further break."""
    return "\n" * (gap.count("\n") - 1) or " "


def _folded_block(content: str) -> str:
    """The text of a folded block.

    Breaks fold between two lines of text, but not beside a line that is indented further.
    """
    parts = re.split(r"(\n+)", content)
    for at in range(1, len(parts), 2):
        if parts[at - 1][:1] not in " \t" and parts[at + 1][:1] not in " \t":
            parts[at] = _fold(parts[at])
    return "".join(parts)


def _unquoted(written: str) -> str:
    """The text of a quoted string, which runs to the end if its quote is never closed."""
    inside = written[1:].removesuffix(written[0])
    if written[0] == "'":
        return _FOLD_OR_QUOTE.sub(lambda part: _fold(part[0]) if part["fold"] else "'", inside)
    text = _FOLD_OR_ESCAPE.sub(_unescaped, inside)
    # Two escapes may be the halves of one character.
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _unescaped(part: re.Match[str]) -> str:
    if part["fold"]:
        return _fold(part[0])
    letter, digits = part[0][1], part[0][2:]
    if letter == "\n":
        return ""
    if digits:
        return chr(int(digits, 16))
    return _ESCAPES.get(letter, part[0])
