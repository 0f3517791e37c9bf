"""Gemini CLI: one level deep, in the working folder only, and forgiving of bad YAML."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from skill_studio.agents.shared import listing_xml, refusals, setting_edits
from skill_studio.agents.shared.folder_lister import FolderLister, Verdict
from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.agents.shared.folder_scanner import FolderScanner
from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.errors import StudioError
from skill_studio.core.header import Document, Header, document_from
from skill_studio.core.marked import MarkedText
from skill_studio.core.parser import Dialect
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.core.steps import Caller
from skill_studio.engine.ruleset import (
    OFF,
    About,
    Admission,
    Outcome,
    SettingEdit,
)
from skill_studio.engine.survey import Survey
from skill_studio.engine.trace_tools import Load, by_name
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import as_dict, as_list, as_text, as_texts, read_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.servers import Server, read_servers, switched_off
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_FIELDS = ("name", "description")
_DISABLED = ("skills", "disabled")


ABOUT = About(
    name="gemini",
    title="Gemini CLI",
    basis="recorded from 0.72.0; assumes that the folder is trusted",
    markers=("$GEMINI_CLI_HOME", "~/.gemini", ".gemini"),
)


class GeminiParser(Dialect):
    def read(self, data: bytes) -> Document:
        # Alone among the agents, it obeys a UTF-16 byte order mark.
        text = data.decode(
            "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8",
            "replace",
        )
        frontmatter = self.frontmatter(text)
        if (
            not all(isinstance(frontmatter.values.get(key), str) for key in _FIELDS)
            and not frontmatter.error
        ):
            by_line = self.line_by_line(text, frontmatter)
            if len(by_line.values) == len(_FIELDS):
                values, places = (
                    {**frontmatter.values, **by_line.values},
                    {**frontmatter.places, **by_line.places},
                )
                frontmatter = replace(frontmatter, values=values, places=places)
        return document_from(text, frontmatter, len(data))


PARSER = GeminiParser(reads_lines=_FIELDS)


class GeminiScanner(FolderScanner):
    project_roots = (".agents/skills", ".gemini/skills")
    climbs = False
    deepest = 1
    moved_by = ("GEMINI_CLI_HOME", ".gemini")

    def own_folder(self, world: World) -> Path:
        return _own_folder(world)

    def read_settings(self, world: World, reader: Reader) -> Settings:
        paths = dict.fromkeys(_settings_file(world, scope) for scope in (Tier.USER, Tier.PROJECT))
        return Settings(tuple(read_json(path, reader, comments=True) for path in paths))

    def read_servers(self, world: World, settings: Settings, reader: Reader) -> Iterator[Server]:
        policy = settings
        if system := world.env_path("GEMINI_CLI_SYSTEM_SETTINGS_PATH"):
            policy = Settings((*settings.files, read_json(system, reader, comments=True)))
        for name, (value, path) in settings.table("mcpServers").items():
            config = {"url": as_dict(value).get("httpUrl")} | as_dict(value)
            scope = "user" if path == settings.files[0].path else "project"
            for server in read_servers({name: config}, scope, path):
                yield _under_policy(server, policy)

    def other_roots(self, world: World, settings: Settings) -> Iterator[Root]:
        own = self.own_folder(world)
        return (Root(Tier.USER, folder / "skills") for folder in (own.with_name(".agents"), own))

    def name_of(self, header: Header, found: Found) -> str:
        return re.sub(r'[:\\/<>*?"|]', "-", header.name)

    def description_of(self, header: Header) -> str:
        return header.text("description")

    def skips(self, found: Found, root: Root) -> Reason | None:
        return refusals.hidden_folder(self.about.title, found, "node_modules")

    def rejects(self, skill: Skill) -> Reason | None:
        absent = (refusals.missing(self.about.title, skill.header, key) for key in _FIELDS)
        return refusals.unparsed(self.about.title, skill.header) or next(filter(None, absent), None)


class GeminiLister(FolderLister):
    def ordered(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        """It loads the weakest folder first, and a stronger copy takes the weaker one's place."""
        ranks = {root.path: -at for at, root in enumerate(survey.roots)}
        loaded = sorted(
            (each for each in survey.skills if each.state is State.ACTIVE),
            key=lambda each: ranks.get(each.root.path, 1),
        )
        places = {name: at for at, name in enumerate(dict.fromkeys(skill.name for skill in loaded))}
        return sorted(skills, key=lambda skill: places[skill.name])

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        disabled = {setting.value.lower(): setting for setting in survey.settings.texts(*_DISABLED)}
        everything = _all_off(survey)
        for skill in skills:
            if everything:
                yield State.OFF, everything
            elif setting := disabled.get(skill.name.lower()):
                text = f"skills.disabled lists {setting.value}, which switches it off."
                yield State.OFF, Reason(Cause.OVERRIDDEN, text, setting.path, "skills.disabled")
            else:
                yield None

    def entry(self, survey: Survey, skill: Skill) -> str:
        return listing_xml.tagged(
            "  ", "    ", name=skill.name, description=skill.description, location=skill.path
        )

    def listing_text(self, announced: Listing) -> str:
        return listing_xml.available_skills(
            "To get a skill's instructions, call activate_skill with its name.", announced.lines
        )


