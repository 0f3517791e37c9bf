"""VS Code's extensions and plugins. Which of them are on is in the editor's own database."""

from collections.abc import Iterator
from pathlib import Path

from skill_studio.agents.shared.folder_scanner import Setup
from skill_studio.core import limits
from skill_studio.core.skill import SKILL_FILE
from skill_studio.engine.survey import Doubt, unread_source
from skill_studio.sources.folders import list_folder
from skill_studio.sources.json_files import as_dict, as_list, as_text, parse_object, read_json
from skill_studio.sources.reader import Unreadable

# The second is that of a remote window.
_DATA_FOLDERS = (".vscode", ".vscode-server")
_CONTRIBUTIONS = ("chatSkills", "chatPlugins")


def unread_sources(setup: Setup) -> Iterator[Doubt]:
    world = setup.world
    homes = [world.home / name / "extensions" for name in _DATA_FOLDERS]
    if moved := world.env_path("VSCODE_EXTENSIONS"):
        homes = [moved]
    for home in homes:
        yield from _extensions(setup, home)
    for folder in (world.home / ".vscode/agent-plugins", world.home / ".copilot/installed-plugins"):
        if list_folder(folder):
            yield unread_source(f"a plugin in {world.pretty(folder)}", folder)
    for location, setting in setup.settings.table("chat.pluginLocations").items():
        if location.strip() and setting.value is not False:
            folder = world.path(location.strip())
            yield unread_source(f"the plugin {world.pretty(folder)}", folder)
    yield unread_source("VS Code itself or an extension's code")


def _extensions(setup: Setup, home: Path) -> Iterator[Doubt]:
    """The extensions that declare skills or plugins. A removed one stays on disk for a while."""
    entries = list_folder(home)
    if not entries:
        return
    removed = read_json(home / ".obsolete", setup.reader).data
    for entry in entries:
        if removed.get(entry.name):
            continue
        folder = Path(entry.path)
        paths = setup.reader.parsed(folder / "package.json", _contributed, limits.JSON_BYTES)
        if paths and not isinstance(paths, Unreadable):
            folders = (folder / path.removesuffix(SKILL_FILE) for path in paths)
            yield unread_source(f"the extension {entry.name}", *folders)


def _contributed(manifest: bytes) -> list[str]:
    """The paths of an extension's skills and plugins. Most manifests are large and have none."""
    if not any(key.encode() in manifest for key in _CONTRIBUTIONS):
        return []
    contributions = as_dict(parse_object(manifest)[0].get("contributes"))
    rows = (row for key in _CONTRIBUTIONS for row in as_list(contributions.get(key)))
    return [as_text(as_dict(row).get("path")).lstrip("/") for row in rows]
