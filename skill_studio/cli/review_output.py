"""Printing a review: the same for every command that brings in a stranger's files."""

from collections.abc import Mapping
from dataclasses import asdict

from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled
from skill_studio.diagnosis.review import Review
from skill_studio.sources.origins.candidates import Candidate, Fetched


def print_reviews(call: Call, fetched: Fetched, reviews: Mapping[Candidate, Review]) -> None:
    call.out.line("From ", fetched.origin.describe(call.world))
    for number, (candidate, found) in enumerate(reviews.items(), 1):
        call.out.line()
        size = Styled(f"  {found.size}", "dim")
        call.out.line(f"{number}. ", Styled(candidate.name, "bold"), size)
        if candidate.refusal:
            facts = [("Refused", candidate.refusal)]
        else:
            facts = [("About", found.description), *found.facts]
        facts += [("Note", note) for note in candidate.notes]
        rows = [(Styled(label, "dim"), text) for label, text in facts if text]
        call.out.table(rows, indent="   ", cut=False)
    call.out.line()


def review_record(found: Review) -> dict[str, object]:
    """The keys that a review adds to a skill's JSON."""
    powers = asdict(found)
    del powers["size"]
    return powers
