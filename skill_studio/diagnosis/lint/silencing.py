"""Comments that ignore a code on one line."""

import re
from collections.abc import Iterable

from skill_studio.diagnosis.finding import Finding

Silenced = frozenset[tuple[int, str]]
"""Pairs of a line and a code."""

# Shared, since lint keeps one for every skill and each would take 200 bytes.
_NONE: Silenced = frozenset()
_MARK = "skill-studio: ignore"
_COMMENT = re.compile(rf"(?:<!--|#|//) *{_MARK} +([a-z0-9]+(?:(?:-|, *)[a-z0-9]+)*)")


def silenced_lines(text: str) -> Silenced:
    """What a text's comments ignore. Each covers its line, and the next if it stands alone."""
    if _MARK not in text:
        return _NONE
    silenced = set()
    for number, line in enumerate(text.split("\n"), 1):
        comment = _COMMENT.search(line)
        if comment is None:
            continue
        is_alone = not line[: comment.start()].strip()
        for code in re.split(", *", comment[1]):
            silenced.add((number, code))
            if is_alone:
                silenced.add((number + 1, code))
    return frozenset(silenced)


def unsilenced(findings: Iterable[Finding], silenced: Silenced) -> list[Finding]:
    """The findings that are not ignored, less any fix that would also change an ignored line."""
    heard = []
    withdrawn = set()
    for found in findings:
        if (found.line, found.code) in silenced:
            withdrawn.add(id(found.fix))
        else:
            heard.append(found)
    return [found._replace(fix=None) if id(found.fix) in withdrawn else found for found in heard]
