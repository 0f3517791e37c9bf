"""Printing a review: the same for every command that shows a stranger's files."""

from collections.abc import Mapping

from skill_studio.cli.call import Call
from skill_studio.cli.output import Part, Styled
from skill_studio.diagnosis.quotes.quote import Quote, Topic
from skill_studio.diagnosis.review import LOOKED_FOR, Review
from skill_studio.sources.origins.candidates import Candidate, Fetched

_INDENT = "   "


def print_reviews(call: Call, fetched: Fetched, reviews: Mapping[Candidate, Review]) -> None:
    call.out.line("From ", fetched.origin.describe(call.world))
    for number, (candidate, found) in enumerate(reviews.items(), 1):
        call.out.line()
        size = Styled(f"  {found.size}", "dim")
        call.out.line(f"{number}. ", Styled(candidate.name, "bold"), size)
        facts = [("Refused", candidate.refusal)]
        if not found.is_compared:
            facts.append(("About", found.description))
        facts += [("Note", note) for note in candidate.notes]
        _print_review(call, found, facts, _INDENT)
    call.out.line()
    call.out.line(Styled(LOOKED_FOR, "dim"))
    call.out.line()


def print_review_section(call: Call, found: Review) -> None:
    """For something that is installed."""
    call.out.line()
    call.out.heading("Review")
    _print_review(call, found, [], "  ")
    call.out.line("  ", Styled(LOOKED_FOR, "dim"))


def _print_review(call: Call, found: Review, facts: list[tuple[str, str]], indent: str) -> None:
    rows = _labelled(facts)
    for title, quotes in found.sections:
        if title:
            call.out.table(rows, indent=indent, cut=False)
            call.out.line(indent, Styled(title, "bold"))
            rows = []
        rows += map(_row, quotes)
    call.out.table(rows + _labelled(found.remarks), indent=indent, cut=False)


def _labelled(facts: list[tuple[str, str]]) -> list[tuple[Part, Part]]:
    return [(Styled(label, "dim"), text) for label, text in facts if text]


def _row(quote: Quote) -> tuple[Part, Part]:
    style = "dim" if quote.topic is Topic.TOOLS else "yellow"
    label = Styled(quote.topic.label, style)
    if quote.topic in (Topic.BINARY, Topic.LINK):
        # Their words begin with the path.
        return label, quote.words
    return label, f"{quote.place}: {quote.words}"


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
