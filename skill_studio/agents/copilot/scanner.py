"""Where Copilot CLI finds skills, how it reads them, and which files it refuses."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from skill_studio.agents.copilot import config, plugins
from skill_studio.agents.shared import verdicts
from skill_studio.agents.shared.built_in import BuiltIn
from skill_studio.agents.shared.file_check import FileCheck
from skill_studio.agents.shared.folder_scanner import FolderScanner, Setup
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Document, Header
from skill_studio.core.parser import Dialect
from skill_studio.core.skill import SKILL_FILE, Kind, Root, Skill, State, Tier
from skill_studio.core.text import utf16_length
from skill_studio.engine.survey import SurveyInputs
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import read_json
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.servers import Server, read_servers, switched_off
from skill_studio.sources.world import World

_LONGEST_NAME = 64
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.: -]*")
_NAME_RULE = (
    "its name must start with an ASCII letter or digit, "
    "and hold only those, spaces and any of (_-.:)"
)
_SHARED_FOLDER = ".agents/skills"
BUILT_IN = (
    BuiltIn("customize-cloud-agent", 329, "Sets up the environment of the cloud agent"),
    BuiltIn("github-pr-media", 216, "Puts a picture or a video in a pull request"),
)
_LONGEST_TEXT = 1_024
_OPENING_LINES = 3


class CopilotParser(Dialect):
    """Reads strict YAML, and takes the body's opening where there is no description."""

    def read(self, data: bytes) -> Document:
        document = super().read(data)
        has_key = "description" in document.header.frontmatter.values
        opening = "" if has_key else _opening(document.body)
        return document._replace(header=document.header._replace(opening=opening))


def _opening(body: str) -> str:
    lines = (line.strip() for line in body.split("\n"))
    prose = (line for line in lines if line and not line.startswith("#"))
    return " ".join(islice(prose, _OPENING_LINES))[:_LONGEST_TEXT]


PARSER = CopilotParser(checks_indent=True)


class CopilotScanner(FolderScanner):
    project_roots = (".github/skills", _SHARED_FOLDER, ".claude/skills")
    skips_dot_folders = True
    own_folder = config.own_folder
    built_in = BUILT_IN
    read_settings = staticmethod(config.read_config)
    read_plugins = staticmethod(plugins.read_plugins)

    def read_servers(self, setup: Setup) -> Iterator[Server]:
        file = read_json(config.own_folder(setup.world) / "mcp-config.json", setup.reader)
        disabled = dict(setup.settings.texts("disabledMcpServers"))
        for server in read_servers(file.data.get("mcpServers"), "user", file.path):
            if server.transport == "local":
                server = replace(server, transport="stdio")
            if server.name in disabled:
                server = switched_off(server, "disabledMcpServers", disabled[server.name])
            yield server

    def other_roots(self, setup: Setup) -> Iterator[Root]:
        for folder in usual_user_folders(setup.world):
            yield Root(Tier.USER, folder)

    def last_roots(self, setup: Setup) -> Iterator[Root]:
        world = setup.world
        listed = [text.strip() for text in world.env.get("COPILOT_SKILLS_DIRS", "").split(",")]
        listed += (setting.value for setting in setup.settings.texts("skillDirectories"))
        for text in filter(None, listed):
            yield Root(Tier.USER, world.path(text))
        for folder in world.added_dirs:
            yield Root(Tier.PROJECT, folder / ".github/skills")
        for folder in self.searched_folders(setup):
            yield Root(Tier.PROJECT, folder / ".claude/commands", kind=Kind.COMMAND)

    def unread_roots(self, setup: Setup, roots: list[Root]) -> Iterator[tuple[Root, Reason]]:
        shared = setup.world.home / _SHARED_FOLDER
        if shared not in usual_user_folders(setup.world):
            place = setup.world.pretty(shared)
            text = f"It is in {place}, which Copilot CLI does not read while COPILOT_HOME is set."
            yield Root(Tier.USER, shared), Reason(Cause.CONFIG_DIR_MOVED, text)
        yield from super().unread_roots(setup, roots)

    def find(
        self, folder: Path, root: Root, reader: Reader, inputs: SurveyInputs
    ) -> Iterator[Found]:
        """The skill files of a folder. A plugin's skills path may name one skill's own folder."""
        file = folder / SKILL_FILE
        if root.plugin_id and root.kind is Kind.SKILL and os.path.isfile(file):
            reader.files.add(file)
            yield Found("", file, real(file), is_whole_root=True)
        else:
            yield from super().find(folder, root, reader, inputs)

    def revised(self, setup: Setup, skills: list[Skill]) -> Iterable[Skill]:
        return _with_prefixes(list(_outside_ignored(setup, skills)))

    def name_of(self, header: Header, found: Found) -> str:
        name = found.path.stem
        if found.path.name == SKILL_FILE:
            name = header.name or found.path.parent.name
        return name.replace(" ", "-")

    def description_of(self, header: Header) -> str:
        return header.description or header.opening

    def refusals(self, skill: Skill, check: FileCheck) -> Iterator[Reason | None]:
        if skill.kind is Kind.COMMAND and not skill.header.frontmatter.is_present:
            return
        yield check.unparsed()
        yield check.mistyped(str, "name", "description", "argument-hint")
        yield check.mistyped(bool, "disable-model-invocation", "user-invocable")
        if not _NAME.fullmatch(skill.name):
            yield check.bad_value("name", _NAME_RULE)
        yield check.too_long("name", len(skill.name), _LONGEST_NAME)
        length = utf16_length(skill.header.text("description"))
        yield check.too_long("description", length, _LONGEST_TEXT)


def usual_user_folders(world: World) -> list[Path]:
    own = config.own_folder(world) / "skills"
    if world.env_path("COPILOT_HOME"):
        return [own]
    return [own, world.home / _SHARED_FOLDER]


def _outside_ignored(setup: Setup, skills: list[Skill]) -> Iterator[Skill]:
    """The skills, with those in ignored places switched off, so that they take no name."""
    listed = setup.settings.texts(config.IGNORED)
    ignored = {setup.world.path(item.value): item for item in listed if item.value}
    for skill in skills:
        for folder, item in ignored.items():
            if skill.state is State.ACTIVE and skill.path and folder in skill.path.parents:
                text = f"{config.IGNORED} lists {item.value}, so Copilot CLI does not look there."
                skill = skill.because(*verdicts.overridden(text, item.path, config.IGNORED))
        yield skill


def _with_prefixes(skills: list[Skill]) -> Iterator[Skill]:
    """The skills, with plugins' prefixes where names clash.

    A name in two plugins is prefixed in both, unless a stronger skill has it anyway.
    """
    loading = [skill for skill in skills if skill.state is State.ACTIVE]
    offers = {(skill.name, skill.root.plugin_id) for skill in loading if skill.root.plugin_id}
    plugins_with = Counter(name for name, _ in offers)
    first_tiers = {skill.name: skill.tier for skill in reversed(loading)}
    for skill in skills:
        is_shared = plugins_with[skill.name] > 1 and first_tiers[skill.name] is Tier.PLUGIN
        if is_shared and skill.root.plugin_id and skill.state is State.ACTIVE:
            skill = skill._replace(name=f"{skill.root.group}:{skill.name}")
        yield skill
