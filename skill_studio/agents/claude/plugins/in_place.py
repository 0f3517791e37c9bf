"""Plugins that load without being installed: named at the start, or lying among the skills."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skill_studio.agents.claude.plugins.installed import switched_off
from skill_studio.agents.claude.plugins.layout import read_plugin
from skill_studio.agents.claude.plugins.places import INLINE, SKILLS_DIR, SYNCED, given_folders
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import SKILL_FILE, State
from skill_studio.sources.folders import list_folder
from skill_studio.sources.plugins import MANIFEST, Plugin, PluginSource
from skill_studio.sources.reader import Reader
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_DEEPEST_SYNCED = 3
_PARTS = (MANIFEST, "skills", "commands", SKILL_FILE)


def inline_plugins(world: World, settings: Settings, reader: Reader) -> Iterator[Plugin]:
    for given in given_folders(world, settings):
        reader.files.update((given, given / MANIFEST))
        if not os.path.isdir(given):
            continue
        is_plugin = any(os.path.exists(given / part) for part in _PARTS)
        members = [] if is_plugin else _plugins_in(given)
        if members:
            reader.trees.add(given)
        for folder in members or [given]:
            yield _read(PluginSource(folder, {}), INLINE, settings, reader)


def opened_plugin(source: PluginSource, settings: Settings, reader: Reader) -> Plugin:
    """A plugin that is shown as if installed. It takes the place of an installed copy."""
    return _read(source, INLINE, settings, reader)


def plugin_among_skills(folder: Path, settings: Settings, reader: Reader) -> Plugin:
    """The plugin in a skill's folder. The folder's own skill file stays a plain skill."""
    plugin = _read(PluginSource(folder, {}), SKILLS_DIR, settings, reader)
    return replace(plugin, skill_paths=tuple(path for path in plugin.skill_paths if path != folder))


def synced_plugins(plugins_folder: Path, reader: Reader) -> Iterator[Plugin]:
    """The plugins of the user's account. They load only while it is signed in and has them on."""
    folders = [plugins_folder / SYNCED]
    for _ in range(_DEEPEST_SYNCED):
        reader.files.update(folders)
        below = [Path(each.path) for folder in folders for each in list_folder(folder)]
        folders = []
        for folder in below:
            if not os.path.exists(folder / MANIFEST):
                folders.append(folder)
                continue
            plugin = read_plugin(f"{folder.name}@{SYNCED}", folder, reader, {})
            text = "It is synced from your account, and the files cannot tell whether it loads."
            plugin = replace(plugin, id=f"{plugin.name}@{SYNCED}")
            yield plugin.because(State.UNKNOWN, Reason(Cause.ACCOUNT_SYNCED, text))


def _plugins_in(folder: Path) -> list[Path]:
    children = (Path(entry.path) for entry in list_folder(folder))
    return [child for child in children if os.path.exists(child / MANIFEST)]


def _read(source: PluginSource, marketplace: str, settings: Settings, reader: Reader) -> Plugin:
    plugin = read_plugin(f"{source.listed_name}@{marketplace}", source.folder, reader, source.entry)
    plugin = replace(plugin, id=f"{plugin.name}@{marketplace}")
    if switch := settings.get("enabledPlugins", plugin.id):
        return switched_off(plugin, switch, settings) if switch.value is False else plugin
    if plugin.manifest.data.get("defaultEnabled") is False:
        text = (
            f"The plugin {plugin.id} has defaultEnabled: false, "
            "and enabledPlugins does not switch it on."
        )
        return plugin.because(State.OFF, Reason(Cause.PLUGIN_DISABLED, text, key=plugin.id))
    return plugin
