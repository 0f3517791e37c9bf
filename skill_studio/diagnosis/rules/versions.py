"""A plugin whose files changed while its version stayed: its users would get no update."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from skill_studio.agents.registry import conventions
from skill_studio.core.cause import Cause
from skill_studio.core.phrases import first_few
from skill_studio.core.skill import Skill, Tier
from skill_studio.diagnosis.causes import CauseInfo, Stage, finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.evals import EVALS_FOLDER
from skill_studio.sources.json_files import parse_object
from skill_studio.sources.plugins import MANIFEST, Plugin
from skill_studio.sources.reader import read_bytes
from skill_studio.sources.repository import repository_root

# It has no examples, since each would need an install or a commit.
PLUGIN_STALE = CauseInfo(
    Cause.PLUGIN_STALE,
    Severity.WARNING,
    Stage.FOUND,
    when="A plugin's files differ from its cached copy, or from the commit that set its version, "
    "at the same version.",
    effect="The agent runs the cached copy, and an update sees nothing new.",
    advice="Raise the version in plugin.json and update the plugin, or uninstall and install it.",
)

_EFFECT = "Whoever has installed this version keeps the old files, and an update sees nothing new."
_ADVICE = f"Raise the version in {MANIFEST.name}, or remove it, so that each commit counts as one."


class StaleCopies:
    """Finds the skills whose cached copy lags behind the marketplace's."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    @cached_property
    def _plugins(self) -> dict[str, Plugin]:
        return {plugin.id: plugin for plugin in same_version_plugins(self._catalog)}

    def of(self, skill: Skill) -> Iterator[Finding]:
        plugin = self._plugins.get(skill.root.plugin_id) if skill.root.plugin_id else None
        path = skill.path
        if not (plugin and plugin.upstream and path and path.is_relative_to(plugin.folder)):
            return
        theirs = plugin.upstream / path.relative_to(plugin.folder)
        cached = read_bytes(path)
        current = read_bytes(theirs)
        if not isinstance(cached, bytes) or not isinstance(current, bytes) or cached == current:
            return
        if line := _first_difference(cached.splitlines(), current.splitlines()):
            where = self._catalog.world.pretty(theirs)
            message = f"The cached copy differs from {where}, at the same version."
            yield finding_of(Cause.PLUGIN_STALE, message, skill.id, path)._replace(line=line)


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


def unraised_versions(catalog: Catalog) -> Iterator[Finding]:
    """A finding for each plugin of the user's own that changed since its version was set."""
    by_folder = {plugin.folder: plugin for plugin in catalog.survey.plugins}
    for plugin in by_folder.values():
        if _is_authored(catalog, plugin) and (finding := _unraised(catalog, plugin)):
            yield finding


def _is_authored(catalog: Catalog, plugin: Plugin) -> bool:
    """Whether it is in a checkout, and not in the agent's cache."""
    if not plugin.version or plugin.upstream or plugin.manifest.path != plugin.folder / MANIFEST:
        return False
    caches = [root.path for root in catalog.survey.roots if root.tier is Tier.PLUGIN]
    if any(cache in plugin.folder.parents for cache in caches):
        return False
    return repository_root(plugin.folder) not in (None, catalog.world.home)


def _unraised(catalog: Catalog, plugin: Plugin) -> Finding | None:
    from skill_studio.sources.plugin_history import Checkout

    checkout = Checkout(catalog.world, plugin.folder)
    commit = checkout.released_at(plugin.version)
    if not commit:
        return None
    own = [skill for skill in catalog.skills if skill.root.plugin_dir == plugin.folder]
    paths = [*plugin.skill_paths, *plugin.command_paths, *plugin.workflow_paths]
    if plugin.folder in paths:
        paths.remove(plugin.folder)
        paths += [skill.folder for skill in own if skill.folder]
    places = [path.relative_to(plugin.folder).as_posix() for path in paths]
    # A README or a CI file changes nothing that users run.
    changed = checkout.changed_since(commit, [*places, *conventions().plugin_parts])
    changed = [name for name in changed if EVALS_FOLDER not in name.split("/")]
    if not changed:
        return None

    text = (
        f"The plugin {plugin.name} has had the version {plugin.version} since commit "
        f"{commit[:7]}, but its files have changed: {first_few(changed, 3)}."
    )
    # The app shows a finding beside a skill.
    first = plugin.folder / changed[0]
    touched = [skill for skill in own if skill.folder in first.parents] or own
    skill_id = touched[0].id if touched else ""
    finding = finding_of(Cause.PLUGIN_STALE, text, skill_id, plugin.manifest.path)
    line = _version_line(plugin.manifest.path)
    return finding._replace(effect=_EFFECT, advice=_ADVICE, line=line)


def _version_line(manifest: Path) -> int | None:
    data = read_bytes(manifest)
    if not isinstance(data, bytes):
        return None
    return data.partition(b'"version"')[0].count(b"\n") + 1
