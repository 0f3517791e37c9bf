"""A plugin, or an extension, of any agent. Each agent reads its own records."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import SKILL_FILE, State
from skill_studio.sources.json_files import JsonFile, as_text, as_texts, read_json
from skill_studio.sources.reader import Reader

# Claude Code's layout, which other agents read too.
MANIFEST = Path(".claude-plugin/plugin.json")
MARKETPLACE = Path(".claude-plugin/marketplace.json")
_NO_MANIFEST = JsonFile(MANIFEST, {}, exists=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Plugin:
    id: str
    """Its key in the agent's settings, such as `name@marketplace`."""
    name: str
    folder: Path
    marketplace: str = ""
    version: str = ""
    scope: str = ""
    """Whom it is installed for, in the agent's own word."""
    state: State = State.ACTIVE
    """`active`, `off`, `shadowed` or `not-loaded`."""
    reason: Reason | None = None
    """Why it is not active."""
    manifest: JsonFile = _NO_MANIFEST
    skill_paths: tuple[Path, ...] = ()
    command_paths: tuple[Path, ...] = ()
    workflow_paths: tuple[Path, ...] = ()
    faults: tuple[tuple[Path, Reason], ...] = ()
    """Paths in the manifest that lead to no folder of skills."""
    upstream: Path | None = None
    """The marketplace's copy, when the plugin loads from a cache."""

    @property
    def blocked(self) -> Reason | None:
        return self.reason

    def because(self, state: State, reason: Reason) -> "Plugin":
        return replace(self, state=state, reason=reason)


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

    plugin = Plugin(
        id=plugin_id,
        name=name,
        folder=folder,
        marketplace=plugin_id.rpartition("@")[2],
        version=as_text(manifest.data.get("version")),
        manifest=manifest,
        skill_paths=paths([*usual, *(text for text in listed if text not in faults)]),
        command_paths=paths(commands),
        faults=tuple((paths([text])[0], reason) for text, reason in faults.items()),
    )
    fault = _manifest_fault(manifest, folder)
    return plugin.because(State.NOT_LOADED, fault) if fault else plugin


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
