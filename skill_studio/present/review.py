"""A review's quotes, each under its kind and place."""

from collections.abc import Iterable

from skill_studio.core.text import one_line
from skill_studio.diagnosis.review.quote import Topic
from skill_studio.diagnosis.review.report import LOOKED_FOR, Review, ReviewedSkill
from skill_studio.present.lines import BLANK, Line, line
from skill_studio.sources.world import World

_LOOKED_FOR = line((LOOKED_FOR, "muted"))


def review_lines(found: Review) -> list[Line]:
    return [*_quoted(found), BLANK, _LOOKED_FOR]


def incoming_lines(
    skills: Iterable[ReviewedSkill], world: World, *, is_numbered: bool = False
) -> list[Line]:
    """Where each skill comes from, and its review, to stand above the change that brings it in."""
    lines = []
    last_origin = None
    for number, (origin, candidate, found) in enumerate(skills, 1):
        if origin != last_origin:
            lines += [line("From ", origin.describe(world), hang=2), BLANK]
            last_origin = origin
        prefix = f"{number}. " if is_numbered else ""
        lines.append(line(prefix, (candidate.name, "title"), (f"  {found.size}", "muted")))
        if candidate.refusal:
            lines.append(_remark("Refused", candidate.refusal, "bad"))
        if found.description and not found.is_compared:
            lines.append(_remark("About", one_line(found.description)))
        lines += [_remark("Note", note) for note in candidate.notes]
        lines += [*_quoted(found), BLANK]
    if not lines:
        return []
    return [*lines, _LOOKED_FOR, BLANK]


def _remark(label: str, text: str, style: str = "accent") -> Line:
    return line((f"{label}  ", style), text, hang=2)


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
    return lines + [_remark(label, text) for label, text in found.remarks]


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
