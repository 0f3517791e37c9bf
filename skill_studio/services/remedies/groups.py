"""The findings of one cause, and what can be told of them without a plan or a file's text."""

import os
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skill_studio.changes.targets import item_of, read_only_reason
from skill_studio.core.cause import Cause, FileFault, Refusal
from skill_studio.core.fix import Edit
from skill_studio.core.skill import SKILL_FILE, Kind, Skill, State, Tier
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.misses import offered_copy
from skill_studio.diagnosis.reasons.fixes import finding_for
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.world import MANAGED_DIR_VARIABLE


@dataclass(frozen=True)
class FindingGroup:
    """The findings of one row that have the same cause."""

    catalog: Catalog
    findings: Sequence[Finding]
    file: str = ""
    """The path that the user tried against the skill's `paths`."""

    @property
    def lead(self) -> Finding:
        return self.findings[0]

    @property
    def cause(self) -> Cause:
        return self.lead.cause

    @property
    def skill(self) -> Skill | None:
        return self.catalog.by_id.get(self.lead.skill_id)

    @property
    def rival(self) -> Skill | None:
        """The skill that the model called in its place, if that is still offered."""
        return offered_copy(self.catalog, self.lead.key)

    @cached_property
    def by_skill(self) -> list[tuple[Skill, list[Finding]]]:
        found = defaultdict(list)
        for finding in self.findings:
            found[finding.skill_id].append(finding)
        by_id = self.catalog.by_id
        return [(by_id[each], own) for each, own in found.items() if each in by_id]

    @property
    def skills(self) -> list[Skill]:
        return [skill for skill, _ in self.by_skill]

    @cached_property
    def is_own(self) -> bool:
        """Whether the first skill's files are the user's to edit."""
        return self.skill is not None and not read_only_reason(self.catalog, self.skill)

    @cached_property
    def plugin(self) -> Plugin | None:
        """The plugin that the first finding is about."""
        skill, found = self.skill, self.lead
        for plugin in self.catalog.survey.plugins:
            if plugin.id == (skill.root.plugin_id if skill else found.key):
                return plugin
            if not skill and found.path and found.path.is_relative_to(plugin.folder):
                return plugin
        return None

    @cached_property
    def command(self) -> str:
        """The shell command that mends it, if there is one."""
        found, rules, world = self.lead, self.catalog.rules, self.catalog.world
        if found.command:
            return found.command
        match self.cause:
            case Cause.PLUGIN_NOT_INSTALLED | Cause.PLUGIN_OTHER_PROJECT:
                if rules.market and self.plugin:
                    return rules.market.install_command(self.plugin)
            case Cause.UNTRUSTED_FOLDER if rules.client and not found.key:
                return f"cd {shlex.quote(str(world.cwd))} && {rules.client.program}"
            case Cause.NOT_FOUND if found.path and found.path.name == SKILL_FILE:
                return shlex.join(["skill-studio", "install", str(found.path.parent)])
        return ""

    @property
    def is_misencoded(self) -> bool:
        reason = self.skill.reason if self.skill else None
        if self.cause is Cause.AGENT_REJECTS and reason:
            return reason.facts == Refusal(FileFault.NOT_UTF8)
        return Cause.NOT_UTF8 in (self.cause, self.lead.key)

    @cached_property
    def first_fix(self) -> Finding | None:
        return next(filter(None, map(self.with_fix, self.findings)), None)

    def with_fix(self, found: Finding) -> Finding | None:
        """The finding, if it has a fix that may be made. Lint drops those that undo a choice."""
        skill = self.catalog.by_id.get(found.skill_id)
        if skill and not found.fix and CAUSES[found.cause].choice:
            for reason in skill.reasons:
                if reason.cause is found.cause:
                    found = finding_for(self.catalog, skill, reason)
        if found.fix is None:
            return None
        has_edits = any(isinstance(step, Edit) for step in found.fix.steps)
        if skill and has_edits and read_only_reason(self.catalog, skill):
            return None
        return found

    @property
    def is_in_its_skill(self) -> bool:
        """Whether the first finding points at one of its skill's files, and not at settings."""
        path, skill = self.lead.path, self.skill
        if path is None or skill is None or skill.path is None or skill.kind is Kind.SERVER:
            return False
        return path == skill.path or item_of(skill) in path.parents

    @cached_property
    def editable_file(self) -> Path | None:
        """The file that the first finding points at, if the editor can open it and save it."""
        path = self.lead.path
        if path is None or self.is_misencoded or self.cause is Cause.TOO_LARGE:
            return None
        if self.is_in_its_skill:
            is_users = self.is_own
        else:
            is_users = not any(path.is_relative_to(each) for each in self._others_folders())
        can_save = is_users and os.path.isfile(path) and os.access(path, os.R_OK | os.W_OK)
        return path if can_save else None

    def _others_folders(self) -> list[Path]:
        """Where an administrator's files lie, and those that the agent keeps for its plugins."""
        survey = self.catalog.survey
        folders = [plugin.folder for plugin in survey.plugins if plugin.upstream]
        folders += (root.path for root in survey.roots if root.tier is Tier.PLUGIN and root.path)
        managed = survey.world.managed_dir or survey.world.env_path(MANAGED_DIR_VARIABLE)
        return [*folders, managed] if managed else folders


def groups_of(catalog: Catalog, findings: Sequence[Finding], file: str) -> list[FindingGroup]:
    """A group for the first finding's cause, and one for each other problem."""
    by_cause = defaultdict(list)
    for found in findings:
        if found.is_problem or found.cause is findings[0].cause:
            by_cause[found.cause].append(found)
    return [FindingGroup(catalog, each, file) for each in by_cause.values()]


def other_copy(catalog: Catalog, skill: Skill, cause: Cause) -> Skill | None:
    """The skill that this one is a duplicate of, for that cause."""
    if cause is Cause.NEAR_COPY:
        # Only lint raises this cause, so its rules are loaded already.
        from skill_studio.diagnosis.rules.copies import look_alikes

        alike = look_alikes(catalog).get(skill.id)
        return alike.other if alike else None
    for reason in skill.reasons:
        if reason.cause is cause and reason.rival_id in catalog.by_id:
            return catalog.by_id[reason.rival_id]
    return next(iter(namesakes(catalog, skill)), None)


def namesakes(catalog: Catalog, skill: Skill) -> list[Skill]:
    """The other files that load under its name, the one that gets furthest first."""
    others = (
        each
        for each in catalog.by_name.get(skill.name, ())
        if each.name == skill.name and each.id != skill.id
        if each.state.is_loaded and each.state is not State.DUPLICATE
    )
    return sorted(others, key=lambda each: each.state.distance)
