"""A skill file as an upload takes it: the open format, without the fields of one agent."""

import re
from collections.abc import Iterator

from skill_studio.core.errors import StudioError
from skill_studio.core.fields import FIELDS
from skill_studio.core.header import Header
from skill_studio.core.parser import OPEN_FORMAT
from skill_studio.core.phrases import brief
from skill_studio.diagnosis.rules.portable import OPEN_FIELDS, open_format_faults

_WITHOUT = {
    "argument-hint": "no hint of its arguments is shown",
    "arguments": "named placeholders in the text are not filled in",
    "paths": "it is always offered, and no longer waits for a matching file",
    "context": "it runs in the conversation, and not in a sub-agent",
    "agent": "that sub-agent, and its limits, do not apply",
    "disable-model-invocation": "the model may use it without being asked",
    "user-invocable": "it is not hidden from the user",
    "when_to_use": "the model chooses it by its description alone",
    "model": "it runs on the conversation's model",
    "effort": "it runs at the conversation's effort",
    "hooks": "its hooks do not run",
    "disallowed-tools": "those tools are not taken away",
}
_XML_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_RESERVED_WORDS = ("claude", "anthropic")


def for_upload(data: bytes, folder_name: str) -> tuple[bytes, list[str]]:
    """The file to pack, and what to warn of. Any other breach of the open format is refused."""
    header = OPEN_FORMAT.read(data).header
    values = header.frontmatter.values
    dropped = _dropped(header)
    packed = _without(data, header, dropped)
    left = OPEN_FORMAT.read(packed).header
    if left.frontmatter.values != {key: values[key] for key in values if key not in dropped}:
        # Fields that share a line or an anchor cannot be cut out, and are refused by name.
        left = header
    if faults := list(open_format_faults(left, folder_name)):
        listed = [f"  {fault}" for _, fault in faults]
        raise StudioError(
            f"{folder_name} breaks the open format, so an upload would be refused:", *listed
        )
    warnings = []
    for key in dropped:
        effect = _WITHOUT.get(key, "it has no effect there")
        warnings.append(f"The zip leaves out {key}, which the open format lacks: {effect}.")
    return packed, [*warnings, *_reported_refusals(header)]


def as_packed_lines(data: bytes) -> bytes:
    """What is packed of the file, with every line at the number that it has in the user's copy."""
    header = OPEN_FORMAT.read(data).header
    cut = _lines_of(data, header, _dropped(header))
    lines = enumerate(data.split(b"\n"), 1)
    return b"\n".join(b"" if number in cut else line for number, line in lines)


def _dropped(header: Header) -> list[str]:
    return [key for key in header.frontmatter.values if key in FIELDS and key not in OPEN_FIELDS]


def _without(data: bytes, header: Header, keys: list[str]) -> bytes:
    cut = _lines_of(data, header, keys)
    lines = enumerate(data.split(b"\n"), 1)
    return b"\n".join(line for number, line in lines if number not in cut)


def _lines_of(data: bytes, header: Header, keys: list[str]) -> set[int]:
    """The numbers of the fields' lines. Each goes with the lines below it, up to the next field."""
    frontmatter = header.frontmatter
    fence = data.decode("utf-8", "replace").count("\n", 0, frontmatter.end) + 1
    starts = [place.line for place in frontmatter.places.values()]
    cut: set[int] = set()
    for key in keys:
        if place := frontmatter.places.get(key):
            end = min((line for line in starts if line > place.line), default=fence)
            cut.update(range(place.line, end))
    return cut


def _reported_refusals(header: Header) -> Iterator[str]:
    if tag := _XML_TAG.search(header.description):
        shown = brief(tag[0])
        yield f"claude.ai is reported to refuse a description with an XML tag, such as {shown}."
    for word in _RESERVED_WORDS:
        if word in header.name.lower():
            yield f'claude.ai is reported to refuse a name that holds "{word}".'
