"""How Codex reads a skill's file: UTF-8 only, with one attempt at mending its YAML."""

import re

from skill_studio.core import yaml12
from skill_studio.core.cause import FileFault
from skill_studio.core.header import Document, Frontmatter, document_from
from skill_studio.core.parser import Dialect, quoting


class CodexParser(Dialect):
    def read(self, data: bytes) -> Document:
        text = data.decode("utf-8", "replace")
        document = document_from(text, _as_written(self.frontmatter(text), text), len(data))
        if fault := _encoding_fault(data, text):
            return document._replace(header=document.header._replace(encoding_fault=fault))
        return document


def yaml_value(text: str) -> object:
    """The value of a YAML text; `None` for text that is not YAML."""
    try:
        return yaml12.parse(text, checks_indent=False).value
    except yaml12.YamlError:
        return None


def _quoted(indent: str, value: str) -> str | None:
    text = re.split(r"(?:^|\s)#", value, maxsplit=1)[0].rstrip()
    if re.search(r":\s", text):
        return text
    if text.startswith(tuple("[{@`")) and yaml_value(text) is None:
        return text
    return None


def _as_written(frontmatter: Frontmatter, text: str) -> Frontmatter:
    """The frontmatter with its name and description as texts.

    Where Codex wants text, it takes a number or a boolean letter for letter.
    """
    for key in ("name", "description"):
        place = frontmatter.places.get(key)
        if place and isinstance(frontmatter.values.get(key), float | bool):
            line = text[: frontmatter.end].split("\n")[place.end_line - 1]
            written = line[place.value_column : place.end_column]
            frontmatter = frontmatter._replace(values={**frontmatter.values, key: written})
    return frontmatter


def _encoding_fault(data: bytes, text: str) -> FileFault | None:
    has_replaced_bytes = "\ufffd" in text and text.encode() != data
    if has_replaced_bytes:
        return FileFault.NOT_UTF8
    if text.startswith("\ufeff"):
        return FileFault.BYTE_ORDER_MARK
    return None


PARSER = CodexParser(
    lambda source: quoting(source, _quoted), unique_keys=("name", "description", "metadata")
)
