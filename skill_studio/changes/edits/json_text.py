"""Setting one value in JSON text, in the layout that the text already has. No library keeps the other bytes."""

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
    """The value before, and the text after each step. A `ValueError` finishes the sentence "The file …"."""
    first = _Source(text, has_comments)
    wanted, before = json.loads(json.dumps(value)), first.value_at(keys)
    if _canonical(before) == _canonical(wanted):
        return before, []
    versions = list(_steps(first, keys, before, wanted))
    if not versions or _canonical(_Source(versions[-1], has_comments).value_at(keys)) != _canonical(
        wanted
    ):
        raise ValueError(f"has the same key twice, at or in {keys[-1]}")
    return before, versions


def _canonical(value: object) -> str:
    """The order of members counts, because some agents let the last rule decide."""
    return json.dumps(value)


def _steps(source: "_Source", keys: tuple[str, ...], old: Any, new: Any) -> Iterator[str]:
    """In a list or an object, only the items that differ are touched."""
    if type(old) is not type(new) or not isinstance(old, list | dict):
        yield source.with_value(keys, new)
        return
    is_object = isinstance(old, dict)
    before, after = ([*each] if is_object else [*map(_canonical, each)] for each in (old, new))
    opening = source.walk(keys)[1][-1].value_start
    if are_many_changes(map(_canonical, _entries(old)), map(_canonical, _entries(new))):
        yield _in_one_step(source, opening, new, dropped_places(before, after))
        return
    for tag, old_start, old_end, new_start, new_end in reversed(
        SequenceMatcher(None, before, after).get_opcodes()
    ):
        if tag == "equal":
            continue
        for at in reversed(range(new_start, new_end)):
            key = after[at] if is_object else None
            source = source.changed(
                source.with_items(opening, old_end, [(key, new[at if key is None else key])])
            )
            yield source.text
        for at in reversed(range(old_start, old_end)):
            source = source.changed(source.without_items(opening, [at]))
            yield source.text
    for key in after if is_object else ():
        if _canonical(now := source.value_at((*keys, key))) != _canonical(new[key]):
            for text in _steps(source, (*keys, key), now, new[key]):
                source = source.changed(text)
                yield text


def _entries(holder: Any) -> list[_Entry]:
    return list(holder.items()) if isinstance(holder, dict) else [(None, item) for item in holder]


def _in_one_step(source: "_Source", opening: int, new: Any, dropped: list[int]) -> str:
    """What stays keeps its place and its comments, and what is new goes to the end."""
    if isinstance(new, dict):
        source = source.changed(source.with_members(opening, new))
    count = len(source.items(opening)[0])
    if added := _entries(new)[count - len(dropped) :]:
        source = source.changed(source.with_items(opening, count, added))
    return source.without_items(opening, dropped) if dropped else source.text


