"""Moving a skill together with its links, its install record and its switches."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.plan import Operation, Remove, Write
from skill_studio.changes.skills.links import relocation
from skill_studio.changes.switches.requests import carried_switches
from skill_studio.changes.targets import item_of
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.installs import read_record, record_path
from skill_studio.sources.junctions import is_link
from skill_studio.sources.reader import located
from skill_studio.sources.world import World


def moving(
    catalog: Catalog, moves: dict[Path, Path], skills: Iterable[tuple[Skill, Skill]]
) -> tuple[Operation, ...]:
    """The moves, and what goes along: links, install records and switches.

    `skills` has each one as it is, and as it will be.
    """
    switches = carried_switches(catalog, skills)
    return (
        *relocation(catalog, moves),
        *_moved_records(catalog.world, moves),
        *switches.operations,
    )


def as_moved(skill: Skill, path: Path) -> Skill:
    """The skill as a switch would know it, once its folder or file is at `path`."""
    item = item_of(skill)
    file = (skill.path or item).relative_to(item)
    new_file = path / file
    if is_link(item) or is_link(item / file):
        return skill._replace(path=new_file)
    return skill._replace(path=new_file, real_path=str(located(path) / file))


def _moved_records(world: World, moves: dict[Path, Path]) -> Iterator[Operation]:
    """The operations that move install records along, so that `update` still finds the skills."""
    for source, target in moves.items():
        old = record_path(world, source)
        new = record_path(world, target)
        if old == new or is_link(source):
            continue
        if record := read_record(world, source):
            yield Remove(old)
            # No lock file names it in its new place.
            moved = record._replace(folder=target, locked="")
            yield Write(new, current_bytes(new), moved.to_bytes())