class GeminiRunner(FolderRunner):
    tool = by_name("activate_skill", "name")
    trace_assumption = (
        "Gemini CLI speaks another API, so the envelope is a translation. "
        "The list of supporting files is left out."
    )

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return MarkedText(document.body.strip())

    def admit(
        self, survey: Survey, skill: Skill, caller: Caller, rendered: MarkedText
    ) -> Admission:
        if caller is Caller.MODEL and skill.state.is_listed:
            return Admission(
                Outcome.ASKS,
                Reason(
                    Cause.ASKS, f"{self.about.title} asks the user before it activates a skill."
                ),
            )
        return super().admit(survey, skill, caller, rendered)

    def load(self, survey: Survey, skill: Skill, content: str) -> Load:
        instructions = f"  <instructions>\n    {content}\n  </instructions>"
        result = f'<activated_skill name="{skill.name}">\n{instructions}\n</activated_skill>'
        return Load({"name": skill.name}, "Takes the body that it read at the start", result)


def _own_folder(world: World) -> Path:
    return (world.env_path("GEMINI_CLI_HOME") or world.home) / ".gemini"


def _settings_file(world: World, scope: Tier) -> Path:
    return (_own_folder(world) if scope is Tier.USER else world.cwd / ".gemini") / "settings.json"


def switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    """The lists of both files count, so switching on takes the name out of each."""
    chosen = {skill.name.lower(): skill.name for skill in skills}

    def is_it(name: object) -> bool:
        return as_text(name).lower() in chosen

    if level == OFF:
        file = _settings_file(survey.world, scope)
        names = as_list(setting_edits.value_in(survey.settings, file, *_DISABLED))
        present = {as_text(name).lower() for name in names}
        added = [name for key, name in chosen.items() if key not in present]
        return [SettingEdit(file, _DISABLED, names + added)] if added else []
    if off := _all_off(survey):
        raise StudioError(f"{off.text} Change it in {survey.world.pretty(off.path or '')}.")
    return [
        setting_edits.list_edit(file, _DISABLED, (name for name in names if not is_it(name)))
        for names, file in survey.settings.each(*_DISABLED)
        if any(map(is_it, as_list(names)))
    ]


def _all_off(survey: Survey) -> Reason | None:
    setting = survey.settings.get("skills", "enabled")
    text = "skills.enabled is false, which switches every skill off."
    return (
        Reason(Cause.OVERRIDDEN, text, setting.path, "skills.enabled")
        if setting and setting.value is False
        else None
    )


def _under_policy(server: Server, settings: Settings) -> Server:
    """How the lists of several files combine is not recorded, so any one of them is enough."""
    for name, path in settings.texts("mcp", "excluded"):
        if name == server.name:
            return switched_off(server, "mcp.excluded", path)
    for names, path in settings.each("mcp", "allowed"):
        if names and server.name not in as_texts(names):
            return switched_off(server, "mcp.allowed", path)
    return server
