"""From the reasons that a rule set recorded to findings, each with its line and its fix."""

import heapq
import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.diagnosis.causes import CAUSES, finding_of
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.reasons.fixes import finding_for
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.json_files import source_text

_SWITCH_VALUE = re.compile(
    r'\s*[:=]\s*(?:true|false|"(?:on|off|name-only|user-invocable-only|deny)")'
)


class Reasons:
    """Words the reasons of one catalog as findings."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._crowding = _Crowding(catalog)
        self._texts: dict[Path, str] = {}

    @cached_property
    def _loaded(self) -> dict[str, Skill]:
        return {
            each.real_path: each
            for each in self.catalog.skills
            if each.real_path and each.state.is_loaded and each.state is not State.DUPLICATE
        }

    def problems(self) -> Iterator[Finding]:
        """The faults that belong to no one skill."""
        for reason in self.catalog.survey.problems:
            found = self._placed(finding_of(reason.cause, reason.text, path=reason.path), reason)
            yield found._replace(line=found.line or reason.line)

    def of(self, skill: Skill) -> Iterator[Finding]:
        if skill.state is State.NOT_LOADED and (twin := self._loaded.get(skill.real_path)):
            text = f"It is not read here, but the same file loads as {twin.name}, through a link."
            yield finding_of(Cause.SAME_FILE, text, skill.id, skill.path)
            return
        for reason in skill.reasons:
            yield self._finding(skill, reason)
        reads_switch = "user-invocable" in self.catalog.rules.about.fields
        if skill.handles and reads_switch and not skill.header.user_invocable:
            yield _model_only(skill)

    def _finding(self, skill: Skill, reason: Reason) -> Finding:
        cause = cause_of(skill, reason)
        if cause is not reason.cause:
            found = finding_of(cause, reason.text, skill.id, reason.path or skill.path)
            if skill.path:
                return found._replace(advice=CAUSES[reason.cause].advice)
            return found
        found = finding_for(self.catalog, skill, reason)
        if cause is Cause.OVER_BUDGET:
            return _at_key(self._crowding.over_budget(skill, found), skill, "description")
        if reason.path:
            return self._placed(found, reason)
        return _at_key(found, skill, reason.key)

    def _placed(self, found: Finding, reason: Reason) -> Finding:
        """The finding, at its key in a settings file. Of values, it takes in only a switch's."""
        if not reason.key or reason.path is None:
            return found
        text = self._text(reason.path)
        name = json.dumps(reason.key, ensure_ascii=False)
        last = reason.key.rpartition(".")[2]
        section = 0
        if reason.cause is Cause.DENIED:
            section = max(text.find('"deny"'), 0)
        elif reason.cause is Cause.SETTINGS_INVALID and reason.line:
            # The same key may stand elsewhere, with a good value.
            lines = text.split("\n")
            section = sum(len(line) + 1 for line in lines[: reason.line - 1])
            text = "\n".join(lines[: reason.line])
        for written in (f"{name}:", name, f'"{last}"', reason.key):
            start = text.find(written, section)
            if start < 0:
                continue
            end = start + len(written.removesuffix(":"))
            if value := _SWITCH_VALUE.match(text, end):
                end = value.end()
            line = text.count("\n", 0, start) + 1
            column = start - text.rfind("\n", 0, start)
            return found._replace(line=line, column=column, width=end - start)
        return found

    def _text(self, path: Path) -> str:
        if path not in self._texts:
            self._texts[path] = source_text(path, self.catalog.reader)
        return self._texts[path]


def cause_of(skill: Skill, reason: Reason) -> Cause:
    """The cause to report. A bundled skill that gives way is no fault, nor a typed command."""
    if reason.cause is Cause.SHADOWED and skill.tier is Tier.BUNDLED:
        return Cause.REPLACES_BUNDLED
    if reason.cause is Cause.NO_DESCRIPTION and skill.kind is Kind.COMMAND:
        return Cause.NOT_OFFERED
    return reason.cause


def _model_only(skill: Skill) -> Finding:
    result = "only the model can call it"
    if skill.state is State.USER_ONLY:
        result = "nobody can invoke it"
    message = f"user-invocable is not true, so {result}."
    found = finding_of(Cause.MODEL_ONLY, message, skill.id, skill.path)
    return _at_key(found, skill, "user-invocable")


def _at_key(found: Finding, skill: Skill, key: str) -> Finding:
    frontmatter = skill.header.frontmatter
    if place := frontmatter.places.get(key):
        return found._replace(line=place.line, column=place.column + 1, width=len(key))
    if frontmatter.error and found.cause is Cause.AGENT_REJECTS:
        return found._replace(line=frontmatter.error.line, column=frontmatter.error.column + 1)
    return found


class _Totals(NamedTuple):
    budget: int
    wanted: int
    left: int
    unit: str
    biggest: str


class _Crowding:
    """Says by how much a skill is over the budget, and who has the room."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._messages: dict[str, str] = {}
        """The messages so far. Each is kept once, though thousands of skills may have it."""

    @cached_property
    def _totals(self) -> dict[str, _Totals]:
        """By skill id, the totals of the announcement that it was in."""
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
