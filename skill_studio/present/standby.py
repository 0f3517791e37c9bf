"""A waiting skill in a few lines: what wakes it, and what is sent then."""

from skill_studio.core.phrases import first_few
from skill_studio.core.text import plural
from skill_studio.present.costs import cost_text
from skill_studio.present.lines import Line, Run, heading, labelled, line
from skill_studio.services.standby import StandbyPage

_LABEL_WIDTH = 10
_FILES_NAMED = 3


def standby_lines(page: StandbyPage) -> list[Line]:
    title = "Undiscovered" if page.folder else "On standby"
    lines = [heading(title, "until a file is touched")]
    if page.folder:
        lines.append(labelled("Under", (f"{page.folder}/", "accent"), _LABEL_WIDTH))
    if page.condition:
        lines.append(labelled("Matching", (page.condition.summary, "accent"), _LABEL_WIDTH))
    lines.append(labelled("Such as" if page.files else "", _files(page), _LABEL_WIDTH))
    return lines + _once_awake(page)


def _files(page: StandbyPage) -> Run:
    if page.tried is None:
        if page.files:
            return first_few(page.files, _FILES_NAMED)
        return "No file in this project, apart from any that git ignores", "warn"
    tried = f"the first {plural(page.tried, 'file')}"
    if page.files:
        return f"{first_few(page.files, _FILES_NAMED)}, among {tried}"
    return f"None of {tried} in this project", "warn"


def _once_awake(page: StandbyPage) -> list[Line]:
    entry = page.entry
    if entry is None:
        reason = page.awake.reason.text if page.awake.reason else "Nothing is sent."
        return [heading("Once awake", "not listed"), line((reason, "warn"))]
    cost = cost_text(page.listing, entry.cost, entry.wanted)
    return [heading("Once awake", cost), *(line(text, hang=2) for text in entry.line.split("\n"))]
