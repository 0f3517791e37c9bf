"""What in a plugin.json makes Claude Code skip the whole plugin."""

from collections.abc import Iterator
from typing import Any

from skill_studio.core.cause import Cause, Reason
from skill_studio.sources.json_files import JsonFile, as_dict, as_text

_JSON_KEYS = ("hooks", "mcpServers", "lspServers")
_PATH_KEYS = ("skills", "commands", "agents", "workflows", "outputStyles", *_JSON_KEYS)
_MAY_BE_OBJECTS = ("commands", *_JSON_KEYS)
_TYPES = {
    "version": (str, "a string"),
    "dependencies": (list, "a list"),
    "defaultEnabled": (bool, "true or false"),
    "userConfig": (dict, "an object"),
}
_OPTION_KEYS = ("type", "title", "description")
_BUNDLE_ENDINGS = (".mcpb", ".dxt")


def manifest_fault(manifest: JsonFile) -> Reason | None:
    for key, fault in _faults(manifest):
        text = f"plugin.json {fault}, so the whole plugin is skipped."
        return Reason(Cause.PLUGIN_MANIFEST, text, manifest.path, key, manifest.line)
    return None


def is_relative(text: str) -> bool:
    """The only way in which a manifest or a marketplace may write a path."""
    return text.startswith("./") or text == "."


def _faults(manifest: JsonFile) -> Iterator[tuple[str, str]]:
    """Each with the key at fault."""
    data = manifest.data
    name = as_text(data.get("name"))
    if manifest.error:
        yield "", manifest.error
    if manifest.exists and not name:
        yield "name", "has no name"
    if " " in name:
        yield "name", "has a space in its name"
    for key in _PATH_KEYS:
        if key in data and (fault := _paths_fault(key, data[key])):
            yield key, fault
    for key, (wanted, in_words) in _TYPES.items():
        if key in data and not isinstance(data[key], wanted):
            yield key, f"has a value for {key} that is not {in_words}"
    for option_name, option in as_dict(data.get("userConfig")).items():
        for key in _OPTION_KEYS:
            if key not in as_dict(option):
                yield option_name, f"gives the option {option_name} no {key}"


def _paths_fault(key: str, value: Any) -> str:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and key in _MAY_BE_OBJECTS:
            continue
        if not isinstance(item, str):
            return f"has a {key} value that is neither a path nor a list of paths"
        if key == "mcpServers" and item.endswith(_BUNDLE_ENDINGS):
            continue
        if not is_relative(item):
            return f'has the path "{item}", which must start with "./"'
        if key == "agents" and not item.endswith(".md"):
            return f'has "{item}" in agents, which takes .md files and no folder'
        if key in _JSON_KEYS and not item.endswith(".json"):
            return f'has "{item}" in {key}, which takes .json files and no folder'
    return ""
