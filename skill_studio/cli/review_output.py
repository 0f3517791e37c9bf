"""Printing a review: the same for every command that shows a stranger's files."""

from collections.abc import Mapping

from skill_studio.cli.context import CommandContext
from skill_studio.diagnosis.review.quote import Quote, Topic
from skill_studio.diagnosis.review.report import LOOKED_FOR, Review
from skill_studio.present.lines import Run
from skill_studio.sources.origins.candidates import Candidate, Fetched

_INDENT = "   "


def print_reviews(
    context: CommandContext, fetched: Fetched, reviews: Mapping[Candidate, Review]
) -> None:
    context.out.line("From ", fetched.origin.describe(context.world))
    for number, (candidate, found) in enumerate(reviews.items(), 1):
        context.out.line()
        size = (f"  {found.size}", "muted")
        context.out.line(f"{number}. ", (candidate.name, "bold"), size)
        facts = [("Refused", candidate.refusal)]
        if not found.is_compared:
            facts.append(("About", found.description))
        facts += [("Note", note) for note in candidate.notes]
        _print_review(context, found, facts, _INDENT)
    context.out.line()
    context.out.line((LOOKED_FOR, "muted"))
    context.out.line()


def print_review_section(context: CommandContext, found: Review) -> None:
    """For something that is installed."""
    context.out.line()
    context.out.heading("Review")
    _print_review(context, found, [], "  ")
    context.out.line("  ", (LOOKED_FOR, "muted"))


def _print_review(
    context: CommandContext, found: Review, facts: list[tuple[str, str]], indent: str
) -> None:
    rows = _labelled(facts)
    for title, quotes in found.sections:
        if title:
            context.out.table(rows, indent=indent, cut=False)
            context.out.line(indent, (title, "bold"))
            rows = []
        rows += map(_row, quotes)
    context.out.table(rows + _labelled(found.remarks), indent=indent, cut=False)


def _labelled(facts: list[tuple[str, str]]) -> list[tuple[Run, Run]]:
    return [((label, "muted"), text) for label, text in facts if text]


def _row(quote: Quote) -> tuple[Run, Run]:
    style = "muted" if quote.topic is Topic.TOOLS else "warn"
    label = (quote.topic.label, style)
    if quote.topic in (Topic.BINARY, Topic.LINK):
        # Their words begin with the path.
        return label, quote.words
    return label, f"{quote.place}: {quote.words}"
