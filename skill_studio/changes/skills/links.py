"""Moving things so that the links in them, to them and among them still lead where they did."""

import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

from skill_studio.changes import disk
from skill_studio.changes.plan import Link, Move, Operation, Remove
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import list_folder
from skill_studio.sources.junctions import is_link, read_link
from skill_studio.sources.reader import located, real


def known_links(catalog: Catalog) -> list[Path]:
    """Links that stand for a skill or its file, in every folder that was searched: other agents' too."""
    entries = (entry for tree in sorted(catalog.reader.trees) for entry in list_folder(tree))
    paths = [Path(entry.path) for entry in entries if is_link(entry)]
    paths += [skill.path for skill in catalog.skills if skill.path and is_link(skill.path)]
    return list({located(path): path for path in reversed(paths)}.values())


def links_inside(top: Path) -> Iterator[Path]:
    """`top` too, if it is a link."""
    try:
        yield from (path for _, path, mode in disk.entries(top) if stat.S_ISLNK(mode))
    except OSError:
        # A folder that cannot be read can still be moved.
        return


def next_stop(link: Path, text: str | None = None) -> Path:
    """Where a link points, without following any link that it finds there."""
    aim = Path(real(link.parent), read_link(link) if text is None else text)
    return Path(real(aim)) if aim.name == ".." else located(aim)


def link_text(catalog: Catalog, folder: Path, target: Path) -> str:
    """Relative within the project, so that it works in every clone. `folder` and `target` are real paths."""
    project = real(catalog.world.cwd)
    is_within = folder.is_relative_to(project) and target.is_relative_to(project)
    return os.path.relpath(target, folder) if is_within else str(target)


def relocation(catalog: Catalog, moves: Mapping[Path, Path]) -> list[Operation]:
    """The operations for these moves. A link to the source that stands in its way is replaced."""
    if not moves:
        return []
    places = {located(source): target for source, target in moves.items()}

    def moved(place: Path) -> tuple[Path, Path] | None:
        """The path afterwards, as it is named and as it really is."""
        top = next((each for each in (place, *place.parents) if each in places), None)
        if top is None:
            return None
        return places[top] / place.relative_to(top), located(places[top]) / place.relative_to(top)

    in_the_way = [target for source, target in moves.items() if leads_to(target, source)]
    inside = (link for source in moves for link in links_inside(source))
    links = {located(link): link for link in (*known_links(catalog), *inside)}
    replaced = set(map(located, in_the_way))
    broken, mended = [], []
    for place, link in links.items():
        text, aim = read_link(link), next_stop(link)
        own_move, aim_move = moved(place), moved(aim)
        if place in replaced or not (own_move or (aim_move and os.access(link.parent, os.W_OK))):
            continue
        path, new_place = own_move or (link, place)
        new_aim = aim_move[1] if aim_move else aim
        if Path(os.path.normpath(new_place.parent / text)) != new_aim and (
            aim_move or not os.path.isabs(text)
        ):
            is_sibling = not os.path.isabs(text) and (
                new_place.parent == new_aim.parent or (own_move and aim_move)
            )
            new_text = os.path.relpath(new_aim, new_place.parent) if is_sibling else None
            broken.append(link)
            mended.append(Link(path, new_text or link_text(catalog, new_place.parent, new_aim)))
    remade = set(broken)
    kept = (Move(source, target) for source, target in moves.items() if source not in remade)
    return [*map(Remove, (*in_the_way, *broken)), *kept, *mended]


def leads_to(link: Path, source: Path) -> bool:
    return is_link(link) and next_stop(link) == located(source)
