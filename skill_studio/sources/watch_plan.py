"""Where to look so that no change is missed, however many links lie on the way."""

import os
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from skill_studio.sources.folders import NEVER_ENTERED, is_folder, is_linked, list_folder
from skill_studio.sources.junctions import read_link
from skill_studio.sources.reader import real

# Linux gives up on a path after this many.
_MOST_LINKS = 40


class Places(NamedTuple):
    """What was read, spelt as it was asked for. None of it has to exist."""

    trees: frozenset[Path] = frozenset()
    files: frozenset[Path] = frozenset()


class WatchPlan(NamedTuple):
    trees: frozenset[str]
    """Real folders, watched with everything below them."""
    links: frozenset[str]
    """Every link on the way to a place, or inside a tree."""
    ends: frozenset[str]
    """Where each way ends: at its goal, or at the first name that is missing."""
    listed: frozenset[str]
    """The real folders among the files. An entry that comes or goes changes such a folder."""

    @property
    def parents(self) -> set[str]:
        """The folders to watch: a file's watch dies with it, and a missing path can have none."""
        return {os.path.dirname(path) for path in self.links | self.ends} | self.listed


def plan_for(places: Places) -> WatchPlan:
    trees = {real(tree) for tree in places.trees if os.path.isdir(tree)}
    inner_links = [Path(entry.path) for entry in _entries(trees, NEVER_ENTERED) if is_linked(entry)]
    links: set[str] = set()
    ends: set[str] = set()
    # Most ways share most of their steps.
    look = cache(_look)
    for goal in (*places.trees, *places.files, *inner_links):
        *passed, end = _way_to(goal, look)
        links.update(passed)
        ends.add(end)
    trees.update(real(link) for link in inner_links if os.path.isdir(link))
    listed = {real(path) for path in places.files if os.path.isdir(path)}
    return WatchPlan(frozenset(trees), frozenset(links), frozenset(ends), frozenset(listed))


class _Step(NamedTuple):
    path: str
    target: str = ""
    """What it holds, if it is a link."""
    is_folder: bool = False


def _look(folder: str, name: str) -> _Step:
    path = os.path.normpath(os.path.join(folder, name))
    try:
        return _Step(path, target=read_link(path))
    except (OSError, ValueError):
        return _Step(path, is_folder=os.path.isdir(path))


def _way_to(goal: Path, look: Callable[[str, str], _Step]) -> list[str]:
    """Each link that the system passes on its way to `goal`, and then where it stops."""
    links: list[str] = []
    here = ""
    ahead = list(reversed(goal.absolute().parts))
    while ahead and len(links) < _MOST_LINKS:
        step = look(here, ahead.pop())
        if step.target:
            links.append(step.path)
            ahead += reversed(Path(step.target).parts)
            continue
        here = step.path
        if not step.is_folder:
            break
    return [*links, here]


def _entries(trees: Iterable[str], skipped: Set[str]) -> Iterator[os.DirEntry[str]]:
    """All that lies below these real folders, through links, and each folder once."""
    seen = set(trees)
    pending = list(seen)
    while pending:
        for entry in list_folder(pending.pop()):
            if entry.name in skipped:
                continue
            yield entry
            if not is_folder(entry):
                continue
            folder = real(Path(entry.path)) if is_linked(entry) else entry.path
            if folder not in seen:
                seen.add(folder)
                pending.append(folder)


def stamps(places: Places) -> dict[str, tuple[int, ...]]:
    """A value for each path that differs once it has changed, or leads somewhere else."""
    trees = {real(tree) for tree in places.trees}
    paths = [str(path) for path in places.trees | places.files]
    paths += (entry.path for entry in _entries(trees, {".git"}))
    return {path: _stamp(path) for path in paths}


def _stamp(path: str) -> tuple[int, ...]:
    # A link that leads nowhere has only its own status.
    for status_of in (os.stat, os.lstat):
        with suppress(OSError, ValueError):
            status = status_of(path)
            return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return ()


def identities(folders: Iterable[str]) -> dict[str, tuple[int, ...]]:
    """Each folder's inode, since a watch stays with its folder when another takes its name."""
    return {folder: _stamp(folder)[:1] for folder in folders}
