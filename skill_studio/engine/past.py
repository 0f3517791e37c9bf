"""The catalog as it was at a commit, beside today's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from skill_studio.core.header import Document
from skill_studio.core.skill import Root, Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import RuleSet
from skill_studio.engine.survey import Survey, SurveyInputs
from skill_studio.engine.workspace import survey_of
from skill_studio.sources.commit import WorkTreeChanges
from skill_studio.sources.layout import parents_of
from skill_studio.sources.past_tree import PastTree
from skill_studio.sources.processes.leftovers import scratch_folder
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.repository import Walk
from skill_studio.sources.world import StandIn, World


@dataclass(frozen=True, eq=False)
class Past:
    catalog: Catalog
    """Its skills have the paths that they had, whatever is there now."""
    difference: WorkTreeChanges
    world: World
    """Leads to the commit's files."""

    def document(self, skill: Skill) -> Document:
        path = self.world.to_read(skill.path) if skill.path else None
        return self.catalog.document(skill._replace(path=path))

    def touches(self, skill: Skill) -> bool:
        """Whether a file in the skill's folder differs, or a link on the way to it."""
        if skill.path is None:
            return False
        places = {str(skill.path), skill.real_path}
        if skill.folder:
            places = {place.rpartition(os.sep)[0] for place in places}
        return any(map(self.differs_at, places))

    def differs_at(self, place: str) -> bool:
        if place == str(self.difference.root):
            return bool(self._changed)
        path = _inside(self.difference.root, place)
        if path is None:
            return False
        if path in self._changed or path in self._above_changed:
            return True
        return not self._changed.isdisjoint(parents_of(path))

    @cached_property
    def _changed(self) -> set[str]:
        return self.difference.added.union(self.difference.former)

    @cached_property
    def _above_changed(self) -> set[str]:
        return {folder for path in self._changed for folder in parents_of(path)}


def nested_walk(world: World, rules: RuleSet, difference: WorkTreeChanges) -> Walk:
    """The nested skills folders among the paths that git lists, which spares a walk."""
    root = world.to_read(difference.root)
    holders = set()
    for skills_folder in rules.scanner.nested_folders:
        marker = "/" + skills_folder.partition("/")[0]
        paths = (*difference.present, *difference.former)
        for above in {path.partition(f"{marker}/")[0] for path in paths if marker in path}:
            folder = root / above.removesuffix(marker)
            holder = world.relative(folder)
            if holder and os.path.lexists(folder / skills_folder):
                holders.add(holder)
    return Walk(tuple(sorted(holders, key=lambda holder: (holder.count("/"), holder))))


@contextmanager
def past_of(now: Catalog, difference: WorkTreeChanges) -> Iterator[Past]:
    if not difference.former and not difference.added:
        yield Past(now, difference, now.world)
        return
    with scratch_folder() as scratch:
        stand_in = StandIn(difference.root, Path(real(scratch), difference.root.name or "root"))
        tree = PastTree(difference, stand_in.scratch, _ways(now, difference.root))
        world = _world_in(now.world, stand_in)
        walk = nested_walk(world, now.rules, difference)
        survey = _surveyed(now, world, replace(now.survey.inputs, walk=walk), tree)
        survey = _as_recorded(survey, now.world, stand_in)
        yield Past(Catalog.of(now.rules, survey, Reader()), difference, world)


def _surveyed(now: Catalog, world: World, inputs: SurveyInputs, tree: PastTree) -> Survey:
    """The survey of a past commit.

    Git is asked only for the files that the agent reads. One of them may lead to more.
    """
    assert world.stand_in
    root = str(world.stand_in.real)
    real_root = real(world.stand_in.real)
    scratch = str(world.stand_in.scratch)
    tree.fill({_moved(path, real_root, scratch) for path in now.reader.real_paths_read()})
    reader = now.reader.moved(lambda path: _moved_path(path, root, scratch))
    while True:
        reader = Reader(reader)
        survey = survey_of(world, now.rules, inputs, reader)
        if not tree.fill(reader.real_paths_read()):
            return survey


def _ways(now: Catalog, root: Path) -> Iterator[str]:
    """The paths to the working folder and to each linked skill, which git may well ignore."""
    places = [str(now.world.cwd / ".git")]
    places += [str(now.world.cwd / holder / ".git") for holder in now.survey.inputs.walk.holders]
    for skill in now.skills:
        if skill.path and str(skill.path) != skill.real_path:
            places.append(str(skill.path))
    for place in places:
        if path := _inside(root, place):
            yield path


def _world_in(world: World, stand_in: StandIn) -> World:
    world = replace(world, stand_in=stand_in)
    if isinstance(world.settings, Path):
        world = replace(world, settings=world.to_read(world.settings))
    return replace(
        world,
        home=world.to_read(world.home),
        cwd=world.to_read(world.cwd),
        added_dirs=tuple(map(world.to_read, world.added_dirs)),
        plugin_dirs=tuple(map(world.to_read, world.plugin_dirs)),
        skills_dirs=tuple(map(world.to_read, world.skills_dirs)),
    )


def _as_recorded(survey: Survey, world: World, stand_in: StandIn) -> Survey:
    """The survey with its paths as they really were.

    Some agents list a skill's path, whose length then counts against the budget.
    """
    recorded = survey.world.as_recorded
    scratch = str(stand_in.scratch)
    real_root = real(stand_in.real)

    @cache
    def moved_root(root: Root) -> Root:
        return root._replace(path=root.path and recorded(root.path))

    def moved(skill: Skill) -> Skill:
        skill_id = skill.id.replace(scratch, str(stand_in.real))
        real_path = _moved(skill.real_path, scratch, real_root)
        path = skill.path and _moved_path(skill.path, scratch, str(stand_in.real))
        root = moved_root(skill.root)
        return skill._replace(id=skill_id, root=root, path=path, real_path=real_path)

    files = tuple(file._replace(path=recorded(file.path)) for file in survey.settings.files)
    return replace(
        survey,
        world=world,
        skills=tuple(map(moved, survey.skills)),
        placed=survey.placed and tuple(map(moved, survey.placed)),
        roots=tuple(map(moved_root, survey.roots)),
        settings=replace(survey.settings, files=files),
    )


def _moved(path: str, old: str, new: str) -> str:
    """The path, moved from one folder to another. Paths would be slow for thousands."""
    return new + path[len(old) :] if path.startswith(old + os.sep) else path


def _moved_path(path: Path, old: str, new: str) -> Path:
    text = str(path)
    return Path(_moved(text, old, new)) if text.startswith(old) else path


def _inside(root: Path, place: str) -> str | None:
    start = f"{root}{os.sep}"
    if not place.startswith(start):
        return None
    return place.removeprefix(start).replace(os.sep, "/")