class _Source:
    def __init__(self, text: str, has_comments: bool) -> None:
        self.text, self.has_comments = text, has_comments
        # Comments and last commas are blanked out, so that offsets stay those of the text.
        self.bare = _STRING_OR_COMMENT.sub(_blanked, text) if has_comments else text
        self.plain = _STRING_OR_LAST_COMMA.sub(_blanked, self.bare) if has_comments else text
        try:
            self.data = json.loads(
                (self.plain.strip(" \t\r\n") and self.plain) or "{}", parse_constant=_refuse
            )
        except json.JSONDecodeError as error:
            raise ValueError(
                f"is not valid JSON ({error.msg.lower()}, line {error.lineno})"
            ) from None
        except (ValueError, RecursionError):
            raise ValueError(
                "is not valid JSON (a number or its nesting is out of range)"
            ) from None
        if not isinstance(self.data, dict):
            raise ValueError("does not hold a JSON object")
        self.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        indent = _FIRST_INDENT.search(self.plain)
        self.unit = indent[1] if indent else None if self.data else "  "
        """One level of indentation; `None` in a file of one line."""
        self.space = "" if self.data and not re.search(r'":\s', self.plain) else " "

    def changed(self, text: str) -> "_Source":
        return _Source(text, self.has_comments)

    def value_at(self, keys: tuple[str, ...]) -> Any:
        value = self.data
        for depth, key in enumerate(keys):
            if value is not None and not isinstance(value, dict):
                raise ValueError(f"has a value for {keys[depth - 1]} that is not an object")
            value = value.get(key) if value else None
        return value

    def walk(self, keys: tuple[str, ...]) -> tuple[int, list[_Item]]:
        """Where the last object that was looked in opens, and the members that were found on the way."""
        opening, found = self._skip(0), list[_Item]()
        for key in keys:
            if found and found[-1].value is None:
                break
            opening = found[-1].value_start if found else opening
            if not (members := [item for item in self.items(opening)[0] if item.key == key]):
                break
            found.append(members[-1])
        return opening, found

    def items(self, opening: int) -> tuple[list[_Item], int]:
        """What an object or a list holds, and where it closes."""
        items, at = [], self._skip(opening + 1)
        while self.plain[at] not in "]}":
            key, start = None, at
            if self.plain[opening] == "{":
                key, at = _DECODER.raw_decode(self.plain, at)
                at = self._skip(self._skip(at) + 1)
            value, end = _DECODER.raw_decode(self.plain, at)
            items.append(_Item(key, start, at, end, value))
            at = self._skip(end)
            at = self._skip(at + 1) if self.plain[at] == "," else at
        return items, at

    def with_value(self, keys: tuple[str, ...], value: object) -> str:
        if not self.plain.strip():
            lead = (
                self.text + self.newline
                if self.text.strip() and not self.text.endswith("\n")
                else self.text
            )
            return lead + self._written(_nested(keys, value), "", is_inline=False) + self.newline
        opening, found = self.walk(keys)
        items, rest = self.items(opening)[0], keys[len(found) :]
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
        """New values for the members that are there already."""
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
        text, (items, closing) = self.text, self.items(opening)
        model = items[min(place, len(items) - 1)] if items else None
        is_inline = not self._starts_line(model.start) if model else self.unit is None
        indent = self._indent(model.start) if model else self._indent(opening) + (self.unit or "")
        gap = self.space if is_inline else self.newline + indent
        written = []
        for key, value in entries:
            label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}:{self.space}"
            written.append(label + self._written(value, indent, is_inline))
        new = f",{gap}".join(written)
        if model and place < len(items):
            return f"{text[: model.start]}{new},{gap}{text[model.start :]}"
        # After any comment that follows the last item, which belongs to that item.
        at = len(text[:closing].rstrip(" \t\r\n"))
        gap = (
            self.newline + indent
            if text[at - 1] != self.bare[at - 1] and "\n" in text[at:closing]
            else gap
        )
        if model is None:
            tail = (
                ""
                if is_inline or "\n" in text[at:closing]
                else self.newline + self._indent(opening)
            )
            return text[:at] + (gap if "\n" in gap else "") + new + tail + text[at:]
        if "," in self.bare[model.end : closing]:
            return f"{text[:at]}{gap}{new},{text[at:]}"
        return f"{text[: model.end]},{text[model.end : at]}{gap}{new}{text[at:]}"

    def without_items(self, opening: int, places: Sequence[int]) -> str:
        """Comments stay."""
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
        """An item, with the white space on one of its sides."""
        start = item.start
        while self.text[start - 1] in _BLANKS:
            start -= 1
        stop = self._after_blanks(item.end)
        if stop == comma:
            stop = self._after_blanks(comma + 1)
        follows_comment = self.text[start - 1] != self.bare[start - 1]
        if "\n" in self.text[item.end : stop] or (is_last and not follows_comment):
            return start, item.end
        return item.start, stop

    def _after_blanks(self, at: int) -> int:
        """Unlike `_skip`, it stops at a comment."""
        space = _SPACE.match(self.text, at)
        return space.end() if space else at

    def _written(self, value: object, indent: str, is_inline: bool) -> str:
        colon = ":" + self.space
        if is_inline:
            return json.dumps(value, ensure_ascii=False, separators=("," + self.space, colon))
        text = json.dumps(
            value, ensure_ascii=False, indent=self.unit or "", separators=(",", colon)
        )
        return text.replace("\n", self.newline + indent)

    def _skip(self, at: int) -> int:
        space = _SPACE.match(self.plain, at)
        return space.end() if space else at

    def _before(self, at: int) -> str:
        return self.text[self.text.rfind("\n", 0, at) + 1 : at]

    def _starts_line(self, at: int) -> bool:
        return not self._before(at).strip()

    def _indent(self, at: int) -> str:
        line = self._before(at)
        return line[: len(line) - len(line.lstrip(" \t"))]


def _nested(keys: tuple[str, ...], value: object) -> object:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _blanked(match: re.Match[str]) -> str:
    is_open_comment = match[0].startswith("/*") and not match[0][2:].endswith("*/")
    return (
        match[0] if match[0].startswith('"') or is_open_comment else re.sub(r"[^\n]", " ", match[0])
    )


def _refuse(constant: str) -> None:
    raise ValueError(constant)
