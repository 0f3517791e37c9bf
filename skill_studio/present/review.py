"""A review's quotes, each under its kind and place."""

from collections.abc import Iterable

from skill_studio.diagnosis.review.quote import Topic
from skill_studio.diagnosis.review.report import LOOKED_FOR, Review
from skill_studio.present.lines import BLANK, Line, line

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


def review_record(found: Review) -> dict[str, object]:
    """The keys that a review adds to a skill's JSON."""
    return {
        "description": found.description,
        "review": quote_records(found),
        "scripts": found.scripts,
        "media": found.media,
    }


def quote_records(found: Review | None) -> list[dict[str, object]]:
    if found is None:
        return []
    records = []
    for quote in found.quotes:
        record: dict[str, object] = {
            "kind": quote.topic,
            "path": quote.path,
            "line": quote.line,
            "quote": quote.words,
        }
        if found.is_compared:
            record["new"] = quote.is_new
        records.append(record)
    return records
