"""Building YAML 1.2 values from the events of PyYAML's 1.1 parser."""

import re
from bisect import bisect_right
from typing import Any

import yaml

from skill_studio.core import limits
from skill_studio.core.scalars import js_string, resolve
from skill_studio.core.yaml12 import Parsed, Place, YamlError, YamlFault

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

# The parser rejects control characters and escaped surrogate pairs, and takes NEL, LS and PS for
# line breaks. Each is swapped for one private character while parsing, so positions hold.
_AWKWARD = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
    r"|\\(?=u[dD][89a-fA-F]\w\w)"
)
_PRIVATE_PLANE = 0x100000
_HIDDEN = re.compile("[\U00100000-\U0010ffff]")
_HIDDEN_ESCAPE = re.compile(chr(_PRIVATE_PLANE + ord("\\")) + "u([0-9a-fA-F]{4})")
_CONTINUATION = re.compile(r"\n( *)[^ \r\n]")
_NEXT_ITEM = re.compile(r"\n( *)[^ \r\n\]}#]")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_TOO_DEEP = f"nested more than {limits.YAML_DEPTH} levels deep"
_QUOTES = ("'", '"')


def from_events(text: str, first_line: int, checks_indent: bool) -> Parsed:
    lines = _Lines(text, first_line)
    try:
        return _Builder(text, lines, checks_indent).document()
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed far below the line that opened it.
        is_unclosed = re.search("quoted|flow|simple key", error.context or "")
        opened = error.context_mark if is_unclosed else None
        mark = opened or error.problem_mark
        line, column = lines.at(mark) if mark else (first_line, 0)
        if "nesting depth" in str(error.problem):
            # The scanner reads ahead, so it can reach its own limit before ours is counted.
            raise YamlError(_TOO_DEEP, line, column, YamlFault.LIMIT) from None
        problem = str(error.problem)
        if opened:
            problem += f" {error.context}"
        raise YamlError(problem, line, column, _kind_of(problem)) from None
    except yaml.YAMLError as error:
        raise YamlError(str(error), first_line) from None


def _kind_of(problem: str) -> YamlFault:
    """The fault that a message names, since PyYAML tells its faults apart only in words."""
    if "mapping values" in problem:
        return YamlFault.COLON_IN_VALUE
    if "quoted" in problem and "end of" in problem:
        return YamlFault.UNCLOSED_QUOTE
    return YamlFault.OTHER


class _Lines:
    """Our line and column for a mark. The parser also starts a line after a lone CR."""

    def __init__(self, text: str, first: int) -> None:
        self.first = first
        self.starts: list[int] | None = None
        if "\r" in text and _LONE_RETURN.search(text):
            self.starts = [0, *(end.end() for end in re.finditer("\n", text))]

    def at(self, mark: Any) -> tuple[int, int]:
        if self.starts is None:
            return mark.line + self.first, mark.column
        line = bisect_right(self.starts, mark.index) - 1
        return line + self.first, mark.index - self.starts[line]


