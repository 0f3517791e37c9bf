"""Skills that compete with another copy, or lag behind one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from skill_studio.core.cause import Cause
from skill_studio.core.skill import SKILL_FILE, Kind, Skill, State, Tier
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.json_files import parse_object
from skill_studio.sources.plugins import MANIFEST, Plugin
from skill_studio.sources.reader import read_bytes

_SPARE_MARKS = re.compile(
    r"^[._]+|^(?:old|backup|copy[-_ ]of)[-_ ]"
    r"|[-_. ]+(?:old|bak|backup|copy|orig|副本|备份)(?:[-_. ]?[0-9][0-9_-]*)?$"
    r"| ?\([0-9]+\)$| [0-9]$|~$"
)
_OPENING_LENGTH = 40


class Copies:
    """Finds the spare, bundled and newer copies of the skills of one catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._bundled = {skill.name for skill in catalog.skills if skill.tier is Tier.BUNDLED}

    def of(self, skill: Skill) -> Iterator[Finding]:
        if skill.tier is Tier.BUNDLED:
            return
        if message := self._near_copies.get(skill.id):
            yield finding_of(Cause.NEAR_COPY, message, skill.id, skill.path)
        if skill.name in self._bundled and skill.handles:
            message = f"{self.catalog.rules.title} has a bundled skill named {skill.name} too."
            found = finding_of(Cause.REPLACES_BUNDLED, message, skill.id, skill.path)
            if all(reason.cause is not Cause.SHADOWED for reason in skill.reasons):
                found = found._replace(effect="This one takes its place.")
            yield found
        if skill.root.plugin_id and (plugin := self._cached_plugins.get(skill.root.plugin_id)):
            yield from self._stale(skill, plugin)

    @cached_property
    def _near_copies(self) -> dict[str, str]:
        """The message for each near copy, by skill id. They are grouped by key, never paired."""
        groups: dict[tuple[str, ...], list[Skill]] = defaultdict(list)
        for skill in self.catalog.skills:
            is_offered = skill.state.is_listed or skill.state is State.STANDBY
            if is_offered and skill.path and not skill.root.is_nested:
                for key in _keys(skill, skill.path):
                    groups[key].append(skill)
        messages: dict[str, str] = {}
        for (sign, *_), group in groups.items():
            if len(group) == 1:
                continue
            for skill in group:
                other = group[1] if skill is group[0] else group[0]
                if other.name != skill.name:
                    where = self.catalog.world.pretty(other.path or "")
                    messages.setdefault(
                        skill.id, f"{other.name} ({where}) is offered too, with {sign}."
                    )
        return messages

    @cached_property
    def _cached_plugins(self) -> dict[str, Plugin]:
        return {plugin.id: plugin for plugin in same_version_plugins(self.catalog)}

    def _stale(self, skill: Skill, plugin: Plugin) -> Iterator[Finding]:
        if skill.path is None or plugin.upstream is None:
            return
        try:
            theirs = plugin.upstream / skill.path.relative_to(plugin.folder)
        except ValueError:
            return
        cached = read_bytes(skill.path)
        current = read_bytes(theirs)
        if not isinstance(cached, bytes) or not isinstance(current, bytes) or cached == current:
            return
        if line := _first_difference(cached.splitlines(), current.splitlines()):
            where = self.catalog.world.pretty(theirs)
            message = f"The cached copy differs from {where}, at the same version."
            yield finding_of(Cause.PLUGIN_STALE, message, skill.id, skill.path)._replace(line=line)


def _first_difference(ours: list[bytes], theirs: list[bytes]) -> int | None:
    """The number of our first line that differs: the last, if only the lengths do."""
    if ours == theirs:
        return None
    for number, (our_line, their_line) in enumerate(zip(ours, theirs, strict=False), 1):
        if our_line != their_line:
            return number
    return max(len(ours), 1)


def same_version_plugins(catalog: Catalog) -> Iterator[Plugin]:
    """The plugins that load from the cache, and whose marketplace has not raised the version."""
    for plugin in catalog.survey.plugins:
        if plugin.upstream and not plugin.reason:
            data = read_bytes(plugin.upstream / MANIFEST)
            manifest = parse_object(data)[0] if isinstance(data, bytes) else {}
            if manifest.get("version") == plugin.manifest.data.get("version"):
                yield plugin


def _keys(skill: Skill, path: Path) -> Iterator[tuple[str, ...]]:
    """The keys that a skill would share with a copy. The first part says how that shows."""
    own = path.parts[-2] if path.name == SKILL_FILE else path.stem
    base = _SPARE_MARKS.sub("", own.lower())
    description = " ".join(skill.header.description.lower().split())
    if description:
        yield "the same description", description
        yield "nearly the same name and description", base, description[:_OPENING_LENGTH]
    if skill.kind is Kind.SKILL:
        yield "nearly the same name", skill.root.group, base
        if skill.header.name:
            yield "the same name field", skill.root.group, skill.header.name
