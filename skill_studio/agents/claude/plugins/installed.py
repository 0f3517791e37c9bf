"""The plugins of marketplaces, by the records of what is installed."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from skill_studio.agents.claude.plugins.layout import Entry, read_plugin
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import State
from skill_studio.sources.json_files import as_dict, as_list, as_text, read_json
from skill_studio.sources.plugins import MARKETPLACE, Plugin
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.repository import project_folders
from skill_studio.sources.settings import Setting, Settings
from skill_studio.sources.world import World

_NOT_MARKETPLACES = ("builtin", "inline", "skills-dir", "synced")
_PROJECT_SCOPES = ("project", "local")

Row = dict[str, Any]


class _Marketplace(NamedTuple):
    folder: Path | None
    entries: dict[str, Entry]
    is_known: bool
    is_live: bool
    """Its plugins load from its own folder, whatever is installed."""


class Installed:
    def __init__(self, folder: Path, world: World, settings: Settings, reader: Reader) -> None:
        self.folder = folder
        self.world = world
        self.settings = settings
        self.reader = reader
        self.records = read_json(folder / "installed_plugins.json", reader)
        self.known = read_json(folder / "known_marketplaces.json", reader)
        self._marketplaces: dict[str, _Marketplace] = {}

    def plugins(self) -> Iterator[Plugin]:
        """In load order."""
        switches = self.settings.table("enabledPlugins")
        for plugin_id in dict.fromkeys([*switches, *as_dict(self.records.data.get("plugins"))]):
            name, _, marketplace = plugin_id.rpartition("@")
            if not name or marketplace in _NOT_MARKETPLACES:
                continue
            if plugin := self._plugin(plugin_id, switches.get(plugin_id)):
                yield plugin

    def entry(self, plugin_id: str) -> Entry:
        name, _, marketplace = plugin_id.rpartition("@")
        return self._marketplace(marketplace).entries.get(name, {})

    def offers(self) -> Iterator[tuple[str, Entry, Path | None]]:
        """Each plugin's id and entry, and its folder if the marketplace itself holds it."""
        declared = self.settings.table("extraKnownMarketplaces")
        for name in dict.fromkeys([*self.known.data, *declared]):
            marketplace = self._marketplace(name)
            for plugin_name, entry in marketplace.entries.items():
                if plugin_name:
                    yield f"{plugin_name}@{name}", entry, _source(marketplace, entry)

    def _plugin(self, plugin_id: str, switch: Setting | None) -> Plugin | None:
        marketplace = self._marketplace(plugin_id.rpartition("@")[2])
        entry = self.entry(plugin_id)
        source = _source(marketplace, entry)
        rows = self._rows(plugin_id)
        own_row = next(filter(self._applies, rows), None)
        if marketplace.is_live and source:
            plugin = read_plugin(plugin_id, source, self.reader, entry)
            return switched(replace(plugin, scope=as_text((own_row or {}).get("scope"))), switch)
        if not rows:
            return self._never_installed(plugin_id, source, switch)

        row = own_row or rows[0]
        plugin = read_plugin(plugin_id, Path(row["installPath"]), self.reader, entry)
        plugin = replace(
            plugin,
            upstream=source,
            scope=as_text(row.get("scope")),
            version=plugin.version or as_text(row.get("version")),
        )
        if own_row is None:
            return plugin.because(State.OFF, self._other_project(plugin_id, row, switch))
        if not entry:
            plugin = plugin.because(State.NOT_LOADED, self._unlisted(plugin, marketplace))
        return switched(plugin, switch)

    def _never_installed(
        self, plugin_id: str, source: Path | None, switch: Setting | None
    ) -> Plugin | None:
        """The marketplace's copy, if there is one, shows what installing would give."""
        if not (switch and switch.value):
            return None
        name, _, marketplace = plugin_id.rpartition("@")
        folder = source or self.folder / "cache" / marketplace / name
        plugin = read_plugin(plugin_id, folder, self.reader, self.entry(plugin_id))
        text = f"The plugin {plugin_id} is enabled, but was never installed."
        if not self._marketplace(marketplace).is_known and self._declared(marketplace):
            text += " A start in a trusted folder installs it, for the start after that."
        reason = Reason(Cause.PLUGIN_NOT_INSTALLED, text, switch.path, plugin_id)
        return plugin.because(State.NOT_LOADED, reason)

    def _other_project(self, plugin_id: str, row: Row, switch: Setting | None) -> Reason:
        project = self.world.pretty(as_text(row.get("projectPath")))
        text = f"The plugin {plugin_id} is installed only for {project}."
        shared_settings = self.world.cwd / ".claude/settings.json"
        if switch and switch.value and switch.path != shared_settings:
            text += " The next start installs it here, for the start after that."
        return Reason(Cause.PLUGIN_OTHER_PROJECT, text, self.records.path, plugin_id)

    def _unlisted(self, plugin: Plugin, marketplace: _Marketplace) -> Reason:
        fault = "is not in known_marketplaces.json"
        if marketplace.is_known:
            fault = "does not list it"
        text = f"The plugin {plugin.id} is skipped, because its marketplace {fault}."
        return Reason(Cause.PLUGIN_MANIFEST, text, self.known.path, plugin.marketplace)

    def _rows(self, plugin_id: str) -> list[Row]:
        record = as_dict(self.records.data.get("plugins")).get(plugin_id)
        if self.records.data.get("version") == 1 and as_text(as_dict(record).get("version")):
            # In the first format, the agent passes over installPath and looks in its cache.
            row = as_dict(record)
            name, _, marketplace = plugin_id.rpartition("@")
            cached = self.folder / "cache" / marketplace / name / row["version"]
            return [row | {"installPath": str(cached)}]
        rows = map(as_dict, as_list(record) or [record])
        return [row for row in rows if as_text(row.get("installPath"))]

    def _applies(self, row: Row) -> bool:
        if row.get("scope") not in _PROJECT_SCOPES:
            return True
        project = map(self.world.as_recorded, project_folders(self.world) or [self.world.cwd])
        return real(Path(as_text(row.get("projectPath")) or os.sep)) in map(real, project)

    def _declared(self, marketplace: str) -> dict[str, Any]:
        return as_dict(self.settings.value("extraKnownMarketplaces", marketplace, "source"))

    def _marketplace(self, name: str) -> _Marketplace:
        if name not in self._marketplaces:
            self._marketplaces[name] = self._read_marketplace(name)
        return self._marketplaces[name]

    def _read_marketplace(self, name: str) -> _Marketplace:
        record = as_dict(self.known.data.get(name))
        folder = self.world.to_read(Path(as_text(record.get("installLocation"))))
        if not record and (declared := as_text(self._declared(name).get("path"))):
            folder = self.world.path(declared)
        if not folder.is_absolute():
            return _Marketplace(None, {}, is_known=bool(record), is_live=False)
        entries: dict[str, Entry] = {}
        for entry in as_list(read_json(folder / MARKETPLACE, self.reader).data.get("plugins")):
            entries.setdefault(as_text(as_dict(entry).get("name")), as_dict(entry))
        is_live = as_dict(record.get("source")).get("source") == "directory"
        return _Marketplace(folder, entries, bool(record), is_live)


def switched(plugin: Plugin, switch: Setting | None) -> Plugin:
    if switch is None:
        text = f"The plugin {plugin.id} is installed, but enabledPlugins does not switch it on."
        return plugin.because(State.OFF, Reason(Cause.PLUGIN_DISABLED, text, key=plugin.id))
    if switch.value:
        return plugin
    text = f"The plugin {plugin.id} is switched off in enabledPlugins."
    return plugin.because(State.OFF, Reason(Cause.PLUGIN_DISABLED, text, switch.path, plugin.id))


def _source(marketplace: _Marketplace, entry: Entry) -> Path | None:
    source = as_text(entry.get("source"))
    if marketplace.folder is None or not source:
        return None
    return Path(os.path.normpath(marketplace.folder / source))
