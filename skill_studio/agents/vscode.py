"""Copilot in VS Code: the listing names each skill's file, and the model reads that file."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from skill_studio.agents.shared import verdicts
from skill_studio.agents.shared.folder_lister import FolderLister
from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.agents.shared.folder_scanner import FolderScanner
from skill_studio.agents.shared.listing_xml import tagged
from skill_studio.agents.shared.setup import Setup
from skill_studio.agents.shared.verdicts import Verdict
from skill_studio.core.budget import Listing
from skill_studio.core.header import Document, Header
from skill_studio.core.marked import MarkedText
from skill_studio.core.parser import Dialect
from skill_studio.core.skill import Root, Skill, Tier
from skill_studio.core.text import utf16_head
from skill_studio.engine.ruleset import About, RuleSet
from skill_studio.engine.survey import Survey
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import read_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders, repository_root
from skill_studio.sources.servers import Server, read_servers
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_FIELDS = ("name", "description", "argument-hint", "disable-model-invocation", "user-invocable")
_LONGEST_TEXT = 1_024
_USES_SKILLS = "chat.useAgentSkills"
_LOCATIONS = "chat.agentSkillsLocations"
_CLIMBS = "chat.useCustomizationsInParentRepositories"
_INSTRUCTION = (
    "Each skill below holds instructions for one kind of task. When a task fits a skill's "
    "description, fetch its file with the read_file tool before you start."
)

ABOUT = About(
    name="vscode",
    title="VS Code",
    basis="only read, in its source and documentation",
    markers=("~/.vscode", ".vscode", ".github/skills"),
    fields=frozenset(_FIELDS),
    instead={
        "arguments": "Say in words what to take from the text after the skill's name.",
        "paths": "For text that waits for a file, use a .instructions.md file with applyTo.",
    },
)
PARSER = Dialect(reads_lines=_FIELDS, unique_keys=())


class VSCodeScanner(FolderScanner):
    project_roots = (".github/skills", ".agents/skills", ".claude/skills")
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
        if setup.settings.value(_CLIMBS) is True and repository_root(setup.world.cwd):
            return folders
        return folders[:1]

    def other_roots(self, setup: Setup) -> Iterator[Root]:
        for name in (".copilot", ".agents", ".claude"):
            yield Root(Tier.USER, setup.world.home / name / "skills")
        for location, setting in setup.settings.table(_LOCATIONS).items():
            if setting.value is True:
                yield from self._roots_at(setup, location)

    def closed(self, setup: Setup, root: Root) -> Verdict | None:
        if off := verdicts.off_if_false(setup.settings, (_USES_SKILLS,), "every skill"):
            return off
        for location, setting in setup.settings.table(_LOCATIONS).items():
            if setting.value is False and root in self._roots_at(setup, location):
                text = f"{_LOCATIONS} has {location} as false, so VS Code does not look there."
                return verdicts.overridden(text, setting.path, _LOCATIONS)
        return None

    def name_of(self, header: Header, found: Found) -> str:
        return found.name

    def description_of(self, header: Header) -> str:
        return re.sub("[\ud800-\udfff]", "\ufffd", utf16_head(header.description, _LONGEST_TEXT))

    def _roots_at(self, setup: Setup, location: str) -> list[Root]:
        """A location is under `~/` or relative. No other kind is read."""
        if location.startswith("~/"):
            return [Root(Tier.USER, setup.world.path(location))]
        if not location or Path(location).anchor:
            return []
        paths = (setup.world.path(str(each / location)) for each in self.searched_folders(setup))
        return [Root(Tier.PROJECT, path) for path in paths]


class VSCodeLister(FolderLister):
    def whole_text(self, skill: Skill) -> str:
        return skill.header.description

    def longest_text(self, survey: Survey) -> int:
        return _LONGEST_TEXT

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        for skill in skills:
            if skill.description or skill.header.hidden_from_model:
                yield verdicts.hidden_by_field(skill)
            else:
                yield verdicts.undescribed(self.about.title)

    def entry(self, survey: Survey, skill: Skill) -> str:
        tags = {"name": skill.name, "description": skill.description, "file": str(skill.path)}
        return tagged("", "", **{tag: escape(text, quote=False) for tag, text in tags.items()})

    def listing_text(self, announced: Listing) -> str:
        if not announced.entries:
            return ""
        return "\n".join(["<skills>", _INSTRUCTION, *announced.lines, "</skills>"])


class VSCodeRunner(FolderRunner):
    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return MarkedText(document.text.removeprefix("\ufeff"))


def _application_data(world: World) -> Path:
    if world.platform == "win32":
        return world.env_path("APPDATA") or world.home / "AppData/Roaming"
    if world.platform == "darwin":
        return world.home / "Library/Application Support"
    return world.env_path("XDG_CONFIG_HOME") or world.home / ".config"


RULES = RuleSet(
    ABOUT, PARSER, VSCodeScanner(ABOUT, PARSER), VSCodeLister(ABOUT), VSCodeRunner(ABOUT)
)
