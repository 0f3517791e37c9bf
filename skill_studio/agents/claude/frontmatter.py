"""Splitting a skill file into frontmatter and body, the way Claude Code does."""

import re
from contextlib import suppress

from skill_studio.core import yaml12
from skill_studio.core.header import FENCE, Frontmatter
from skill_studio.core.parser import Parser
from skill_studio.core.text import JS_SPACE
from skill_studio.core.yaml12 import YamlError

_OPENING = re.compile(f"\ufeff?{FENCE}[{JS_SPACE}]*\n")
_SPACE = re.compile(f"[{JS_SPACE}]*")
_ONE_LINE_VALUE = re.compile(r"^([A-Za-z_-]+):[ \t]+([^\r\n]+)", re.MULTILINE)
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_QUOTED = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')(?:\s+#.*|\s*)""")
_AMBIGUOUS = re.compile(r"""^(?:["'&!|>]|\*[^*]*$|\[.*[^\]]$|\{.*\}$)| #""")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


class ClaudeParser(Parser):
    """Reads frontmatter up to the next three hyphens, even in the middle of a line."""

    def frontmatter(self, text: str) -> Frontmatter:
        opening = _OPENING.match(text)
        end = text.find(FENCE, opening.end()) if opening else -1
        if opening is None or end < 0:
            return Frontmatter()
        start = opening.end()
        first_line = text.count("\n", 0, start) + 1
        parsed, error, is_repaired = _parse_or_repair(text[start:end], first_line)
        values = parsed.value if isinstance(parsed.value, dict) else {}
        if parsed.value is not None and values is not parsed.value:
            error = YamlError("expected lines of the form `key: value`", first_line)
            is_repaired = False
        after = _SPACE.match(text, end + len(FENCE))
        body_start = after.end() if after else end
        return Frontmatter(
            values, parsed.places, parsed.repeated_keys, start, end, body_start, error, is_repaired
        )

    def repair(self, source: str) -> str:
        """The source with YAML's signs in one-line values quoted, and leading tabs as spaces."""
        with_quotes = _ONE_LINE_VALUE.sub(_quoted, source)
        return _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), with_quotes)


PARSER = ClaudeParser()


def _parse_or_repair(source: str, first_line: int) -> tuple[yaml12.Parsed, YamlError | None, bool]:
    try:
        return yaml12.parse(source, first_line), None, False
    except YamlError as raised:
        error = raised.detached()
    if not error.is_limit and _is_repairable(source):
        with suppress(YamlError):
            return yaml12.parse(PARSER.repair(source), first_line), error, True
    return yaml12.Parsed(), error, False


def _is_repairable(source: str) -> bool:
    """Whether the repair is tried.

    With CRLF, one value whose meaning quotes could change stops the whole repair.
    """
    for line in _ONE_LINE_VALUE.finditer(source):
        value = line[2].rstrip()
        if _ends_in_crlf(line) and _AMBIGUOUS.search(value) and not _QUOTED.fullmatch(value):
            return False
    return True


def _ends_in_crlf(line: re.Match[str]) -> bool:
    return line.string.startswith("\r", line.end())


def _quoted(line: re.Match[str]) -> str:
    key, value = line.groups()
    is_quoted = value[0] in "'\"" and value[-1] == value[0]
    if _ends_in_crlf(line) and _QUOTED.fullmatch(value):
        return line[0]
    if is_quoted or not _NEEDS_QUOTES.search(value) or _is_flow_list(value):
        return line[0]
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}: "{escaped}"'


def _is_flow_list(value: str) -> bool:
    if not (value.startswith("[") and value.endswith("]")):
        return False
    try:
        return isinstance(yaml12.parse(value).value, list)
    except YamlError:
        return False
