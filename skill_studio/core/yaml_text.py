"""Text as a YAML value."""

import json

from skill_studio.core import yaml12
from skill_studio.core.header import FENCE

_OLD_BOOLEANS = ("yes", "no", "on", "off", "y", "n")


def yaml_text(text: str) -> str:
    """One line that every agent reads back as this text, quoted only if it has to be."""
    is_word = text[:1].isalpha() and text.lower() not in _OLD_BOOLEANS
    if is_word and text.isprintable() and FENCE not in text and _reads_back(text):
        return text
    return quoted_text(text)


def quoted_text(text: str) -> str:
    """The text in double quotes, which is safe inside a [list] too."""
    escaped = "".join(map(_printable, json.dumps(text, ensure_ascii=False)))
    # Three hyphens end the frontmatter even inside quotes.
    return escaped.replace("---", "--\\x2d")


def _reads_back(text: str) -> bool:
    try:
        return yaml12.parse(f"key: {text}\n").value == {"key": text}
    except yaml12.YamlError:
        return False


def _printable(char: str) -> str:
    if char.isprintable():
        return char
    if "\ud800" <= char <= "\udfff":
        return "\ufffd"
    return f"\\U{ord(char):08x}"
