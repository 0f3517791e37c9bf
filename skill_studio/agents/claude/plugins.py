"""Claude Code's plugin records: what is installed, where it loads from, and what its manifest asks for."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import State
from skill_studio.sources.json_files import JsonFile, as_dict, as_list, as_text, read_json
from skill_studio.sources.plugins import MARKETPLACE, Plugin, read_plugin
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.settings import Setting, ignored_file


def read_plugins(
    plugins_dir: Path, enabled: dict[str, Setting], project: list[Path], reader: Reader
) -> tuple[list[Plugin], list[Reason]]:
    """The plugins in load order, and the record files that are broken."""
    installed = read_json(plugins_dir / "installed_plugins.json", reader)
    known = read_json(plugins_dir / "known_marketplaces.json", reader)
    records = as_dict(installed.data.get("plugins"))
    plugins = []
    for plugin_id in dict.fromkeys([*enabled, *records]):
        record = records.get(plugin_id)
        rows = [
            row for row in as_list(record) or [record] if as_text(as_dict(row).get("installPath"))
        ]
        if plugin := _installed(plugin_id, rows, known, project, installed.path, reader):
            plugins.append(switched(plugin, enabled.get(plugin_id)))
    return plugins, [ignored_file(file) for file in (installed, known) if file.error]


def switched(plugin: Plugin, switch: Setting | None) -> Plugin:
    if (switch and switch.value) or (
        plugin.reason and plugin.reason.cause is Cause.PLUGIN_OTHER_PROJECT
    ):
        return plugin
    how = (
        "switched off in enabledPlugins"
        if switch
        else "installed, but enabledPlugins does not switch it on"
    )
    reason = Reason(
        Cause.PLUGIN_DISABLED,
        f"The plugin {plugin.id} is {how}.",
        switch.path if switch else None,
        plugin.id,
    )
    return plugin.because(State.OFF, reason)


def _installed(
    plugin_id: str,
    rows: list[dict[str, Any]],
    known: JsonFile,
    project: list[Path],
    records: Path,
    reader: Reader,
) -> Plugin | None:
    name, _, marketplace_name = plugin_id.rpartition("@")
    marketplace = as_dict(known.data.get(marketplace_name))
    location = Path(as_text(marketplace.get("installLocation")))
    catalog = read_json(location / MARKETPLACE, reader).data if location.is_absolute() else {}
    entry: dict[str, Any] = next(
        (each for each in as_list(catalog.get("plugins")) if as_dict(each).get("name") == name), {}
    )
    source = (
        Path(os.path.normpath(location / entry["source"])) if as_text(entry.get("source")) else None
    )
    applying = next((row for row in rows if _applies(row, project)), None)
    is_live = source is not None and as_dict(marketplace.get("source")).get("source") == "directory"
    folder = source if is_live else Path((applying or rows[0])["installPath"]) if rows else None
    if folder is None:
        return None
    plugin = replace(
        read_plugin(plugin_id, folder, reader, entry), upstream=None if is_live else source
    )
    if rows and not applying:
        text = (
            f"The plugin {plugin_id} is installed only for {as_text(rows[0].get('projectPath'))}."
        )
        return plugin.because(
            State.OFF, Reason(Cause.PLUGIN_OTHER_PROJECT, text, records, plugin_id)
        )
    if not entry:
        fault = "does not list it" if marketplace else "is not in known_marketplaces.json"
        text = f"The plugin {plugin_id} is skipped, because its marketplace {fault}."
        return plugin.because(
            State.NOT_LOADED, Reason(Cause.PLUGIN_MANIFEST, text, known.path, marketplace_name)
        )
    return plugin


def _applies(row: dict[str, Any], project: list[Path]) -> bool:
    if row.get("scope") not in ("project", "local"):
        return True
    return real(Path(as_text(row.get("projectPath")) or os.sep)) in map(real, project)
