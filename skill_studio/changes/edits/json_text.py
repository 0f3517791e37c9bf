"""Setting one value in JSON text, in the layout that it has. No library keeps the other bytes."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from skill_studio.changes.edits.batches import are_many_changes, dropped_places

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\r\n]*+|/\*.*?(?:\*/|\Z)"
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|{_COMMENT}|\"", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(rf"{_STRING}|(?<![\[{{,]),(?=\s*+[\]}}])", re.DOTALL)
_BLANKS = " \t\r\n"
_SPACE = re.compile(r"[ \t\r\n]*")
_FIRST_INDENT = re.compile(r'\n([ \t]*)"')
_DECODER = json.JSONDecoder()

_Entry = tuple[str | None, object]
"""A key and its value. An element of a list has no key."""


class _Item(NamedTuple):
    """A member of an object, or an element of a list."""

    key: str | None
    start: int
    value_start: int
    end: int
    value: Any


def edited(
    text: str, keys: tuple[str, ...], value: object, *, has_comments: bool = False
) -> tuple[object, list[str]]:
    """The value before, and the text after each step.

    A `ValueError` finishes the sentence "The file …".
    """
    first = _Source(text, has_comments)
    wanted = json.loads(json.dumps(value))
    before = first.value_at(keys)
    if _canonical(before) == _canonical(wanted):
        return before, []
    versions = list(_steps(first, keys, before, wanted))
    last = first.changed(versions[-1]) if versions else first
    if _canonical(last.value_at(keys)) != _canonical(wanted):
        raise ValueError(f"has the same key twice, at or in {keys[-1]}")
    return before, versions


def appended(text: str, keys: tuple[str, ...], value: object) -> str:
    """The text with one more item, laid out like the last, in a list that may be all of it."""
    lead = '{"": '
    source = _Source(lead + text + "}", has_comments=False)
    return source.with_last_item(("", *keys), value)[len(lead) : -1]


def _canonical(value: object) -> str:
    """The value as text to compare. Order counts, since some agents let the last rule decide."""
    return json.dumps(value)


def _steps(source: "_Source", keys: tuple[str, ...], old: Any, new: Any) -> Iterator[str]:
    """The text after each step. In a list or an object, only the items that differ are touched."""
    if type(old) is not type(new) or not isinstance(old, list | dict):
        yield source.with_value(keys, new)
        return
    is_object = isinstance(old, dict)
    before = _identities(old)
    after = _identities(new)
    _, members = source.walk(keys)
    opening = members[-1].value_start
    if are_many_changes(map(_canonical, _entries(old)), map(_canonical, _entries(new))):
        yield _in_one_step(source, opening, new, dropped_places(before, after))
        return
    opcodes = SequenceMatcher(None, before, after).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in reversed(opcodes):
        if tag == "equal":
            continue
        for at in reversed(range(new_start, new_end)):
            entry = (after[at], new[after[at]]) if is_object else (None, new[at])
            source = source.changed(source.with_items(opening, old_end, [entry]))
            yield source.text
        for at in reversed(range(old_start, old_end)):
            source = source.changed(source.without_items(opening, [at]))
            yield source.text
    if not is_object:
        return
    for key in after:
        now = source.value_at((*keys, key))
        if _canonical(now) != _canonical(new[key]):
            for text in _steps(source, (*keys, key), now, new[key]):
                source = source.changed(text)
                yield text


def _identities(holder: Any) -> list[str]:
    """What tells its items apart: an object's keys, or a list's whole elements."""
    if isinstance(holder, dict):
        return list(holder)
    return [_canonical(item) for item in holder]


def _entries(holder: Any) -> list[_Entry]:
    if isinstance(holder, dict):
        return list(holder.items())
    return [(None, item) for item in holder]


def _in_one_step(source: "_Source", opening: int, new: Any, dropped: list[int]) -> str:
    """The text with all the differences made at once.

    What stays keeps its place and its comments, and what is new goes to the end.
    """
    if isinstance(new, dict):
        source = source.changed(source.with_members(opening, new))
    count = len(source.items(opening)[0])
    if added := _entries(new)[count - len(dropped) :]:
        source = source.changed(source.with_items(opening, count, added))
    return source.without_items(opening, dropped) if dropped else source.text


class _Source:
    def __init__(self, text: str, has_comments: bool) -> None:
        self.text = text
        self.has_comments = has_comments
        # Comments and last commas are blanked out, so that offsets stay those of the text.
        self.bare = self.plain = text
        if has_comments:
            self.bare = _STRING_OR_COMMENT.sub(_blanked, text)
            self.plain = _STRING_OR_LAST_COMMA.sub(_blanked, self.bare)
        self.data = _parsed(self.plain)
        self.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        self.unit: str | None = None
        """One level of indentation; `None` in a file of one line."""
        if indent := _FIRST_INDENT.search(self.plain):
            self.unit = indent[1]
        elif not self.data:
            self.unit = "  "
        self.space = "" if self.data and not re.search(r'":\s', self.plain) else " "

    def changed(self, text: str) -> "_Source":
        return _Source(text, self.has_comments)

    def value_at(self, keys: tuple[str, ...]) -> Any:
        value: Any = self.data
        for depth, key in enumerate(keys):
            if value is not None and not isinstance(value, dict):
                raise ValueError(f"has a value for {keys[depth - 1]} that is not an object")
            value = value.get(key) if value else None
        return value

    def walk(self, keys: tuple[str, ...]) -> tuple[int, list[_Item]]:
        """Where the last object that was looked in opens, and the members found on the way."""
        opening = self._skip(0)
        found: list[_Item] = []
        for key in keys:
            if found:
                if found[-1].value is None:
                    break
                opening = found[-1].value_start
            items, _ = self.items(opening)
            members = [item for item in items if item.key == key]
            if not members:
                break
            found.append(members[-1])
        return opening, found

    def items(self, opening: int) -> tuple[list[_Item], int]:
        """What an object or a list holds, and where it closes."""
        items = []
        at = self._skip(opening + 1)
        while self.plain[at] not in "]}":
            key = None
            start = at
            if self.plain[opening] == "{":
                key, at = _DECODER.raw_decode(self.plain, at)
                at = self._skip(self._skip(at) + 1)
            value, end = _DECODER.raw_decode(self.plain, at)
            items.append(_Item(key, start, at, end, value))
            at = self._skip(end)
            if self.plain[at] == ",":
                at = self._skip(at + 1)
        return items, at

    def with_value(self, keys: tuple[str, ...], value: object) -> str:
        if not self.plain.strip():
            lead = self.text
            if lead.strip() and not lead.endswith("\n"):
                lead += self.newline
            return lead + self._written(_nested(keys, value), "", is_inline=False) + self.newline
        opening, found = self.walk(keys)
        items, _ = self.items(opening)
        rest = keys[len(found) :]
        if value is None:
            return self.without_items(opening, [items.index(found[-1])])
        if rest and not (found and found[-1].value is None):
            return self.with_items(opening, len(items), [(rest[0], _nested(rest[1:], value))])
        item = found[-1]
        written = self._written(
            _nested(rest, value), self._indent(item.start), not self._starts_line(item.start)
        )
        return self.text[: item.value_start] + written + self.text[item.end :]

    def with_members(self, opening: int, values: Mapping[str, object]) -> str:
        """The text with new values for the members that are there already."""
        parts = []
        taken = 0
        for key, start, value_start, end, value in self.items(opening)[0]:
            if key is None or _canonical(values.get(key, value)) == _canonical(value):
                continue
            written = self._written(values[key], self._indent(start), not self._starts_line(start))
            parts += [self.text[taken:value_start], written]
            taken = end
        return "".join(parts) + self.text[taken:]

    def with_items(self, opening: int, place: int, entries: Sequence[_Entry]) -> str:
        text = self.text
        items, closing = self.items(opening)
        if items:
            neighbour = items[min(place, len(items) - 1)]
            is_inline = not self._starts_line(neighbour.start)
            indent = self._indent(neighbour.start)
        else:
            is_inline = self.unit is None
            indent = self._indent(opening) + (self.unit or "")
        gap = self.space if is_inline else self.newline + indent
        written = []
        for key, value in entries:
            label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}:{self.space}"
            written.append(label + self._written(value, indent, is_inline))
        new = f",{gap}".join(written)
        if place < len(items):
            at = items[place].start
            return f"{text[:at]}{new},{gap}{text[at:]}"

        # After any comment that follows the last item, which belongs to that item.
        at = len(text[:closing].rstrip(_BLANKS))
        follows_comment = text[at - 1] != self.bare[at - 1]
        closes_on_later_line = "\n" in text[at:closing]
        if follows_comment and closes_on_later_line:
            gap = self.newline + indent
        if not items:
            if "\n" in gap:
                new = gap + new
            if not is_inline and not closes_on_later_line:
                new += self.newline + self._indent(opening)
            return text[:at] + new + text[at:]
        end = items[-1].end
        has_last_comma = "," in self.bare[end:closing]
        if has_last_comma:
            return f"{text[:at]}{gap}{new},{text[at:]}"
        return f"{text[:end]},{text[end:at]}{gap}{new}{text[at:]}"

    def with_last_item(self, keys: tuple[str, ...], value: object) -> str:
        holder = self.walk(keys)[1][-1]
        if not isinstance(holder.value, list):
            raise ValueError(f"has a value for {keys[-1]} that is not a list")
        items, closing = self.items(holder.value_start)
        if not items:
            indent = self.newline + self._indent(holder.start)
            new = f"{indent}  {self._written(value, '', is_inline=True)}{indent}"
            return self.text[: holder.value_start + 1] + new + self.text[closing:]
        last = items[-1]
        indent = self._indent(last.start)
        inner = _FIRST_INDENT.search(self.text, last.start, last.end)
        if inner:
            self.unit = inner[1].removeprefix(indent)
        gap = self.newline + indent if self._starts_line(last.start) else self.space
        new = self._written(value, indent, is_inline=inner is None)
        return f"{self.text[: last.end]},{gap}{new}{self.text[last.end :]}"

    def without_items(self, opening: int, places: Sequence[int]) -> str:
        """The text without these items. Comments stay."""
        items, closing = self.items(opening)
        last_kept = max(set(range(len(items))).difference(places), default=-1)
        ends = [*(item.start for item in items[1:]), closing]
        commas = [self.bare.find(",", item.end, end) for item, end in zip(items, ends, strict=True)]
        cuts = [(commas[place], commas[place] + 1) for place in places if commas[place] >= 0]
        cuts += [self._cut(items[place], commas[place], place > last_kept) for place in places]
        if commas[-1] < 0 and 0 <= last_kept < len(items) - 1:
            cuts.append((commas[last_kept], commas[last_kept] + 1))
        parts = []
        taken = opening + 1
        for start, end in sorted(cuts):
            parts.append(self.text[taken:start])
            taken = max(taken, end)
        inside = "".join(parts) + self.text[taken:closing]
        if not inside.strip(_BLANKS):
            inside = ""
        return self.text[: opening + 1] + inside + self.text[closing:]

    def _cut(self, item: _Item, comma: int, is_last: bool) -> tuple[int, int]:
        """The span of an item, with the white space on one of its sides."""
        start = item.start
        while self.text[start - 1] in _BLANKS:
            start -= 1
        stop = _after_blanks(self.text, item.end)
        if stop == comma:
            stop = _after_blanks(self.text, comma + 1)
        follows_comment = self.text[start - 1] != self.bare[start - 1]
        if "\n" in self.text[item.end : stop] or (is_last and not follows_comment):
            return start, item.end
        return item.start, stop

    def _written(self, value: object, indent: str, is_inline: bool) -> str:
        colon = ":" + self.space
        if is_inline:
            return json.dumps(value, ensure_ascii=False, separators=("," + self.space, colon))
        text = json.dumps(
            value, ensure_ascii=False, indent=self.unit or "", separators=(",", colon)
        )
        return text.replace("\n", self.newline + indent)

    def _skip(self, at: int) -> int:
        """The place after the white space and comments."""
        return _after_blanks(self.plain, at)

    def _before(self, at: int) -> str:
        return self.text[self.text.rfind("\n", 0, at) + 1 : at]

    def _starts_line(self, at: int) -> bool:
        return not self._before(at).strip()

    def _indent(self, at: int) -> str:
        line = self._before(at)
        return line[: len(line) - len(line.lstrip(" \t"))]


def _after_blanks(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _parsed(text: str) -> dict[str, Any]:
    if not text.strip(_BLANKS):
        return {}
    try:
        data = json.loads(text, parse_constant=_refuse)
    except json.JSONDecodeError as error:
        raise ValueError(f"is not valid JSON ({error.msg.lower()}, line {error.lineno})") from None
    except (ValueError, RecursionError):
        raise ValueError("is not valid JSON (a number or its nesting is out of range)") from None
    if not isinstance(data, dict):
        raise ValueError("does not hold a JSON object")
    return data


def _nested(keys: tuple[str, ...], value: object) -> object:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _blanked(match: re.Match[str]) -> str:
    is_open_comment = match[0].startswith("/*") and not match[0][2:].endswith("*/")
    if match[0].startswith('"') or is_open_comment:
        return match[0]
    return re.sub(r"[^\n]", " ", match[0])


def _refuse(constant: str) -> None:
    raise ValueError(constant)
