"""Finishing and suggesting the steps of a conversation."""

import os
from collections.abc import Iterator
from itertools import islice

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.steps import PATH_VERBS, Restart
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.waking import FILES_TRIED, awaited_condition, waking_files
from skill_studio.sources.folders import is_folder, list_folder
from skill_studio.sources.repository import project_files
from skill_studio.sources.world import World

_FILES_TRIED = 300
_CONDITIONS_TRIED = 5


def complete_step(catalog: Catalog, typed: str) -> str | None:
    verb, space, rest = typed.partition(" ")
    if space and verb in PATH_VERBS:
        path = complete_path(catalog.world, rest)
        return f"{verb} {path}" if path else None
    fitting = (step for step in _steps(catalog) if step.startswith(typed) and step.isprintable())
    return next(fitting, None)


def _steps(catalog: Catalog) -> Iterator[str]:
    """Every step that can be completed, the likeliest first."""
    yield from (f"{verb} " for verb in (*PATH_VERBS, "call"))
    if catalog.survey.cast:
        yield from (f"agent {name}" for name in catalog.survey.cast.names)
    names = sorted(skill.name for skill in catalog.skills if skill.handles or skill.state.can_wake)
    yield from (f"call {name}" for name in names)
    yield from sorted([Restart.CLEAR.value, *(f"/{name}" for name in names)])
    yield Restart.RESUME.value


def complete_path(world: World, typed: str) -> str | None:
    """The typed path with its last part completed. Hidden names are offered only after a dot."""
    folder, slash, start = typed.rpartition("/")
    for entry in list_folder(world.path(folder + slash)):
        is_hidden = entry.name.startswith(".") and not start
        if entry.name.startswith(start) and entry.name.isprintable() and not is_hidden:
            ending = "/" if is_folder(entry) else ""
            return f"{folder}{slash}{entry.name}{ending}"
    return None


def suggested_steps(catalog: Catalog) -> list[str]:
    """A few steps that would do something in this project."""
    files = list(islice(_shallow_files(catalog.world), _FILES_TRIED))
    waking = (_waking_file(catalog, files), _entering_file(catalog, files))
    touched = list(filter(None, waking)) or files[:1] or ["README.md"]
    steps = [f"read {file}" for file in touched]
    names = [each.name for each in catalog.skills if each.handles and each.tier is not Tier.BUNDLED]
    if names:
        favourite = max(names, key=lambda name: catalog.survey.usage.get(name, 0))
        steps.append(f"call {favourite}")
    agents = catalog.survey.cast.agents if catalog.survey.cast else ()
    if own := [agent for agent in agents if agent.path]:
        steps.append(f"agent {max(own, key=lambda agent: len(agent.skills)).name}")
    return steps


def step_for(catalog: Catalog, skill: Skill) -> str:
    """The step that wakes a waiting skill, or calls a listed one."""
    if not skill.state.can_wake:
        return f"call {skill.name}"
    folder = skill.root.scope if skill.state is State.UNDISCOVERED else ""
    files = islice(project_files(catalog.world), FILES_TRIED)
    if path := next(waking_files(files, folder, awaited_condition(catalog, skill)), None):
        return f"read {path}"
    if folder:
        return f"read {folder}/README.md"
    raise StudioError("No file that we saw in the project wakes it. Type a step: read PATH")


def later_steps(catalog: Catalog) -> list[str]:
    """The steps that are worth trying once a file has woken something."""
    has_woken = catalog.progress.woken or catalog.progress.discovered
    return [how.value for how in Restart] if has_woken else []


def _waking_file(catalog: Catalog, files: list[str]) -> str | None:
    waiting = (skill for skill in catalog.skills if skill.state is State.STANDBY)
    for skill in islice(waiting, _CONDITIONS_TRIED):
        condition = skill.header.condition
        if condition and (file := next(filter(condition.match, files), None)):
            return file
    return None


def _entering_file(catalog: Catalog, files: list[str]) -> str | None:
    for skill in catalog.skills:
        if skill.state is State.UNDISCOVERED:
            folder = f"{skill.root.scope}/"
            return next((file for file in files if file.startswith(folder)), f"{folder}README.md")
    return None


def _shallow_files(world: World) -> Iterator[str]:
    folders = [""]
    for folder in islice(folders, _FILES_TRIED):
        for entry in list_folder(os.path.join(world.cwd, folder)):
            if entry.name.startswith(".") or entry.name == "node_modules":
                continue
            if is_folder(entry):
                folders.append(f"{folder}{entry.name}/")
            else:
                yield folder + entry.name
