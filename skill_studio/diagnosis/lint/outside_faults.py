"""The faults that can come and go while a skill's own file stays the same."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from skill_studio.core.cause import Cause
from skill_studio.core.skill import SKILL_FILE, Skill, Tier
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.commands import CommandPath
from skill_studio.diagnosis.rules.examination import Examination
from skill_studio.diagnosis.rules.names import unknown_agent
from skill_studio.diagnosis.rules.ownership import judged_link
from skill_studio.diagnosis.rules.pages import broken_links
from skill_studio.diagnosis.rules.references import Reference
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import list_folder

_MOST_NEIGHBOURS = 100


class OutsideFaults:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    def of(self, skill: Skill, report: Examination) -> Iterator[Finding]:
        yield from unknown_agent(self.catalog, skill)
        yield from (script.finding for script in report.scripts if script.lacks_run_bit())
        yield from filter(None, (self._astray(skill, route) for route in report.routes))
        yield from filter(None, (call.refused(self.catalog, skill) for call in report.calls))
        folder = skill.folder
        if not report.references or folder is None:
            return
        others = self._other_folders(skill)
        for reference in report.references:
            if reference.is_missing(folder, others):
                yield self._missing(skill, folder, reference)

    def of_pages(self, skill: Skill, report: Examination) -> Iterator[Finding]:
        if report.references:
            others = self._other_folders(skill)
            yield from broken_links(self.catalog.reader, skill, report.references, others)

    @cached_property
    def _folders(self) -> dict[str, Path]:
        """Of the skills, by name."""
        folders = filter(None, (skill.folder for skill in self.catalog.skills))
        return {folder.name: folder for folder in folders}

    @cached_property
    def _script_holders(self) -> dict[str, Path]:
        """For each file in some skill's `scripts`, that skill's folder."""
        holders: dict[str, Path] = {}
        for folder in self._folders.values():
            for entry in list_folder(folder / "scripts"):
                holders.setdefault(f"scripts/{entry.name}", folder)
        return holders

    def _astray(self, skill: Skill, route: CommandPath) -> Finding | None:
        found = route.finding
        if route.misses_its_file():
            # The open format asks for relative paths, so only a plugin is advised against them.
            is_advice = found.severity is Severity.HINT
            return None if is_advice and skill.tier is not Tier.PLUGIN else found
        if not route.shared or os.path.exists(route.path):
            return None
        holder = self._script_holders.get(route.shared)
        if holder is None:
            return None
        return found._replace(
            cause=Cause.MISSING_FILE,
            message=f"It runs {route.shared}, which it lacks and the skill {holder.name} has.",
            effect=CAUSES[Cause.MISSING_FILE].effect,
            advice="Copy the script into this skill, or write the path to that one.",
        )

    def _other_folders(self, skill: Skill) -> tuple[Path, ...]:
        """Where else the model would look for a file."""
        folders = [self.catalog.world.cwd]
        if skill.root.plugin_dir:
            folders.append(skill.root.plugin_dir)
        return tuple(folders)

    def _missing(self, skill: Skill, folder: Path, reference: Reference) -> Finding:
        """The model may well find the file in a skill that is named, or of the same plugin."""
        holders = [self._folders[name] for name in reference.names if name in self._folders]
        if skill.root.plugin_dir:
            holders += map(Path, list_folder(folder.parent)[:_MOST_NEIGHBOURS])
        for holder in holders:
            if os.path.exists(holder / reference.target) and os.path.exists(holder / SKILL_FILE):
                advice = f"If it means the file of the skill {holder.name}, write the path to that."
                return reference.finding._replace(severity=Severity.HINT, advice=advice)
        if reference.is_link:
            return judged_link(reference.finding, skill, folder, reference.target)
        return reference.finding
