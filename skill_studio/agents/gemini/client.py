"""Asking the installed Gemini CLI which skills it loads."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from skill_studio.agents.gemini.config import LAYOUT, SYSTEM_VARIABLE, own_folder, system_file
from skill_studio.agents.shared.offline_client import MirroredDriver, listed
from skill_studio.core.errors import StudioError
from skill_studio.engine.driver import FileVocabulary, ListedSkill
from skill_studio.sources.json_files import as_dict, as_texts, read_json
from skill_studio.sources.mirror import Mirror, only, write_json, write_settings
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

_GUARDS = {
    "mcp": {"allowed": ["no-server-has-this-name"]},
    "hooksConfig": {"enabled": False},
    "telemetry": {"enabled": False},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}
_ENTRY = re.compile(
    r"^(?P<name>[^\n]+) \[(?P<switch>Enabled|Disabled)\](?P<built_in> \[Built-in\])?\n"
    r"  Description: (?P<text>.*?)\n  Location: +(?P<file>[^\n]*)$",
    re.MULTILINE | re.DOTALL,
)
_NOTHING = "No skills discovered"
_WORDS = """
    gemini settings disabled extensions gemini-extension gemini-extension-install type link
    overrides security folderTrust TRUST_FOLDER TRUST_PARENT DO_NOT_TRUST
"""
_TABLES = "trustedFolders extension-enablement"


class GeminiDriver(MirroredDriver):
    title = "Gemini CLI"
    release = "0.72.0"
    limits = (
        "This is the client's own list, not what the model is sent. It proves which skills load "
        "and are switched on. A folder that you have not answered for is taken as trusted."
    )
    vocabulary = FileVocabulary(_WORDS.split(), _TABLES.split())
    words = ("skills", "list", "--all")
    inherited = ("GEMINI_CLI_TRUST_WORKSPACE",)
    folder_variables = ("GEMINI_CLI_HOME",)

    def lay(self, world: World, mirror: Mirror, scratch: Path) -> Mapping[str, str]:
        own = own_folder(world)
        for path in LAYOUT.own_files(world).values():
            file = read_json(path, Reader(), comments=True)
            write_settings(file, mirror.at(path), _harmless(file.data))
        _lay_extensions(own / "extensions", mirror)
        system = read_json(system_file(world), Reader(), comments=True)
        guards = scratch / "system/settings.json"
        write_json(guards, _harmless(system.data) | _GUARDS)
        env = {SYSTEM_VARIABLE: str(guards), "GEMINI_CLI_NO_RELAUNCH": "true"}
        trust = read_json(own / "trustedFolders.json", Reader(), comments=True)
        moved = {mirror.moved(folder): level for folder, level in trust.data.items()}
        write_settings(trust, mirror.at(trust.path), moved)
        if not any(world.cwd.is_relative_to(folder) for folder in trust.data):
            env["GEMINI_CLI_TRUST_WORKSPACE"] = world.env.get("GEMINI_CLI_TRUST_WORKSPACE", "true")
        return env

    def folders(self, world: World) -> Iterator[Path]:
        own = own_folder(world)
        for folder in (own.parent, world.cwd):
            yield folder / ".gemini/skills"
            yield folder / ".agents/skills"
        yield from own.glob("extensions/*/skills")

    def read(self, printed: str, mirror: Mirror) -> Iterator[ListedSkill]:
        found = list(_ENTRY.finditer(printed))
        if not found and _NOTHING not in printed:
            raise StudioError(
                f"{self.title} printed no list that we can read. Is that the right program?"
            )
        for entry in found:
            file = "" if entry["built_in"] else mirror.original(entry["file"])
            yield listed(entry["name"], entry["text"], file, entry["switch"] == "Enabled")


def _harmless(settings: dict[str, Any]) -> dict[str, Any]:
    security = only(as_dict(settings.get("security")), ["folderTrust"])
    return only(settings, ["skills", "extensions"]) | {"security": security}


def _lay_extensions(folder: Path, mirror: Mirror) -> None:
    for path in folder.glob("*/gemini-extension.json"):
        manifest = read_json(path, Reader())
        write_settings(manifest, mirror.at(path), only(manifest.data, ["name", "version"]))
    for path in folder.glob("*/.gemini-extension-install.json"):
        record = read_json(path, Reader())
        if record.data.get("type") == "link":
            write_json(mirror.at(path), only(record.data, ["type", "source"]))
    switches = read_json(folder / "extension-enablement.json", Reader())
    moved = {}
    for name, entry in switches.data.items():
        patterns = as_texts(as_dict(entry).get("overrides"))
        moved[name] = {"overrides": [_moved_pattern(pattern, mirror) for pattern in patterns]}
    write_settings(switches, mirror.at(switches.path), moved)


def _moved_pattern(pattern: str, mirror: Mirror) -> str:
    place = pattern.removeprefix("!")
    moved = Path(mirror.moved(place)).as_posix()
    if place.endswith("/"):
        moved += "/"
    return f"!{moved}" if pattern.startswith("!") else moved


DRIVER = GeminiDriver()
