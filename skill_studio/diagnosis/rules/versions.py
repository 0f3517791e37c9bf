"""A plugin whose files changed while its version stayed: its users would get no update."""

from collections.abc import Iterator
from pathlib import Path

from skill_studio.agents.registry import conventions
from skill_studio.core.cause import Cause
from skill_studio.core.phrases import first_few
from skill_studio.core.skill import Tier
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.evals import EVALS_FOLDER
from skill_studio.sources.plugins import MANIFEST, Plugin
from skill_studio.sources.reader import read_bytes
from skill_studio.sources.repository import repository_root

_EFFECT = "Whoever has installed this version keeps the old files, and an update sees nothing new."
_ADVICE = f"Raise the version in {MANIFEST.name}, or remove it, so that each commit counts as one."


def unraised_versions(catalog: Catalog) -> Iterator[Finding]:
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
