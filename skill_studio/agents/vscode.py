"""Copilot in VS Code: the listing names each skill's file, and the model fetches it with `read_file`."""

import re
from collections.abc import Iterable
from html import escape

from skill_studio.agents.shared.folder_lister import FolderLister, Verdict
from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.agents.shared.folder_scanner import FolderScanner
from skill_studio.agents.shared.listing_xml import tagged
from skill_studio.agents.shared.verdicts import hidden_by_field, undescribed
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
from skill_studio.sources.servers import Server, read_servers
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_FIELDS = ("name", "description", "argument-hint", "disable-model-invocation", "user-invocable")
_LONGEST_TEXT = 1_024
_INSTRUCTION = (
    "Each skill below holds instructions for one kind of task. "
    "When a task fits a skill's description, fetch its file with the read_file tool before you start."
)


ABOUT = About(
    name="vscode",
    title="VS Code",
    basis="only read, in its source and documentation",
    markers=("~/.vscode", ".vscode", ".github/skills"),
    fields=frozenset(_FIELDS),
)
PARSER = Dialect(reads_lines=_FIELDS, unique_keys=())


class VSCodeScanner(FolderScanner):
    project_roots = (".github/skills", ".agents/skills", ".claude/skills")
    climbs = False
    deepest = 1
    loads_root_file = False

    def other_roots(self, world: World, settings: Settings) -> Iterable[Root]:
        return (
            Root(Tier.USER, world.home / name / "skills")
            for name in (".copilot", ".agents", ".claude")
        )

    def read_servers(self, world: World, settings: Settings, reader: Reader) -> Iterable[Server]:
        file = read_json(world.cwd / ".vscode/mcp.json", reader, comments=True)
        return read_servers(file.data.get("servers"), "project", file.path)

    def name_of(self, header: Header, found: Found) -> str:
        return found.name

    def description_of(self, header: Header) -> str:
        return re.sub("[\ud800-\udfff]", "\ufffd", utf16_head(header.description, _LONGEST_TEXT))


class VSCodeLister(FolderLister):
    def whole_text(self, skill: Skill) -> str:
        return skill.header.description

    def longest_text(self, survey: Survey) -> int:
        return _LONGEST_TEXT

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterable[Verdict | None]:
        return (
            hidden_by_field(skill) or (None if skill.description else undescribed(self.about.title))
            for skill in skills
        )

    def entry(self, survey: Survey, skill: Skill) -> str:
        name, description, file = (
            escape(str(text), False) for text in (skill.name, skill.description, skill.path)
        )
        return tagged("", "", name=name, description=description, file=file)

    def listing_text(self, announced: Listing) -> str:
        return (
            "\n".join(["<skills>", _INSTRUCTION, *announced.lines, "</skills>"])
            if announced.entries
            else ""
        )


class VSCodeRunner(FolderRunner):
    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return MarkedText(document.text.removeprefix("\ufeff"))


RULES = RuleSet(
    ABOUT, PARSER, VSCodeScanner(ABOUT, PARSER), VSCodeLister(ABOUT), VSCodeRunner(ABOUT)
)
