"""A review's quotes, each under its kind and place."""

from collections.abc import Iterable

from skill_studio.diagnosis.quotes.quote import Topic
from skill_studio.diagnosis.review import LOOKED_FOR, Review
from skill_studio.tui.paint.lines import BLANK, Line, line

_LOOKED_FOR = line((LOOKED_FOR, "muted"))


def review_lines(found: Review) -> list[Line]:
    return [*_quoted(found), BLANK, _LOOKED_FOR]


def reviews_lines(reviews: Iterable[tuple[str, Review]]) -> list[Line]:
    """Several skills' reviews by name, to stand above the change that brings them in."""
    lines = []
    for name, found in reviews:
        lines += [line((name, "title"), (f"  {found.size}", "muted")), *_quoted(found), BLANK]
    return [*lines, _LOOKED_FOR, BLANK] if lines else []


def _quoted(found: Review) -> list[Line]:
    lines = []
    for title, quotes in found.sections:
        if title:
            lines.append(line((title, "bold")))
        for quote in quotes:
            label = f"{quote.topic.label}  "
            place = (quote.place, "muted")
            if quote.topic is Topic.TOOLS:
                lines.append(line((label, "accent"), quote.words, "  ", place, hang=2))
            else:
                lines.append(line((label, "warn"), place, hang=2))
                lines.append(line("  ", quote.words, hang=2))
    for label, text in found.remarks:
        lines.append(line((f"{label}  ", "accent"), text, hang=2))
    return lines
