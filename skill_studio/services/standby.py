"""A skill that waits for a file: what would wake it, and what it would then cost."""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from skill_studio.core.budget import Listing, ListingEntry
from skill_studio.core.patterns import Condition
from skill_studio.core.skill import Skill, State
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.waking import FILES_TRIED, as_if_woken, awaited_condition, waking_files
from skill_studio.sources.repository import project_files
from skill_studio.sources.world import World

# With many patterns, fewer files are tried.
_MOST_COMPARISONS = 200_000


class StandbyPage(NamedTuple):
    folder: str
    """The folder in which the agent has yet to find it; empty unless it is undiscovered."""
    condition: Condition | None
    files: tuple[str, ...]
    """The project's files that would wake it, shallowest first."""
    tried: int | None
    """How many files were tried; `None` if all of them were."""
    awake: Skill
    entry: ListingEntry | None
    """What is sent when it wakes."""
    listing: Listing


class _ProjectFiles:
    """The project's files, from one walk for each world. Every reload makes a new world."""

    def __init__(self) -> None:
        self._last: tuple[World, tuple[str, ...]] | None = None

    def of(self, world: World) -> tuple[str, ...]:
        last = self._last
        if last is None or last[0] != world:
            last = world, tuple(islice(project_files(world), FILES_TRIED + 1))
            self._last = last
        return last[1]


_PROJECT_FILES = _ProjectFiles()


def standby_page(catalog: Catalog, skill: Skill) -> StandbyPage | None:
    """`None` unless the skill can wake. It may walk the project, so call it on a thread."""
    if not skill.state.can_wake:
        return None
    folder = skill.root.scope if skill.state is State.UNDISCOVERED else ""
    condition = awaited_condition(catalog, skill)
    files = _PROJECT_FILES.of(catalog.world)
    most = FILES_TRIED
    if condition and condition.patterns:
        most = min(most, _MOST_COMPARISONS // len(condition.patterns))
    matching = _matching(files[:most], folder, condition)
    tried = most if len(files) > most else None
    after = as_if_woken(catalog, [skill])
    awake = after.by_id.get(skill.id, skill)
    entry = after.entries.get(skill.id)
    return StandbyPage(folder, condition, matching, tried, awake, entry, after.listing)


@lru_cache(maxsize=16)
def _matching(files: tuple[str, ...], folder: str, condition: Condition | None) -> tuple[str, ...]:
    return tuple(waking_files(files, folder, condition))
