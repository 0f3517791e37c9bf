"""The other projects that an agent knows, and how far a skill gets in each."""

import os
from collections.abc import Mapping, Set
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.skill import Skill, State
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import SurveyInputs
from skill_studio.engine.workspace import load
from skill_studio.sources.reader import real

MOST_COMPARED = 8
"""Each project takes a scan of its own, so only the latest are compared."""


class Reach(NamedTuple):
    project: Path
    state: State | None
    """`None` where the agent does not find the skill at all."""
    has_namesake: bool
    """Another skill of its name is listed there."""

    @property
    def word(self) -> str:
        if self.state:
            return self.state.replace("-", " ")
        return "another copy" if self.has_namesake else "not there"


class Project(NamedTuple):
    """As much of a catalog as it takes to say how far a skill gets."""

    folder: Path
    states: Mapping[str, State]
    listed_names: Set[str]

    def reach(self, skill: Skill) -> Reach:
        state = self.states.get(_identity(skill))
        return Reach(self.folder, state, skill.name in self.listed_names)


def other_projects(catalog: Catalog) -> list[Path]:
    """The folders of the agent's other projects that still exist, the latest first."""
    if catalog.rules.projects is None:
        return []
    folders = {}
    for folder in catalog.rules.projects(catalog.world):
        if folder.is_absolute() and os.path.isdir(folder):
            folders[real(folder)] = Path(real(folder))
    folders.pop(real(catalog.world.cwd), None)
    return list(folders.values())


def compared_projects(catalog: Catalog) -> list[Project]:
    """The latest other projects, each at the start of a conversation."""
    projects = []
    for folder in other_projects(catalog)[:MOST_COMPARED]:
        world = replace(catalog.world, cwd=folder, added_dirs=())
        there = load(world, catalog.rules, SurveyInputs(), catalog)
        states = {_identity(skill): skill.state for skill in there.skills}
        listed = {skill.name for skill in there.skills if skill.state.is_listed}
        projects.append(Project(folder, states, listed))
    return projects


def reaches(catalog: Catalog, skill: Skill, others: list[Project]) -> list[Reach]:
    """How far a skill gets in each project, this one first; empty if there is no other."""
    if not others:
        return []
    here = Reach(catalog.world.cwd, skill.state, has_namesake=False)
    return [here, *(project.reach(skill) for project in others)]


def project_name(home: Path, folder: Path) -> str:
    if folder == home:
        return "~"
    if home in folder.parents:
        return f"~/{folder.relative_to(home).as_posix()}"
    return str(folder)


def _identity(skill: Skill) -> str:
    """A skill's key across projects, which may keep two versions of a plugin in two folders."""
    if skill.root.plugin_id:
        return f"{skill.root.plugin_id}/{skill.kind}/{skill.name}"
    return skill.id
