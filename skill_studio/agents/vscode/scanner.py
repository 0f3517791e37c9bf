"""Where VS Code finds skills."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from skill_studio.agents.shared import verdicts
from skill_studio.agents.shared.folder_scanner import FolderScanner, Setup
from skill_studio.agents.shared.verdicts import Verdict
from skill_studio.agents.vscode.frontmatter import LONGEST_TEXT, whole_description
from skill_studio.core import limits
from skill_studio.core.cause import Cause, Reason, Refusal
from skill_studio.core.header import Header
from skill_studio.core.skill import SKILL_FILE, Root, Skill, Tier
from skill_studio.core.text import utf16_head
from skill_studio.engine.survey import Doubt, unread_source
from skill_studio.sources.folders import Found, list_folder
from skill_studio.sources.json_files import as_dict, as_list, as_text, parse_object, read_json
from skill_studio.sources.reader import Reader, Unreadable
from skill_studio.sources.repository import project_folders, repository_root
from skill_studio.sources.servers import Server, read_servers
from skill_studio.sources.settings import Setting, Settings
from skill_studio.sources.world import World

_USES_SKILLS = "chat.useAgentSkills"
_LOCATIONS = "chat.agentSkillsLocations"
_CLIMBS = "chat.useCustomizationsInParentRepositories"
_PLUGINS_ONLY = "chat.customizations.strictPluginOnlyCustomization"
_IN_PROJECT = (".agents/skills", ".github/skills", ".claude/skills")
_IN_HOME = ("~/.agents/skills", "~/.copilot/skills", "~/.claude/skills")
# An absolute path, another user's home, a backslash or a pattern.
_UNUSABLE_LOCATION = re.compile(r"^(?:$|/|[A-Za-z]:/|~(?!/))|[\\*?\[\]{}]")
# The second is that of a remote window.
_DATA_FOLDERS = (".vscode", ".vscode-server")
_CONTRIBUTIONS = ("chatSkills", "chatPlugins")


class VSCodeScanner(FolderScanner):
    project_roots = _IN_PROJECT
    deepest = 1
    loads_root_file = False

    def read_settings(self, world: World, reader: Reader) -> Settings:
        folders = (_application_data(world) / "Code/User", world.cwd / ".vscode")
        files = (read_json(each / "settings.json", reader, comments=True) for each in folders)
        return Settings(tuple(files))

    def read_servers(self, setup: Setup) -> Iterable[Server]:
        file = read_json(setup.world.cwd / ".vscode/mcp.json", setup.reader, comments=True)
        return read_servers(file.data.get("servers"), "project", file.path)

    def searched_folders(self, setup: Setup) -> list[Path]:
        folders = project_folders(setup.world)
        if setup.settings.value(_CLIMBS) is True and repository_root(setup.world.cwd) in folders:
            return folders
        return folders[:1]

    def other_roots(self, setup: Setup) -> list[Root]:
        """The places after the project's, strongest first.

        A folder that is added to the project comes before all of the user's.
        """
        added = [name for name, setting in _locations(setup).items() if setting.value]
        roots = [root for name in (*_IN_HOME, *added) for root in self._roots_at(setup, name)]
        return sorted(roots, key=lambda root: root.tier is Tier.USER)

    def why_unread(self, setup: Setup, root: Root) -> Verdict | None:
        if off := verdicts.off_if_false(setup.settings, (_USES_SKILLS,), "every skill"):
            return off
        plugins_only = setup.settings.get(_PLUGINS_ONLY)
        if plugins_only and plugins_only.value is True:
            text = f"{_PLUGINS_ONLY} is true, so VS Code reads no skills folder."
            return verdicts.overridden(text, plugins_only.path, _PLUGINS_ONLY)
        locations = _locations(setup)
        verdict = None
        for name in (*_IN_PROJECT, *_IN_HOME, *locations):
            if root.path not in (each.path for each in self._roots_at(setup, name)):
                continue
            setting = locations.get(name)
            if setting is None or setting.value:
                return None
            text = f"{_LOCATIONS} has {name} as false, so VS Code does not look there."
            verdict = verdicts.overridden(text, setting.path, _LOCATIONS)
        return verdict

    def doubts(self, setup: Setup, skills: list[Skill]) -> Iterator[Doubt]:
        """Its extensions and plugins. Which of them are on is in the editor's own database."""
        world = setup.world
        homes = [world.home / name / "extensions" for name in _DATA_FOLDERS]
        if moved := world.env_path("VSCODE_EXTENSIONS"):
            homes = [moved]
        for home in homes:
            yield from _extensions(setup, home)
        for folder in (
            world.home / ".vscode/agent-plugins",
            world.home / ".copilot/installed-plugins",
        ):
            if list_folder(folder):
                yield unread_source(f"a plugin in {world.pretty(folder)}", folder)
        for location, setting in setup.settings.table("chat.pluginLocations").items():
            if location.strip() and setting.value is not False:
                folder = world.path(location.strip())
                yield unread_source(f"the plugin {world.pretty(folder)}", folder)
        yield unread_source("VS Code itself or an extension's code")

    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        skill = super().read_skill(found, root, reader)
        fault = skill.header.encoding_fault
        if fault is None:
            return skill
        text = "The file starts with a byte order mark, so VS Code sees none of its fields."
        return skill.noting(Reason(Cause.AGENT_REJECTS, text, facts=Refusal(fault)))

    def name_of(self, header: Header, found: Found) -> str:
        return found.name

    def description_of(self, header: Header) -> str:
        text = utf16_head(whole_description(header), LONGEST_TEXT)
        return re.sub("[\ud800-\udfff]", "\ufffd", text)

    def _roots_at(self, setup: Setup, location: str) -> list[Root]:
        if location.startswith("~/"):
            return [Root(Tier.USER, setup.world.path(location))]
        paths = (setup.world.path(str(each / location)) for each in self.searched_folders(setup))
        return [Root(Tier.PROJECT, path) for path in paths]


def _locations(setup: Setup) -> dict[str, Setting]:
    """The folders that the settings switch on or off. A boolean may be written as text."""
    locations = {}
    for name, (value, file) in setup.settings.table(_LOCATIONS).items():
        word = str(value).strip().lower()
        if word in ("true", "false") and not _UNUSABLE_LOCATION.search(name.strip()):
            locations[name.strip()] = Setting(word == "true", file)
    return locations


def _application_data(world: World) -> Path:
    if world.platform == "win32":
        return world.env_path("APPDATA") or world.home / "AppData/Roaming"
    if world.platform == "darwin":
        return world.home / "Library/Application Support"
    return world.env_path("XDG_CONFIG_HOME") or world.home / ".config"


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
