"""How Claude Code names and describes a file that it has found."""

import re
from collections.abc import Mapping
from pathlib import Path

from skill_studio.agents.claude import finder, listing
from skill_studio.agents.claude.places import SKILLS_FOLDER
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Header
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.core.text import JS_SPACE, utf16_head, utf16_length
from skill_studio.engine.ruleset import (
    Scanner,
)
from skill_studio.engine.scan import depth_miss, read_header
from skill_studio.engine.survey import Extras, Survey
from skill_studio.sources.folders import Found
from skill_studio.sources.plugins import Plugin, read_plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World

HEADING_MARKS = re.compile(r"^#+\s+(?=\S)")
_LONGEST_STAND_IN = 100


class ClaudeScanner(Scanner):
    nested_folder = SKILLS_FOLDER

    def survey(self, world: World, reader: Reader, extras: Extras) -> Survey:
        return finder.survey(self, world, reader, extras)

    def read_nested(self, survey: Survey, holder: str, reader: Reader) -> list[Skill]:
        return list(
            finder.Finder(self, survey.world, reader, survey.extras, survey.settings).nested(holder)
        )

    def read_plugin(
        self, plugin_id: str, folder: Path, reader: Reader, entry: Mapping[str, object]
    ) -> Plugin:
        return read_plugin(plugin_id, folder, reader, dict(entry))

    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        header, miss = read_header(found, reader, self.parser.read_header)
        if root.kind is Kind.SKILL:
            miss = miss or depth_miss(found) or _unusable_folder(found, root)
        name = (
            self.name_of(found, root, header)
            if miss is None
            else _near_miss_name(found, root, header)
        )
        fallback = "Skill" if root.kind is Kind.SKILL else "Custom command"
        description = header.description or self.stand_in(header) or ("" if miss else fallback)
        state = State.NOT_LOADED if miss else State.ACTIVE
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
        return (
            line
            if utf16_length(line) <= _LONGEST_STAND_IN
            else utf16_head(line, _LONGEST_STAND_IN - 3) + "..."
        )


def _unusable_folder(found: Found, root: Root) -> Reason | None:
    name = found.name
    if root.tier is Tier.PLUGIN:
        return None
    if name.lower() == "synced":
        return Reason(
            Cause.NAME_UNUSABLE,
            f'The folder name "{name}" is reserved for skills synced from an account.',
        )
    if name != listing.printable(name).strip() or "<" in name or ">" in name:
        return Reason(
            Cause.NAME_UNUSABLE,
            "The folder's name has <, >, an invisible character or a space at one end.",
        )
    return None


def _near_miss_name(found: Found, root: Root, header: Header) -> str:
    name = (
        (header.name if found.is_whole_root else "") or found.name or header.name or found.path.name
    )
    return f"{root.group}:{name}" if root.group else name
