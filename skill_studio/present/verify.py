"""What the installed agent said, against what we predicted."""

from os.path import commonprefix
from typing import TYPE_CHECKING

from skill_studio.core.text import cut_to_cells, one_line, plural
from skill_studio.evidence.observation import ClientDifference, Mismatch, Observation
from skill_studio.present.lines import BLANK, Line, labelled, line

if TYPE_CHECKING:
    from skill_studio.services.verify import VerifyProposal, WrittenReport

_LABEL_CELLS = 13
_EXCERPT_CELLS = 64
_LEAD_IN = 16
_MOST_QUOTED = 3
"""Past this many differences with one reason, the rest are only named."""


def observation_style(observation: Observation) -> str:
    """The colour of an observation's summary, wherever that is shown."""
    if observation.differences:
        return "bad"
    return "ok" if observation.agrees else "warn"


def observation_lines(observation: Observation) -> list[Line]:
    """The summary, what was not checked, and the differences, gathered by their reason."""
    lines = [line((observation.summary, f"bold {observation_style(observation)}"))]
    lines += [line(f"Left out: {omission.text}.") for omission in observation.omissions]
    if not observation.is_complete:
        lines.append(line(f"To check the rest, start {observation.client} and look at its skills."))
    lines.append(line((observation.limits, "muted")))
    by_reason: dict[str, list[ClientDifference]] = {}
    for difference in observation.differences:
        by_reason.setdefault(difference.reason, []).append(difference)
    for reason, differences in by_reason.items():
        names = ", ".join(difference.name for difference in differences)
        lines += [BLANK, line((names, "bold")), line(f"  {reason}", hang=2)]
        for difference in differences[:_MOST_QUOTED]:
            for label, text in _excerpts(difference):
                lines.append(labelled(f"  {label}", text, _LABEL_CELLS))
    return lines


def observation_record(proposal: "VerifyProposal", observation: Observation) -> dict[str, object]:
    client = {
        "name": proposal.catalog.rules.name,
        "version": observation.version,
        "title": observation.client,
        "path": proposal.verifier.program,
    }
    return {
        "client": client,
        "agrees": observation.agrees,
        "listing": [entry.line for entry in observation.entries],
        "differences": [difference._asdict() for difference in observation.differences],
        "model": observation.model or None,
        "is_what_is_sent": observation.is_what_is_sent,
        "limits": observation.limits,
        "left_out": [omission.text for omission in observation.omissions],
    }


def report_sentence(file: str, report: "WrittenReport") -> str:
    size = plural(report.files, "file")
    if report.gave_up_after:
        size += f", the smallest found in {report.gave_up_after} trials"
    return f"Wrote {file}: a tree of {size}. Read it before you share it."


def _excerpts(difference: ClientDifference) -> list[tuple[str, str]]:
    """Each side's label, and its entry on one line from shortly before the two part."""
    if difference.kind in (Mismatch.ORDER, Mismatch.MISSING):
        return []
    sides = {"predicted": difference.predicted, "observed": difference.observed}
    lines = {label: one_line(entry) for label, entry in sides.items() if entry}
    shared = 0
    if len(lines) == len(sides):
        shared = len(commonprefix(list(lines.values())))  # noqa: RUF071 (text, not paths)
    start = shared - _LEAD_IN if shared > _EXCERPT_CELLS - _LEAD_IN else 0
    mark = "…" if start else ""
    return [
        (label, cut_to_cells(mark + line[start:], _EXCERPT_CELLS)) for label, line in lines.items()
    ]
