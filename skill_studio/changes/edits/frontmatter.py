"""Changing the fields of a skill file, with the rest left as it is."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from skill_studio.core.parser import OPEN_FORMAT, Parser
from skill_studio.core.yaml12 import Place
from skill_studio.core.yaml_text import yaml_text

_NAME_KEY = re.compile(rb"""(?:^|[{,])[ \t]*(["']?)name\1[ \t]*:""", re.MULTILINE)
_KEYS_TRIED = 20
_ITEM = re.compile(r" *- +")
_COMMENT = re.compile(r"[ \t]+#")


def with_name(data: bytes, old: str, name: str, parser: Parser) -> bytes | None:
    """The file with only that value changed, in its own quotes, as reading it back confirms."""
    before = parser.read(data).header.frontmatter
    wanted = {**before.values, "name": name} if before.values else {}
    # The text and the bytes have the same lines, whatever could not be decoded.
    lines = data.decode("utf-8", "replace").count("\n", 0, before.end) + 1
    head = b"\n".join(data.split(b"\n", lines)[:lines])
    old_bytes = old.encode("utf-8", "surrogateescape")
    last_keys = list(_NAME_KEY.finditer(head))[-_KEYS_TRIED:]
    for key in reversed(last_keys):
        at = head.find(old_bytes, key.end())
        if at < 0:
            continue
        if not before.values and head[key.end() : at].strip(b" \t'\""):
            continue
        is_quoted = head[at - 1 : at] in (b"'", b'"')
        escaped = name.replace("'", "''") if is_quoted else yaml_text(name)
        for text in (escaped, name):
            new = data[:at] + text.encode() + data[at + len(old_bytes) :]
            if _values(new, parser) == wanted:
                return new
    return None


def _values(data: bytes, parser: Parser) -> dict[str, object]:
    values = dict(parser.read(data).header.frontmatter.values)
    name = values.get("name")
    if isinstance(name, str):
        values["name"] = name.strip()
    return values


def with_field(
    data: bytes, key: str, value: str | list[str] | None, parser: Parser
) -> bytes | None:
    """The file with one field set, or with `None` taken out, as reading it back confirms."""
    before = parser.read(data).header.frontmatter
    if not before.values:
        return None
    text = data.decode("utf-8", "surrogateescape")
    lines = text.split("\n")
    ending = "\r" if lines[0].endswith("\r") else ""
    start = end = text.count("\n", 0, before.end)
    if place := before.places.get(key):
        start = place.line - 1
        end = min(
            [end, *(each.line - 1 for each in before.places.values() if each.line > place.line)]
        )
        while end - 1 > start and lines[end - 1].strip()[:1] in ("", "#"):
            end -= 1
    old = [line.removesuffix("\r") for line in lines[start:end]]
    new = [] if value is None else _field_lines(key, value, before.values.get(key), old)
    if place and isinstance(value, str) and not before.error:
        new[0] += _comment_beside(place, lines)
    lines[start:end] = [line + ending for line in new]
    changed = "\n".join(lines).encode("utf-8", "surrogateescape")
    wanted = {name: each for name, each in before.values.items() if name != key}
    if value is not None:
        wanted[key] = value
    after = parser.read(changed).header.frontmatter
    is_spoilt = after.error and not before.error
    return changed if after.values == wanted and not is_spoilt else None


def _comment_beside(place: Place, lines: list[str]) -> str:
    """The comment after a value, or after the sign that starts a block, with the space before."""
    if place.style in ("|", ">"):
        rest = lines[place.value_line - 1][place.value_column :].lstrip("|>+-0123456789")
    else:
        rest = lines[place.end_line - 1][place.end_column :]
    return rest.removesuffix("\r") if _COMMENT.match(rest) else ""


def _field_lines(key: str, value: str | list[str], old_value: object, old: list[str]) -> list[str]:
    """A field's lines. A list with an item on each line keeps those that it can."""
    if isinstance(value, str):
        return [f"{key}: {yaml_text(value)}"]
    if not (isinstance(old_value, list) and (dash := _ITEM.match(old[-1]))):
        return [f"{key}: [{', '.join(json.dumps(item, ensure_ascii=False) for item in value)}]"]
    if value[: len(old_value)] == old_value:
        return [*old, *(dash[0] + yaml_text(item) for item in value[len(old_value) :])]
    return [old[0], *(dash[0] + yaml_text(item) for item in value)]


class SplitFile(NamedTuple):
    """A skill file with LF line endings, cut at its top-level fields."""

    head: str
    fields: dict[str, str]
    """The lines of each, with the comments that follow it."""
    fence: str
    body: str
    values: Mapping[str, object]

    def joined(self) -> bytes:
        text = "".join((self.head, *self.fields.values(), self.fence, self.body))
        return text.encode("utf-8", "surrogateescape")


def split_fields(data: bytes) -> SplitFile | None:
    """The file in its parts; `None` unless it is valid YAML with each field on lines of its own."""
    text = data.decode("utf-8", "surrogateescape")
    frontmatter = OPEN_FORMAT.frontmatter(text)
    starts = sorted((place.line - 1, key) for key, place in frontmatter.places.items())
    if not starts or len(dict(starts)) < len(frontmatter.values):
        return None
    lines = [f"{line}\n" for line in text[: frontmatter.end].split("\n")[:-1]]
    ends = [*(start for start, _ in starts[1:]), len(lines)]
    fields = {
        key: "".join(lines[start:end]) for (start, key), end in zip(starts, ends, strict=True)
    }
    fence = text[frontmatter.end : frontmatter.body_start]
    body = text[frontmatter.body_start :]
    return SplitFile("".join(lines[: starts[0][0]]), fields, fence, body, frontmatter.values)
