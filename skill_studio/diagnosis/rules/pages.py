"""Broken links in the supporting pages that a skill sends the model to."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import SKILL_FILE, Skill
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.lint.silencing import silenced_lines
from skill_studio.diagnosis.rules.markdown import Markdown
from skill_studio.diagnosis.rules.ownership import judged_link
from skill_studio.diagnosis.rules.references import Reference, is_generated, links
from skill_studio.diagnosis.rules.subject import MOST_OF_A_KIND
from skill_studio.sources.reader import Reader, Unreadable

_MOST_PAGES = 200
_BROKEN_IN_A_COPY = 4
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
# These pages are there to be copied, or were: their links start from somewhere else.
_FOR_COPYING = ("template", "example", "sample", "asset", "readme", "模板", "示例")


class _Link(NamedTuple):
    target: str
    line: int
    column: int
    width: int


def broken_links(
    reader: Reader, skill: Skill, references: Sequence[Reference], others: Sequence[Path]
) -> Iterator[Finding]:
    """`others` are the other folders that the model would try."""
    folder = skill.folder
    if folder is None:
        return
    named = dict.fromkeys(_page(folder, folder, each.target) for each in references)
    pages = [page for page in named if page]
    for page in pages:
        found = reader.parsed(page, _links_of)
        if isinstance(found, Unreadable):
            continue
        broken = []
        for link in found:
            starts = (page.parent, folder, *others)
            if not any(os.path.exists(f"{start}/{link.target}") for start in starts):
                broken.append(_finding(skill, page, link))
                continue
            further = _page(folder, page.parent, link.target)
            if further and further not in pages and len(pages) < _MOST_PAGES:
                pages.append(further)
        if len(broken) >= _BROKEN_IN_A_COPY and 2 * len(broken) > len(found):
            message = f"{page.name} seems copied from elsewhere: {len(broken)} links lead nowhere."
            yield broken[0]._replace(severity=Severity.HINT, message=message)
        else:
            yield from broken


def _page(folder: Path, start: Path, target: str) -> Path | None:
    """The skill's own page of instructions that a link leads to."""
    if not target.endswith(".md") or target.endswith(SKILL_FILE):
        return None
    path = os.path.normpath(f"{start}/{target}")
    inside = path.removeprefix(f"{folder}{os.sep}")
    if inside == path or any(word in inside.lower() for word in _FOR_COPYING):
        return None
    return Path(path) if os.path.isfile(path) else None


def _links_of(data: bytes) -> tuple[_Link, ...]:
    if b"](" not in data:
        return ()
    text = data.decode("utf-8-sig", "replace")
    silenced = silenced_lines(text)
    first: dict[str, _Link] = {}
    for target, (start, end) in links(Markdown(text, 0), 0, first):
        if target.lower().endswith(_PICTURES):
            continue
        line = text.count("\n", 0, start) + 1
        if (line, Cause.MISSING_FILE) not in silenced and not is_generated(text, target):
            first[target] = _Link(target, line, start - text.rfind("\n", 0, start), end - start)
        if len(first) == MOST_OF_A_KIND:
            break
    return tuple(first.values())


def _finding(skill: Skill, page: Path, link: _Link) -> Finding:
    message = f"{page.name} links to {link.target}, which is not there."
    found = finding_of(Cause.MISSING_FILE, message, skill.id, page)
    found = found._replace(line=link.line, column=link.column, width=link.width)
    return judged_link(found, skill, page.parent, link.target)
