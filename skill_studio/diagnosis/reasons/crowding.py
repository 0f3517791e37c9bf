"""What a crowded listing does to a skill."""

import heapq
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause
from skill_studio.core.skill import Kind, Skill, Tier
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog

_CROWDED = 0.8
_FILE_KINDS = {
    "python": "*.py",
    "typescript": "*.{ts,tsx}",
    "javascript": "*.{js,jsx}",
    "markdown": "*.md",
    "rust": "*.rs",
    "go": "*.go",
    "java": "*.java",
    "ruby": "*.rb",
    "swift": "*.swift",
    "kotlin": "*.kt",
    "terraform": "*.tf",
    "sql": "*.sql",
    "css": "*.css",
    "vue": "*.vue",
    "yaml": "*.{yml,yaml}",
    "proto": "*.proto",
}
_ONE_KIND = re.compile(
    rf"\*\.([a-z0-9]{{1,8}})\b(?!\.\w)"
    rf"|(?<![\w.])(?:\.([a-z0-9]{{1,8}})|({'|'.join(_FILE_KINDS)}))`?(?: files?\b| ?文件)"
)


class _Totals(NamedTuple):
    budget: int
    wanted: int
    left: int
    unit: str
    biggest: str


class Crowding:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._messages: dict[str, str] = {}
        """Each is kept once, though thousands of skills may have it."""

    @cached_property
    def _totals(self) -> dict[str, _Totals]:
        """By skill id, those of the announcement that it was in."""
        totals: dict[str, _Totals] = {}
        for listing in self.catalog.announcements:
            totals |= dict.fromkeys(
                (entry.skill_id for entry in listing.entries), self._totals_of(listing)
            )
        return totals

    def _totals_of(self, listing: Listing) -> _Totals:
        skills = self.catalog.by_id
        budget = listing.budget or 0
        whole = (entry for entry in listing.entries if entry.text and entry.skill_id in skills)
        costs: dict[str, int] = {}
        for entry in whole:
            skill = skills[entry.skill_id]
            holder = "the bundled skills" if skill.tier is Tier.BUNDLED else skill.name
            costs[holder] = costs.get(holder, 0) + entry.cost
        biggest = heapq.nlargest(3, costs.items(), key=lambda item: item[1])
        named = (
            ", ".join(f"{name} ({cost:,})" for name, cost in biggest)
            or f"the {len(listing.entries):,} names"
        )
        return _Totals(
            budget, listing.wanted, max(budget - listing.used, 0), listing.unit_word, named
        )

    def over_budget(self, skill: Skill, found: Finding) -> Finding:
        entry = self.catalog.entries.get(skill.id)
        totals = self._totals.get(skill.id)
        if entry is None or totals is None or not entry.is_cut:
            return found
        excess = totals.wanted - totals.budget
        lacking = entry.wanted - entry.cost
        message = (
            f"{entry.loss_clause}: the listing is {excess:,} {totals.unit} over its budget of "
            f"{totals.budget:,}, and this entry needs {lacking:,} more where {totals.left:,} are "
            f"left. The most room goes to {totals.biggest}."
        )
        if entry.text:
            found = found._replace(effect=f'The model sees only "…{entry.text[-50:]}" as its end.')
        return found._replace(message=self._messages.setdefault(message, message))

    def could_be_conditional(self, skill: Skill) -> Iterator[Finding]:
        if not self._could_wait(skill):
            return
        totals = self._totals.get(skill.id)
        if not totals or not totals.budget or totals.wanted < totals.budget * _CROWDED:
            return
        patterns = _patterns_mentioned(skill.description.lower())
        if len(patterns) != 1:
            return
        pattern = patterns.pop()
        message = (
            f"It is about {pattern} files, "
            "and is listed in every conversation although room is short."
        )
        advice = f'Add paths: "{pattern}", so that it is listed only once such a file is touched.'
        found = finding_of(Cause.COULD_BE_CONDITIONAL, message, skill.id, skill.path)
        line = skill.header.line_of("description")
        yield found._replace(advice=advice, line=line, width=len("description"))

    def _could_wait(self, skill: Skill) -> bool:
        if skill.tier not in (Tier.USER, Tier.PROJECT) or skill.kind is not Kind.SKILL:
            return False
        if skill.root.is_nested or "paths" in skill.header.frontmatter.values:
            return False
        return "paths" in self.catalog.rules.about.fields


def _patterns_mentioned(text: str) -> set[str]:
    if "file" not in text and "*." not in text and "文件" not in text:
        return set()
    patterns = set()
    for starred, dotted, language in _ONE_KIND.findall(text):
        patterns.add(_FILE_KINDS.get(language) or f"*.{starred or dotted}")
    return patterns
