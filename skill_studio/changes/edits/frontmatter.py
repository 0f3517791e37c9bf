"""Writing one field of a skill file's frontmatter, with the rest left as it is."""

import json
import re

from skill_studio.core import yaml12
from skill_studio.core.frontmatter import FENCE
from skill_studio.core.header import Header
from skill_studio.core.parser import Parser, quoting
from skill_studio.diagnosis.comparison_advice import Remedy

_NAME_KEY = re.compile(rb"""(?:^|[{,])[ \t]*(["']?)name\1[ \t]*:""", re.MULTILINE)
_KEYS_TRIED = 20


def yaml_text(text: str) -> str:
    """One line that every agent reads back as this text, quoted only if it has to be."""
    is_word = text[:1].isalpha() and text.lower() not in ("yes", "no", "on", "off", "y", "n")
    if is_word and text.isprintable() and FENCE not in text and _reads_back(text):
        return text
    escaped = "".join(
        char if char.isprintable() else _escape(char)
        for char in json.dumps(text, ensure_ascii=False)
    )
    # Three hyphens end the frontmatter even inside quotes.
    return escaped.replace("---", "--\\x2d")


def _reads_back(text: str) -> bool:
    try:
        return yaml12.parse(f"key: {text}\n").value == {"key": text}
    except yaml12.YamlError:
        return False


def _escape(char: str) -> str:
    return "\ufffd" if "\ud800" <= char <= "\udfff" else f"\\U{ord(char):08x}"


def with_name(data: bytes, old: str, name: str, parser: Parser) -> bytes | None:
    """The file with only that value changed, in its own quotes, as reading it back confirms."""
    before = parser.read(data).header.frontmatter
    wanted = {**before.values, "name": name} if before.values else {}
    # The text and the bytes have the same lines, whatever could not be decoded.
    lines = data.decode("utf-8", "replace").count("\n", 0, before.end) + 1
    head = b"\n".join(data.split(b"\n", lines)[:lines])
    for key in list(_NAME_KEY.finditer(head))[::-1][:_KEYS_TRIED]:
        if (at := head.find(was := old.encode("utf-8", "surrogateescape"), key.end())) < 0:
            continue
        is_quoted = head[at - 1 : at] in (b"'", b'"')
        if not before.values and head[key.end() : at].strip(b" \t'\""):
            continue
        for text in (name.replace("'", "''"), name) if is_quoted else (yaml_text(name), name):
            new = data[:at] + text.encode() + data[at + len(was) :]
            after = dict(parser.read(new).header.frontmatter.values)
            if isinstance(value := after.get("name"), str):
                after["name"] = value.strip()
            if after == wanted:
                return new
    return None


def with_remedy(text: str, header: Header, remedy: Remedy, name: str) -> str:
    """The same text when the remedy is not an edit."""
    start, end = header.frontmatter.start, header.frontmatter.end
    if remedy.way == "mark":
        return text.removeprefix("\ufeff")
    if remedy.way == "yaml":
        spaced = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text[start:end])
        return text[:start] + quoting(spaced, _unless_valid) + text[end:]
    if remedy.way == "name":
        newline = "\r\n" if text[:start].endswith("\r\n") else "\n"
        return f"{text[:start]}name: {yaml_text(name)}{newline}{text[start:]}"
    if remedy.way in ("quote", "boolean") and (place := header.frontmatter.places.get(remedy.key)):
        lines = text.split("\n")
        line = lines[place.line - 1]
        written = line[place.value_column : place.end_column]
        value = (
            yaml_text(written) if remedy.way == "quote" else str(header.switch(remedy.key)).lower()
        )
        lines[place.line - 1] = line[: place.value_column] + value + line[place.end_column :]
        return "\n".join(lines)
    return text


def _unless_valid(indent: str, value: str) -> str | None:
    try:
        yaml12.parse(f"key: {value}")
    except yaml12.YamlError:
        return value
    return None