class _Builder:
    def __init__(self, text: str, lines: _Lines, checks_indent: bool) -> None:
        self.checks_indent = checks_indent
        self.text, self.hidden = _AWKWARD.subn(
            lambda match: chr(_PRIVATE_PLANE + ord(match[0])), text
        )
        self.next_event: Any = _LOADER(self.text).get_event
        self.lines = lines
        self.places: dict[str, Place] = {}
        self.repeated_keys: tuple[str, ...] = ()
        self.anchors: dict[str, tuple[object, int, int]] = {}
        self.count = 0
        self.deepest = 0
        self.end: Any = None
        self.key_column = -1

    def document(self) -> Parsed:
        value = None
        self.next_event()
        if isinstance(self.next_event(), yaml.DocumentStartEvent):
            value = self.node(self.next_event(), 0)
            self.next_event()
            if not isinstance(after := self.next_event(), yaml.StreamEndEvent):
                raise self.error("found a second document", after)
        return Parsed(value, self.places, self.repeated_keys)

    def error(self, problem: str, event: Any, kind: YamlFault = YamlFault.OTHER) -> YamlError:
        return YamlError(problem, *self.lines.at(event.start_mark), kind)

    def spend(self, values: int, depth: int, event: Any) -> None:
        self.count += values
        self.deepest = max(self.deepest, depth)
        if self.count > limits.YAML_VALUES:
            raise self.error(
                f"more than {limits.YAML_VALUES:,} values after aliases", event, YamlFault.LIMIT
            )
        if depth > limits.YAML_DEPTH:
            raise self.error(_TOO_DEEP, event, YamlFault.LIMIT)

    def node(self, event: Any, depth: int) -> object:
        self.end = event.end_mark
        kind = type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                raise self.error(
                    f"found the undefined alias *{event.anchor}", event, YamlFault.UNDEFINED_ALIAS
                )
            value, size, height = self.anchors[event.anchor]
            self.spend(size, depth + height, event)
            return value
        count_before = self.count
        deepest_before = self.deepest
        self.deepest = depth
        self.spend(1, depth, event)
        if kind is yaml.ScalarEvent:
            value = self.scalar(event)
        else:
            if kind is yaml.SequenceStartEvent:
                value = self.sequence(depth)
            else:
                value = self.mapping(depth, event.flow_style)
            if event.flow_style:
                self.require_indent(_NEXT_ITEM, event)
        if event.anchor:
            self.anchors[event.anchor] = value, self.count - count_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return value

    def require_indent(self, next_line: re.Pattern[str], event: Any) -> None:
        lines = next_line.finditer(self.text, event.start_mark.index, self.end.index)
        if self.checks_indent and any(len(line[1]) <= self.key_column for line in lines):
            raise self.error("a value that goes on over several lines must be indented", event)

    def scalar(self, event: Any) -> object:
        text: str = event.value
        if event.style in _QUOTES:
            self.require_indent(_CONTINUATION, event)
            if self.checks_indent and self.text.startswith("#", self.end.index):
                raise self.error("a comment needs a space before its #", event)
        if self.hidden:
            if event.style == '"':
                text = _HIDDEN_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
                text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
            text = _HIDDEN.sub(lambda match: chr(ord(match[0]) - _PRIVATE_PLANE), text)
        if event.style or event.tag == "tag:yaml.org,2002:str":
            return text
        return resolve(text)

    def close(self, event: Any) -> None:
        # A block's end event stands at the next key; only a bracket has a width of its own.
        if event.end_mark.index > event.start_mark.index:
            self.end = event.end_mark

    def sequence(self, depth: int) -> list[object]:
        items = []
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            items.append(self.node(event, depth + 1))
        self.close(event)
        return items

    def mapping(self, depth: int, is_flow: bool) -> dict[str, object]:
        pairs: dict[str, object] = {}
        outer_column = self.key_column
        while type(key_event := self.next_event()) is not yaml.MappingEndEvent:
            key = js_string(self.node(key_event, depth + 1))
            self.key_column = outer_column if is_flow else key_event.start_mark.column
            value_event = self.next_event()
            value = self.node(value_event, depth + 1)
            if key == "<<":
                pairs = _merged(pairs, value)
                continue
            if key in pairs:
                self.repeated_keys += (key,)
            pairs[key] = value
            if depth == 0:
                self.places[key] = self.place(key_event, value_event)
        self.close(key_event)
        self.key_column = outer_column
        return pairs

    def place(self, key_event: Any, value_event: Any) -> Place:
        at = self.lines.at
        style = getattr(value_event, "style", None) or ""
        return Place(*at(key_event.start_mark), *at(value_event.start_mark), *at(self.end), style)


def _merged(pairs: dict[str, object], value: object) -> dict[str, object]:
    """What a `<<` key makes of a mapping. Keys that are there already win."""
    sources = value if isinstance(value, list) else [value]
    for source in sources:
        if isinstance(source, dict):
            pairs = source | pairs
    return pairs
