"""From the reasons that a rule set recorded to findings, each with its line and its fix."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from skill_studio.core import limits
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.diagnosis.causes import CAUSES, finding_of
from skill_studio.diagnosis.crowding import Crowding
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.fixes import remedy, usual_advice
from skill_studio.engine.catalog import Catalog

_SWITCH_VALUE = re.compile(
    r'\s*[:=]\s*(?:true|false|"(?:on|off|name-only|user-invocable-only|deny)")'
)


class Reasons:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.crowding = catalog, Crowding(catalog)
        self._texts: dict[Path, str] = {}

    @cached_property
    def _loaded(self) -> dict[str, Skill]:
        unread = (State.NOT_LOADED, State.DUPLICATE)
        return {
            each.real_path: each
            for each in self.catalog.skills
            if each.real_path and each.state not in unread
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
            found = finding_of(
                cause_of(skill, reason), reason.text, skill.id, reason.path or skill.path
            )
            if reason.cause is Cause.OVER_BUDGET:
                yield _at_key(self.crowding.over_budget(skill, found), skill, "description")
            elif found.cause is not reason.cause:
                yield found._replace(advice=CAUSES[reason.cause].advice) if skill.path else found
            else:
                found = remedy(
                    self.catalog, skill, reason, found._replace(advice=usual_advice(skill, reason))
                )
                yield (
                    self._placed(found, reason)
                    if reason.path
                    else _at_key(found, skill, reason.key)
                )
        if (
            skill.handles
            and "user-invocable" in self.catalog.rules.about.fields
            and not skill.header.user_invocable
        ):
            who = (
                "nobody can invoke it"
                if skill.state is State.USER_ONLY
                else "only the model can call it"
            )
            found = finding_of(
                Cause.MODEL_ONLY, f"user-invocable is not true, so {who}.", skill.id, skill.path
            )
            yield _at_key(found, skill, "user-invocable")

    def _placed(self, found: Finding, reason: Reason) -> Finding:
        """At the key in a settings file. The width takes in a switch's value, and never one that could be secret."""
        if not reason.key or reason.path is None:
            return found
        if reason.path not in self._texts:
            data = self.catalog.reader.read(reason.path, limits.JSON_BYTES)
            self._texts[reason.path] = (
                data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else ""
            )
        text, name = self._texts[reason.path], json.dumps(reason.key, ensure_ascii=False)
        last = reason.key.rpartition(".")[2]
        section = max(text.find('"deny"'), 0) if reason.cause is Cause.DENIED else 0
        for written in (f"{name}:", name, f'"{last}"', reason.key):
            if (start := text.find(written, section)) >= 0:
                end = start + len(written.removesuffix(":"))
                value = _SWITCH_VALUE.match(text, end)
                line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
                return found._replace(
                    line=line, column=column, width=(value.end() if value else end) - start
                )
        return found


def cause_of(skill: Skill, reason: Reason) -> Cause:
    """Two things are no fault: a bundled skill that gives way, and a command that is only for typing."""
    if reason.cause is Cause.SHADOWED and skill.tier is Tier.BUNDLED:
        return Cause.REPLACES_BUNDLED
    return (
        Cause.NOT_OFFERED
        if reason.cause is Cause.NO_DESCRIPTION and skill.kind is Kind.COMMAND
        else reason.cause
    )


def _at_key(found: Finding, skill: Skill, key: str) -> Finding:
    if place := skill.header.frontmatter.places.get(key):
        return found._replace(line=place.line, column=place.column + 1, width=len(key))
    error = skill.header.frontmatter.error if found.cause is Cause.AGENT_REJECTS else None
    return found._replace(line=error.line, column=error.column + 1) if error else found
