"""The faults that can come and go while a skill's own file stays the same."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from skill_studio.core.skill import SKILL_FILE, Skill
from skill_studio.diagnosis.checks.examination import Report
from skill_studio.diagnosis.checks.names import unknown_agent
from skill_studio.diagnosis.checks.pages import broken_links
from skill_studio.diagnosis.checks.references import Reference
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import list_folder

_MOST_NEIGHBOURS = 100


class Surroundings:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    def of(self, skill: Skill, report: Report) -> Iterator[Finding]:
        yield from unknown_agent(self.catalog, skill)
        yield from (script.finding for script in report.scripts if script.lacks_run_bit())
        folder = skill.folder
        if not report.references or folder is None:
            return
        others = self._other_folders(skill)
        for reference in report.references:
            if reference.is_missing(folder, others):
                yield self._missing(skill, folder, reference)

    def of_pages(self, skill: Skill, report: Report) -> Iterator[Finding]:
        if report.references:
            others = self._other_folders(skill)
            yield from broken_links(self.catalog.reader, skill, report.references, others)

    @cached_property
    def _folders(self) -> dict[str, Path]:
        """Of the skills, by name."""
        folders = filter(None, (skill.folder for skill in self.catalog.skills))
        return {folder.name: folder for folder in folders}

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
        return reference.finding
