"""How VS Code reads a skill's frontmatter, and where that differs from what was meant."""

import codecs
import re
from collections.abc import Iterator

from skill_studio.agents.vscode.loose_yaml import Reading, read_fields
from skill_studio.core.cause import Cause, FileFault, Reason
from skill_studio.core.header import FENCE, Document, Frontmatter, Header
from skill_studio.core.parser import Dialect, Parser
from skill_studio.core.phrases import brief, first_few
from skill_studio.core.text import JS_SPACE

_SWITCHES = ("disable-model-invocation", "user-invocable")
FIELDS = ("name", "description", "argument-hint", *_SWITCHES)
LONGEST_TEXT = 1_024
_FENCE_LINE = rf"{FENCE}(?:(?![\r\n])[{JS_SPACE}])*+(?:\r\n?|\n|\Z)"
_OPENING = re.compile(rf"\ufeff?{_FENCE_LINE}")
_CLOSING = re.compile(rf"(?<=[\r\n]){_FENCE_LINE}")
_LINE_END = re.compile(r"\r\n?|\n")
_FIELD_LINE = re.compile(rf"^({'|'.join(FIELDS)}):(?!\S)", re.MULTILINE)
_TAG = re.compile(r"<[^>]+>")
_BOOLEANS = {"true": True, "false": False}
_STANDARD = Dialect(unique_keys=())
_TAGS_NAMED = 3
_UNCLOSED = Reason(
    Cause.NOT_PORTABLE,
    f"No line of {FENCE} closes the frontmatter. VS Code needs none, but other agents do.",
)


class VSCodeParser(Parser):
    """Reads the fields that VS Code uses as it does, and the others as standard YAML."""

    def repair(self, source: str) -> str:
        return source

    def read(self, data: bytes) -> Document:
        document = super().read(data)
        if not data.startswith(codecs.BOM_UTF8) or not document.header.frontmatter.is_present:
            return document
        # VS Code sees no fields behind the mark. They are kept, so that they can be edited.
        header = document.header._replace(encoding_fault=FileFault.BYTE_ORDER_MARK)
        return document._replace(header=header)

    def frontmatter(self, text: str) -> Frontmatter:
        opening = _OPENING.match(text)
        if opening is None:
            return Frontmatter()
        start = opening.end()
        closing = _CLOSING.search(text, start)
        source = _LINE_END.sub("\n", text[start : closing.start() if closing else None])
        reading = read_fields(source)
        if closing:
            end, body_start = closing.span()
            standard = _STANDARD.frontmatter(f"{FENCE}\n{source}{FENCE}\n")
            faults = list(_missed(reading, source))
        elif reading.fields:
            # With no closing line, the fields are read as far as they go.
            end = body_start = _after_lines(text, start, reading.lines_read)
            standard = Frontmatter()
            faults = [_UNCLOSED]
        else:
            return Frontmatter()

        values = {key: value for key, value in standard.values.items() if key not in FIELDS}
        places = dict(standard.places)
        for key, field in reading.fields.items():
            if key not in FIELDS:
                continue
            if key not in places or key in reading.repeated:
                places[key] = field.place
            if key in _SWITCHES:
                if field.text in _BOOLEANS:
                    values[key] = _BOOLEANS[field.text]
            elif field.text is not None:
                values[key] = field.text
            elif isinstance(standard.values.get(key), list | dict):
                values[key] = standard.values[key]
        for key, field in reading.fields.items():
            places.setdefault(key, field.place)
        return Frontmatter(
            values,
            places,
            tuple(key for key in standard.repeated_keys if key not in FIELDS),
            start,
            end,
            body_start,
            standard.error,
            is_repaired=standard.error is not None,
            misreadings=(*faults, *_ignored(reading)),
        )


PARSER = VSCodeParser()


def whole_description(header: Header) -> str:
    """The description without its tags, before it is cut."""
    return _without_tags(header)[0]


def misreadings(header: Header) -> Iterator[Reason]:
    """Where VS Code takes the frontmatter otherwise than YAML would."""
    yield from header.frontmatter.misreadings
    if tags := _without_tags(header)[1]:
        named = first_few([f'"{brief(tag)}"' for tag in tags], _TAGS_NAMED)
        text = f"VS Code drops {named} from the description, as it does all between < and >."
        yield Reason(Cause.TAGS_DROPPED, text, key="description")


def _without_tags(header: Header) -> tuple[str, list[str]]:
    text = header.frontmatter.values.get("description")
    if not isinstance(text, str):
        return "", []
    # Past the last > no tag can end, and a search there would take quadratic time.
    end = text.rfind(">") + 1
    return _TAG.sub("", text[:end]) + text[end:], _TAG.findall(text, 0, end)


def _after_lines(text: str, start: int, count: int) -> int:
    for _ in range(count):
        line_end = _LINE_END.search(text, start)
        start = line_end.end() if line_end else len(text)
    return start


def _missed(reading: Reading, source: str) -> Iterator[Reason]:
    keys = dict.fromkeys(key for key in _FIELD_LINE.findall(source) if key not in reading.fields)
    if not keys:
        return
    last = next(reversed(reading.fields), "")
    where = f"after {brief(last)}" if last else "at the start"
    text = f"VS Code cannot follow the frontmatter {where}, so it misses {' and '.join(keys)}."
    yield Reason(Cause.FIELDS_MISSED, text, key=last)


def _ignored(reading: Reading) -> Iterator[Reason]:
    for key in FIELDS:
        field = reading.fields.get(key)
        if key in reading.repeated:
            text = f"{key} is set twice, and VS Code takes the first value."
            yield Reason(Cause.REPEATED_KEY, text, key=key)
        if key in _SWITCHES and field and field.text != "" and field.text not in _BOOLEANS:
            written = brief(field.text or "not text")
            text = f"{key} is {written}, and VS Code knows only true and false, in lower case."
            yield Reason(Cause.INVALID_VALUE, text, key=key)
