"""The text that the model gets, with every substitution marked."""

import re
from collections import defaultdict
from functools import lru_cache

from skill_studio.core.marked import Mark, MarkedText, Replacement
from skill_studio.present.lines import Line, Stretch
from skill_studio.sources.world import World
from skill_studio.tui.paint import highlight

_LIST_ITEM = re.compile(r" {0,12}(?:[-*+]|[0-9]{1,3}[.)]) ")


def content_lines(content: MarkedText) -> list[Line]:
    # An argument that is missing leaves nothing in the text, so a sign has to hold its place.
    holes = []
    for span in content.spans:
        if span.start == span.end and span.mark is Mark.UNFILLED:
            holes.append(Replacement(span.start, span.end, "∅", Mark.UNFILLED))
    content = content.replaced(holes)
    texts = highlight.split_lines(content.text)
    languages = highlight.languages(texts)
    marks = _marks_by_line(content)
    return [
        sent_line(text, languages[number], *marks.get(number, ()))
        for number, text in enumerate(texts)
    ]


# A key changes few of a long skill's lines.
@lru_cache(maxsize=10_000)
def sent_line(text: str, language: str, *marks: Stretch) -> Line:
    item = _LIST_ITEM.match(text)
    hang = item.end() if item else 0
    return Line(text, lambda: [*highlight.stretches(text, language), *marks], hang)


def _marks_by_line(content: MarkedText) -> dict[int, list[Stretch]]:
    text = content.text
    marks: dict[int, list[Stretch]] = defaultdict(list)
    number = line_start = counted = 0
    for start, end, mark, _ in content.spans:
        if passed := text.count("\n", counted, start):
            number = number + passed
            line_start = text.rfind("\n", counted, start) + 1
        counted = start
        column = start - line_start
        for offset, part in enumerate(text[start:end].split("\n")):
            marks[number + offset].append((column, column + len(part), str(mark)))
            column = 0
    return marks


def without_scratch_home(content: MarkedText, world: World) -> MarkedText:
    """`World.without_scratch`, keeping the marks in place."""
    if not world.is_demo:
        return content
    home = str(world.home)
    edits = []
    at = content.text.find(home)
    while at >= 0:
        edits.append(Replacement(at, at + len(home), "~"))
        at = content.text.find(home, at + len(home))
    return content.replaced(edits) if edits else content
