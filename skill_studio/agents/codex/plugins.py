"""Codex's plugins: named in config.toml, and loaded from its cache."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skill_studio.agents.codex.config import own_folder
from skill_studio.agents.shared.folder_scanner import Setup
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import State
from skill_studio.sources.folders import is_folder, list_folder
from skill_studio.sources.json_files import JsonFile, as_text, as_texts, read_json
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_MANIFEST_FOLDERS = (".codex-plugin", ".claude-plugin", ".cursor-plugin")


def cache_folder(world: World) -> Path:
    return own_folder(world) / "plugins/cache"


def read_plugins(setup: Setup) -> Iterator[Plugin]:
    cache = cache_folder(setup.world)
    cached = {
        f"{folder.name}@{marketplace.name}": _subfolders(folder, setup.reader)
        for marketplace in _subfolders(cache, setup.reader)
        for folder in _subfolders(marketplace, setup.reader)
    }
    for plugin_id in dict.fromkeys([*setup.settings.table("plugins"), *cached]):
        name, _, marketplace = plugin_id.rpartition("@")
        plugin = Plugin(id=plugin_id, name=name, folder=cache, marketplace=marketplace)
        if versions := cached.get(plugin_id):
            plugin = _loaded(plugin, max(versions, key=_version_order), setup.reader)
        else:
            text = f"The plugin {plugin_id} is in config.toml, but is not installed here."
            table = setup.settings.get("plugins", plugin_id)
            reason = Reason(Cause.PLUGIN_NOT_INSTALLED, text, table and table.path, plugin_id)
            plugin = plugin.because(State.NOT_LOADED, reason)
        if off := _why_off(plugin_id, setup.settings):
            plugin = plugin.because(State.OFF, off)
        yield plugin


class Prefixes:
    """Finds the prefix of a skill's name.

    Any skill with a manifest in or above its real folder takes the manifest's name first.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._by_folder: dict[str, str] = {}

    def at(self, folder: str) -> str:
        if folder not in self._by_folder:
            self._by_folder[folder] = self._nearest(folder)
        return self._by_folder[folder]

    def _nearest(self, folder: str) -> str:
        manifest = _manifest_in(folder, self._reader)
        if manifest and not manifest.error:
            return _name_in(manifest)
        parent = os.path.dirname(folder)
        return "" if parent == folder else self.at(parent)


def _loaded(plugin: Plugin, folder: Path, reader: Reader) -> Plugin:
    reader.files.update(folder / each / "plugin.json" for each in _MANIFEST_FOLDERS)
    plugin = replace(plugin, folder=folder, version=folder.name, skill_paths=(folder / "skills",))
    manifest = _manifest_in(str(folder), reader)
    if manifest is None:
        text = f"The plugin {plugin.id} has no .codex-plugin/plugin.json, so it is skipped."
        return plugin.because(State.NOT_LOADED, Reason(Cause.PLUGIN_MANIFEST, text, folder))
    if manifest.error:
        text = f"plugin.json {manifest.error}, so the whole plugin is skipped."
        reason = Reason(Cause.PLUGIN_MANIFEST, text, manifest.path, line=manifest.line)
        return plugin.because(State.NOT_LOADED, reason)
    paths = tuple(folder / text for text in as_texts(manifest.data.get("skills")) if _is_own(text))
    return replace(
        plugin, name=_name_in(manifest), manifest=manifest, skill_paths=paths or plugin.skill_paths
    )


def _is_own(path: str) -> bool:
    return path.startswith("./") and path != "./" and ".." not in Path(path).parts


def _why_off(plugin_id: str, settings: Settings) -> Reason | None:
    feature = settings.get("features", "plugins")
    if feature and feature.value is False:
        text = "features.plugins is false, which switches every plugin off."
        return Reason(Cause.PLUGIN_DISABLED, text, feature.path, "features.plugins")
    if settings.get("plugins", plugin_id) is None:
        text = f"The plugin {plugin_id} is in the cache, but config.toml has no table for it."
        return Reason(Cause.PLUGIN_DISABLED, text, key=plugin_id)
    enabled = settings.get("plugins", plugin_id, "enabled")
    if enabled and enabled.value is False:
        text = f"The plugin {plugin_id} has enabled = false in config.toml."
        return Reason(Cause.PLUGIN_DISABLED, text, enabled.path, plugin_id)
    return None


def _manifest_in(folder: str, reader: Reader) -> JsonFile | None:
    for name in _MANIFEST_FOLDERS:
        path = os.path.join(folder, name, "plugin.json")
        if os.path.isfile(path):
            return read_json(Path(path), reader)
    return None


def _name_in(manifest: JsonFile) -> str:
    return as_text(manifest.data.get("name")).strip() or manifest.path.parent.parent.name


def _subfolders(folder: Path, reader: Reader) -> list[Path]:
    reader.files.add(folder)
    return [Path(entry.path) for entry in list_folder(folder) if is_folder(entry)]


def _version_order(folder: Path) -> tuple[bool, list[int], bool, str]:
    """A version's sort key. `local` is the highest, and a release is above its pre-releases."""
    release, _, pre_release = folder.name.partition("-")
    numbers = [int(digits) for digits in re.findall("[0-9]+", release)]
    return folder.name == "local", numbers, not pre_release, folder.name
