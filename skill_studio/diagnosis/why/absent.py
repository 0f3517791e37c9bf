"""What to say of a name that the catalog does not have."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import SKILL_FILE, Skill, State, Tier
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.copies import same_version_plugins
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog, no_such_name


class Absence(NamedTuple):
    verdict: str
    finding: Finding


def why_absent(catalog: Catalog, name: str) -> Absence:
    world, (prefix, _, own) = catalog.world, name.removeprefix("/").rpartition(":")
    for plugin in same_version_plugins(catalog):
        file = plugin.upstream and plugin.upstream / "skills" / own / SKILL_FILE
        if file and own and prefix in ("", plugin.name) and os.path.isfile(file):
            message = f"The marketplace's {plugin.name} has {own}, but the cached copy of the same version lacks it."
            return Absence(message, finding_of(Cause.PLUGIN_STALE, message, path=file))
    for plugin in catalog.survey.plugins:
        files = (
            plugin.folder / place / own / SKILL_FILE
            for place in ("skills", ".claude-plugin/skills", ".")
        )
        if (
            own
            and prefix in ("", plugin.name)
            and (file := next(filter(os.path.isfile, files), None))
        ):
            message = f"{own} is in the plugin {plugin.name}, but none of the plugin's skills paths leads to it."
            advice = "Put it under skills/ in the plugin, and in the marketplace's list of skills if there is one."
            return Absence(
                message,
                finding_of(Cause.PLUGIN_MANIFEST, message, path=file)._replace(advice=advice),
            )
    near = catalog.nearest_names(name.removeprefix("/"))
    places = dict.fromkeys(place for tier in Tier for place in catalog.places(tier))
    message = no_such_name(name, near)
    limit = (
        ""
        if catalog.survey.extras.walk.is_complete
        else " The project is too large to search to its end."
    )
    found = finding_of(Cause.NOT_FOUND, f"{message} Searched: {', '.join(places)}.{limit}")
    stray = next((file for file in _likely_places(catalog, name) if os.path.isfile(file)), None)
    if stray and (home := catalog.rules.scanner.home_for(catalog.survey, Tier.PROJECT)):
        advice = f"{world.pretty(stray)} is in none of those places. Move or link its folder into {world.pretty(home)}."
        return Absence(message, found._replace(advice=advice, path=stray))
    return Absence(message, found)


def broken_places(catalog: Catalog, name: str) -> Iterator[Skill]:
    """The rows of whole skills folders, and of the named plugin, that could not be read. It may be in one."""
    prefix = name.removeprefix("/").rpartition(":")[0]
    for skill in catalog.skills:
        if skill.state is State.NOT_LOADED and skill.reason:
            is_plugins = skill.reason.cause is Cause.PLUGIN_MANIFEST and skill.root.group == prefix
            if is_plugins or (skill.path is not None and skill.path == skill.root.path):
                yield skill


def _likely_places(catalog: Catalog, name: str) -> Iterator[Path]:
    """Where a slip in a folder's name would have put it."""
    path = catalog.world.path(name)
    yield from (path / SKILL_FILE, *([path] if path.name == SKILL_FILE else []))
    for root in catalog.survey.roots:
        if root.path and root.path.name == "skills":
            own, above = root.path.parent, root.path.parent.parent
            folders = (
                own / "skill",
                own / "Skills",
                own,
                above / "skills",
                above / own.name.lstrip(".") / "skills",
            )
            yield from (folder / name / SKILL_FILE for folder in folders)
