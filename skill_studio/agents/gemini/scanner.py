"""Where Gemini CLI finds skills, and which files it refuses."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from skill_studio.agents.gemini import config
from skill_studio.agents.gemini.about import BUILT_IN
from skill_studio.agents.shared import refusals
from skill_studio.agents.shared.folder_scanner import FolderScanner
from skill_studio.agents.shared.setup import Setup
from skill_studio.agents.shared.verdicts import Verdict
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Header
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.engine.survey import Doubt
from skill_studio.sources.folders import Found
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.servers import Server
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World


class GeminiScanner(FolderScanner):
    project_roots = (".agents/skills", ".gemini/skills")
    climbs = False
    deepest = 1
    moved_by = ("GEMINI_CLI_HOME", ".gemini")
    built_in = BUILT_IN

    def own_folder(self, world: World) -> Path:
        return config.own_folder(world)

    def read_settings(self, world: World, reader: Reader) -> Settings:
        return config.read_config(world, reader)

    def read_plugins(self, setup: Setup) -> Iterable[Plugin]:
        """Of two extensions' skills with one name, the last to load stays."""
        return reversed(list(config.extensions(setup.world).read(setup.reader)))

    def read_servers(self, setup: Setup) -> Iterable[Server]:
        return config.servers(setup.world, setup.settings)

    def other_roots(self, setup: Setup) -> Iterator[Root]:
        own = self.own_folder(setup.world)
        yield Root(Tier.USER, own.with_name(".agents") / "skills")
        yield Root(Tier.USER, own / "skills")

    def closed(self, setup: Setup, root: Root) -> Verdict | None:
        if root.tier is not Tier.PROJECT:
            return None
        project_file = config.own_files(setup.world)[Tier.PROJECT]
        if any(file.path == project_file for file in setup.settings.files):
            return None
        reason = config.distrust(setup.world, setup.settings, setup.reader)
        return (State.NOT_LOADED, reason) if reason else None

    def doubts(self, setup: Setup, skills: list[Skill]) -> Iterator[Doubt]:
        if not config.will_ask_for_trust(setup.world, setup.settings, setup.reader):
            return
        text = "This assumes that you trust the folder, and no answer to that is on record."
        for skill in skills:
            if skill.tier is Tier.PROJECT:
                yield Doubt(skill.id, Cause.UNTRUSTED_FOLDER, text)

    def name_of(self, header: Header, found: Found) -> str:
        return re.sub(r'[:\\/<>*?"|]', "-", header.name)

    def description_of(self, header: Header) -> str:
        return header.text("description")

    def skips(self, found: Found, root: Root) -> Reason | None:
        return refusals.hidden_folder(self.about.title, found, "node_modules")

    def rejects(self, skill: Skill) -> Reason | None:
        title = self.about.title
        return (
            refusals.unparsed(title, skill.header)
            or refusals.missing(title, skill.header, "name")
            or refusals.missing(title, skill.header, "description")
        )
