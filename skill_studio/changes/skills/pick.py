"""Which of the skills that share a name a command means."""

from collections.abc import Callable

from skill_studio.changes.targets import home_of, immovable_reason, item_of
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.junctions import is_link


def pick(catalog: Catalog, name: str, *preferences: Callable[[Skill], bool]) -> Skill:
    """The one skill that a name or a path means.

    Each preference rules out copies, as long as one is left.
    """

    def is_spelt_so(skill: Skill) -> bool:
        return catalog.spelt(name) in (skill.name, skill.path and item_of(skill).name)

    found = catalog.named(name) or [catalog.find(name)]
    for prefers in (is_spelt_so, *preferences):
        found = list(filter(prefers, found)) or found
    if len({skill.path or skill.id for skill in found}) == 1:
        return found[0]
    lines = [f'"{name}" could mean {len(found)} skills. Give the path of the one you mean:']
    for skill in found:
        place = catalog.world.pretty(item_of(skill)) if skill.path else skill.name
        lines.append(f"  {place}  ({skill.tier}, {skill.state})")
    raise StudioError(*lines)


def pick_own(catalog: Catalog, name: str) -> Skill:
    return pick(catalog, name, lambda skill: immovable_reason(catalog, skill) is None)


def pick_to_rename(catalog: Catalog, name: str) -> Skill:
    """Of a skill and the links to it, the skill: its links follow."""
    own = [skill for skill in catalog.named(name) if immovable_reason(catalog, skill) is None]
    is_one_file = len({skill.real_path for skill in own}) == 1
    return pick(
        catalog,
        name,
        own.__contains__,
        lambda skill: is_one_file and not is_link(item_of(skill)),
    )


def pick_to_bring(catalog: Catalog, name: str, tier: Tier) -> Skill:
    """For a move, copy or link: a copy that is not there yet."""
    home = home_of(catalog, tier)
    return pick(
        catalog, name, lambda skill: skill.root.path != home, lambda skill: skill.path is not None
    )
