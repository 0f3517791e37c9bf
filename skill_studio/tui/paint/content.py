"""The text that the model gets, with every substitution marked."""

import re
from collections import defaultdict
from functools import lru_cache

from skill_studio.core.marked import Mark, MarkedText, Replacement
from skill_studio.sources.world import World
from skill_studio.tui.paint import highlight
from skill_studio.tui.paint.lines import Line, Stretch

_LIST_ITEM = re.compile(r" {0,12}(?:[-*+]|[0-9]{1,3}[.)]) ")


def content_lines(content: MarkedText) -> list[Line]:
    # An argument that is missing leaves nothing in the text, so a sign has to hold its place.
    holes = (
        span.start
        for span in content.spans
        if span.start == span.end and span.mark is Mark.UNFILLED
    )
    content = content.replaced(Replacement(at, at, "∅", Mark.UNFILLED) for at in holes)
    lines = highlight.split_lines(content.text)
    marks = _marks_by_line(content)
    return [
        _line(text, language, *marks.get(number, ()))
        for number, (text, language) in enumerate(
            zip(lines, highlight.languages(lines), strict=True)
        )
    ]


# A key changes few of a long skill's lines.
@lru_cache(maxsize=10_000)
def _line(text: str, language: str, *marks: Stretch) -> Line:
    item = _LIST_ITEM.match(text)
    return Line(
        text, lambda: [*highlight.stretches(text, language), *marks], item.end() if item else 0
    )


def _marks_by_line(content: MarkedText) -> dict[int, list[Stretch]]:
    text, marks = content.text, defaultdict(list)
    number = line_start = counted = 0
    for start, end, mark, _ in content.spans:
        if passed := text.count("\n", counted, start):
            number, line_start = number + passed, text.rfind("\n", counted, start) + 1
        counted, column = start, start - line_start
        for offset, part in enumerate(text[start:end].split("\n")):
            marks[number + offset].append((column, column + len(part), str(mark)))
            column = 0
    return marks


def without_scratch_home(content: MarkedText, world: World) -> MarkedText:
    """`World.without_scratch`, keeping the marks in place."""
    home, edits = str(world.home), []
    at = content.text.find(home) if world.is_demo else -1
    while at >= 0:
        edits.append(Replacement(at, at + len(home), "~"))
        at = content.text.find(home, at + len(home))
    return content.replaced(edits) if edits else content
