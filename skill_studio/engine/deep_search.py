"""Looking for a name in the places that an ordinary load passes over."""

from dataclasses import replace

from skill_studio.core.skill import SKILL_FILE, Skill
from skill_studio.core.text import composed
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.workspace import load, walk_for


def with_deep_search(catalog: Catalog, name: str) -> Catalog:
    """The catalog with nested skills and near misses too.

    Folders that git ignores are slow to walk, so they are entered only if no copy is listed.
    """
    world = catalog.world
    is_listed = any(skill.state.is_listed for skill in copies_of(catalog, name))
    walk = walk_for(world, catalog.rules, into_ignored=not is_listed)
    return load(
        world, catalog.rules, replace(catalog.survey.inputs, walk=walk, inside_skills=True), catalog
    )


def copies_of(catalog: Catalog, name: str) -> list[Skill]:
    """Every copy and near miss, the one that gets furthest first.

    A skill in a category goes by its path too.
    """
    named = catalog.named(name)
    inside = composed(name).replace("\\", "/").replace(":", "/").strip("/")
    if named or not inside:
        return named
    below = [skill for skill in catalog.skills if _lies_at(skill, inside)]
    return sorted(below, key=lambda skill: skill.state.distance)


def _lies_at(skill: Skill, inside: str) -> bool:
    """Whether `inside` ends its folder's path, or is a category that keeps it from loading."""
    if not skill.state.is_loaded:
        path = composed(f"/{skill.name}/")
        if f"/{inside}/" in path or f":{inside}/" in path:
            return True
    folder = skill.folder
    if folder is None:
        return False
    return composed(folder.as_posix()).endswith(f"/{inside.removesuffix(f'/{SKILL_FILE}')}")
