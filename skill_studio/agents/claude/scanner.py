"""How Claude Code names and describes a file that it has found."""

import re
from collections.abc import Mapping
from pathlib import Path

from skill_studio.agents.claude import listing, on_demand, tiers
from skill_studio.agents.claude.built_in import ACCOUNT_PREFIX, KEPT_FROM_PROJECTS
from skill_studio.agents.claude.finder import SkillFinder
from skill_studio.agents.claude.places import SKILLS_FOLDER
from skill_studio.agents.claude.sub_agents import with_sub_agents
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Header
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.core.text import JS_SPACE, utf16_head, utf16_length
from skill_studio.engine.ruleset import Scanner
from skill_studio.engine.scan import depth_miss, read_header
from skill_studio.engine.survey import Survey, SurveyInputs
from skill_studio.sources.folders import Found
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

HEADING_MARKS = re.compile(r"^#+\s+(?=\S)")
_LONGEST_STAND_IN = 100
_SYNCED_FOLDER = "synced"


class ClaudeScanner(Scanner):
    nested_folder = SKILLS_FOLDER

    def survey(self, world: World, reader: Reader, extras: SurveyInputs) -> Survey:
        return with_sub_agents(tiers.survey(self, world, reader, extras), reader)

    def read_nested(self, survey: Survey, holder: str, reader: Reader) -> list[Skill]:
        finder = SkillFinder(self, survey.world, reader, survey.extras, survey.settings)
        return list(finder.nested(holder))

    def read_plugin(
        self, plugin_id: str, folder: Path, reader: Reader, entry: Mapping[str, object]
    ) -> Plugin:
        return on_demand.layout.read_plugin(plugin_id, folder, reader, entry)

    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        if root.kind is Kind.WORKFLOW:
            return on_demand.workflows.read_workflow(found, root, reader)
        header, miss = read_header(found, reader, self.parser.read_header)
        if root.kind is Kind.SKILL:
            miss = _synced(found, root) or miss or depth_miss(found)
        miss = miss or _unusable_name(found, root)
        description = header.description or self.stand_in(header)
        if miss:
            name = _near_miss_name(found, root, header, miss)
        else:
            name = self.name_of(found, root, header)
            description = description or ("Skill" if root.kind is Kind.SKILL else "Custom command")
        state = State.NOT_LOADED if miss else State.ACTIVE
        if miss and miss.cause is Cause.ACCOUNT_SYNCED:
            state = State.UNKNOWN
        return Skill(
            str(found.path),
            name,
            root,
            found.path,
            found.real_path,
            root.kind,
            header,
            description,
            state,
            miss,
        )

    def name_of(self, found: Found, root: Root, header: Header) -> str:
        name = found.name.replace("/", ":")
        if root.tier is not Tier.PLUGIN:
            return name
        if root.kind is Kind.SKILL:
            name = header.name if found.is_whole_root and header.name else name
            name = re.sub(r"[^A-Za-z0-9_-]", lambda char: "-" * utf16_length(char[0]), name)
        return f"{root.group}:{name}"

    def stand_in(self, header: Header) -> str:
        line = HEADING_MARKS.sub("", header.opening.partition("\n")[0].strip(JS_SPACE))
        if utf16_length(line) <= _LONGEST_STAND_IN:
            return line
        return utf16_head(line, _LONGEST_STAND_IN - 3) + "..."


def _synced(found: Found, root: Root) -> Reason | None:
    if root.tier is not Tier.USER or not found.name.startswith(_SYNCED_FOLDER):
        return None
    is_bare_folder = found.name == _SYNCED_FOLDER and found.path.name == _SYNCED_FOLDER
    if not is_bare_folder and not found.name.startswith(f"{_SYNCED_FOLDER}/"):
        return None
    text = "It is synced from your account, and the files cannot tell whether it is offered."
    return Reason(Cause.ACCOUNT_SYNCED, text)


def _unusable_name(found: Found, root: Root) -> Reason | None:
    name = found.name
    if root.tier is Tier.PLUGIN:
        return None
    if name.replace("/", ":").partition(":")[0] == ACCOUNT_PREFIX:
        text = f'The name "{ACCOUNT_PREFIX}" is reserved for skills synced from an account.'
    elif name in KEPT_FROM_PROJECTS and root.tier is Tier.PROJECT:
        text = f"{name} is a bundled skill, whose name a project may not take. The user tier may."
    elif root.kind is not Kind.SKILL:
        return None
    elif name.lower() == _SYNCED_FOLDER:
        text = f'The folder name "{name}" is reserved for skills synced from an account.'
    elif name != listing.printable(name).strip() or "<" in name or ">" in name:
        text = "The folder's name has <, >, an invisible character or a space at one end."
    else:
        return None
    return Reason(Cause.NAME_UNUSABLE, text)


def _near_miss_name(found: Found, root: Root, header: Header, miss: Reason) -> str:
    if miss.cause is Cause.ACCOUNT_SYNCED and "/" in found.name:
        return f"{ACCOUNT_PREFIX}:{found.name.rpartition('/')[2]}"
    if found.is_whole_root and header.name:
        name = header.name
    else:
        name = found.name or header.name or found.path.name
    return f"{root.group}:{name}" if root.group else name
