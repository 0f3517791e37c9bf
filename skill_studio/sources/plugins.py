"""Claude Code's plugin records: what is installed, where it loads from, and what its manifest asks for."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import SKILL_FILE
from skill_studio.sources.json_files import JsonFile, as_dict, as_list, as_text, as_texts, read_json
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.settings import Setting, ignored_file

MANIFEST = Path(".claude-plugin/plugin.json")
MARKETPLACE = Path(".claude-plugin/marketplace.json")


@dataclass(frozen=True, slots=True)
class Plugin:
    id: str
    """`name@marketplace`, the key in `enabledPlugins`."""
    name: str
    folder: Path
    manifest: JsonFile
    skill_paths: tuple[Path, ...] = ()
    command_paths: tuple[Path, ...] = ()
    blocked: Reason | None = None
    faults: tuple[tuple[Path, Reason], ...] = ()
    """Paths in the manifest that lead to no folder of skills."""
    upstream: Path | None = None
    """The marketplace's copy, when the plugin loads from the cache."""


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
        plugin.blocked and plugin.blocked.cause is Cause.PLUGIN_OTHER_PROJECT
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
    return replace(plugin, blocked=reason)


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
        return replace(plugin, blocked=Reason(Cause.PLUGIN_OTHER_PROJECT, text, records, plugin_id))
    if not entry:
        fault = "does not list it" if marketplace else "is not in known_marketplaces.json"
        text = f"The plugin {plugin_id} is skipped, because its marketplace {fault}."
        return replace(
            plugin, blocked=Reason(Cause.PLUGIN_MANIFEST, text, known.path, marketplace_name)
        )
    return plugin


def _applies(row: dict[str, Any], project: list[Path]) -> bool:
    if row.get("scope") not in ("project", "local"):
        return True
    return real(Path(as_text(row.get("projectPath")) or os.sep)) in map(real, project)


def read_plugin(
    plugin_id: str, folder: Path, reader: Reader, entry: dict[str, Any] | None = None
) -> Plugin:
    """`entry` is the plugin's row in its marketplace."""
    manifest, entry = read_json(folder / MANIFEST, reader), entry or {}
    name = as_text(manifest.data.get("name")) or plugin_id.rpartition("@")[0] or plugin_id
    listed = as_texts(entry.get("skills")) + as_texts(manifest.data.get("skills"))
    usual = [] if as_texts(entry.get("skills")) else ["skills"]
    if not listed and not os.path.isdir(folder / "skills") and os.path.lexists(folder / SKILL_FILE):
        usual = ["."]
    faults = {text: reason for text in listed if (reason := _path_fault(folder, text, manifest))}
    commands = as_texts(entry.get("commands")) + as_texts(manifest.data.get("commands")) or [
        "commands"
    ]

    def paths(texts: list[str]) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(Path(os.path.normpath(folder / text)) for text in texts))

    return Plugin(
        plugin_id,
        name,
        folder,
        manifest,
        paths([*usual, *(text for text in listed if text not in faults)]),
        paths(commands),
        _manifest_fault(manifest, folder),
        tuple((paths([text])[0], reason) for text, reason in faults.items()),
    )


def _path_fault(folder: Path, text: str, manifest: JsonFile) -> Reason | None:
    path = Path(os.path.normpath(folder / text))
    if not path.is_relative_to(folder):
        fault = "leads out of the plugin"
    elif os.path.isdir(path):
        return None
    else:
        fault = "names a file, not a folder" if os.path.exists(path) else "does not exist"
    return Reason(
        Cause.PLUGIN_MANIFEST,
        f'The plugin\'s skills path "{text}" {fault}.',
        manifest.path,
        "skills",
    )


def _manifest_fault(manifest: JsonFile, folder: Path) -> Reason | None:
    if not os.path.isdir(folder):
        return Reason(
            Cause.PLUGIN_MANIFEST,
            "The plugin's folder is gone, so it has to be installed again.",
            folder,
        )
    paths = {key: as_texts(manifest.data.get(key)) for key in ("skills", "commands")}
    bare = [
        (key, text)
        for key, texts in paths.items()
        for text in texts
        if not text.startswith("./") and text != "."
    ]
    if manifest.error:
        key, fault = "", manifest.error
    elif manifest.exists and not as_text(manifest.data.get("name")):
        key, fault = "name", "has no name"
    elif not isinstance(manifest.data.get("skills", []), str | list):
        key, fault = "skills", "has a skills value that is neither a path nor a list"
    elif bare:
        key, fault = bare[0][0], f'has the path "{bare[0][1]}", which must start with "./"'
    else:
        return None
    return Reason(
        Cause.PLUGIN_MANIFEST,
        f"plugin.json {fault}, so the whole plugin is skipped.",
        manifest.path,
        key,
        manifest.line,
    )
