"""What touching files does: nested skills are found, and those with `paths` wake."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill, State
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import ActivationState, Survey
from skill_studio.engine.turns import Touched
from skill_studio.sources.repository import git_ignored


def touch(
    catalog: Catalog, step: str, files: Sequence[str], entering: Sequence[str]
) -> tuple[Catalog, Touched]:
    """`files` are held against `paths`. Skills are looked for on the way to those of `entering`."""
    holders = list(dict.fromkeys(_new_holders(catalog, _inside(catalog, entering))))
    ignored = git_ignored(catalog.world, holders)
    discovered = tuple(holder for holder in holders if holder not in ignored)
    survey = _with_nested(catalog, discovered)
    progress = ActivationState(
        catalog.progress.discovered.union(discovered), catalog.progress.woken
    )
    skills: Sequence[Skill] = catalog.skills
    if discovered:
        skills = catalog.rules.lister.settle(survey, progress)
    woken = tuple(_woken(skills, _inside(catalog, files)))
    noticed = tuple((skill, pattern) for skill, pattern in woken if skill.state is not State.OFF)
    turn = Touched(step, Listing(), discovered, tuple(sorted(ignored)), noticed)
    if not discovered and not woken:
        return catalog, turn
    awake = progress.woken.union(skill.id for skill, _ in woken)
    after = catalog.advanced(survey, replace(progress, woken=awake))
    return after, turn._replace(listing=after.announcements[-1])


def _inside(catalog: Catalog, files: Iterable[str]) -> list[str]:
    """Files outside the working folder do nothing."""
    world = catalog.world
    paths = (world.relative(world.path(file)) for file in files)
    return list(filter(None, paths))


def _woken(skills: Iterable[Skill], paths: list[str]) -> Iterator[tuple[Skill, str]]:
    for skill in skills:
        # One that is switched off wakes all the same, and only then is a call to it refused.
        is_off_asleep = skill.state is State.OFF and skill.has_cause(Cause.STANDBY)
        is_asleep = skill.state is State.STANDBY or is_off_asleep
        condition = skill.header.condition if is_asleep else None
        if condition and (pattern := next(filter(None, map(condition.match, paths)), None)):
            yield skill, pattern


def _new_holders(catalog: Catalog, paths: list[str]) -> Iterator[str]:
    scanner = catalog.rules.scanner
    if scanner.nested_folder is None:
        return
    nested = (scanner.nested_folder, *scanner.more_nested_folders)
    for path in paths:
        parts = path.split("/")
        for length in range(1, len(parts)):
            folder = "/".join(parts[:length])
            is_new = folder not in catalog.progress.discovered
            if is_new and any(os.path.isdir(catalog.world.cwd / folder / each) for each in nested):
                yield folder


def _with_nested(catalog: Catalog, holders: tuple[str, ...]) -> Survey:
    survey = catalog.survey
    if not holders:
        return survey
    skills = [skill for skill in survey.skills if not _is_held_by(skill, holders)]
    for holder in holders:
        skills += catalog.rules.scanner.read_nested(survey, holder, catalog.reader)
    return replace(survey, skills=tuple(skills))


def _is_held_by(skill: Skill, holders: tuple[str, ...]) -> bool:
    return skill.root.is_nested and skill.root.scope in holders
