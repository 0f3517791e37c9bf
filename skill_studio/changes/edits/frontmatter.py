"""Writing one field of a skill file's frontmatter, with the rest left as it is."""

import re

from skill_studio.core.parser import Parser
from skill_studio.core.yaml_text import yaml_text

_NAME_KEY = re.compile(rb"""(?:^|[{,])[ \t]*(["']?)name\1[ \t]*:""", re.MULTILINE)
_KEYS_TRIED = 20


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
