"""GitHub Copilot CLI: strict about frontmatter, with a budget that is filled in load order."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path

from skill_studio.agents.shared import listing_xml, refusals, setting_edits, verdicts
from skill_studio.agents.shared.folder_lister import FolderLister, Verdict
from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.agents.shared.folder_scanner import FolderScanner
from skill_studio.core.budget import Entry, Listing
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.errors import StudioError
from skill_studio.core.header import Document, Header
from skill_studio.core.marked import MarkedText
from skill_studio.core.parser import Dialect
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.core.substitution import Syntax
from skill_studio.core.text import utf16_length
from skill_studio.engine.ruleset import OFF, ON, About, SettingEdit
from skill_studio.engine.survey import Survey
from skill_studio.engine.trace_tools import Load, by_name
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import as_list, read_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders
from skill_studio.sources.servers import Server, read_servers, switched_off
from skill_studio.sources.settings import Setting, Settings
from skill_studio.sources.world import World

_BUDGET, _NAMES_BUDGET, _LONGEST_NAME, _LONGEST_TEXT = 15_000, 5_000, 64, 1_024
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.: -]*")
_SWITCHES = ("disable-model-invocation", "user-invocable")
_DISABLED, _IGNORED = "disabledSkills", "ignoredSkillsLocations"


ABOUT = About(
    name="copilot",
    title="Copilot CLI",
    basis="recorded from 1.0.102",
    markers=("$COPILOT_HOME", "~/.copilot", ".github/skills", ".github/copilot"),
    fields=frozenset({"name", "description", "argument-hint", "allowed-tools", *_SWITCHES}),
)
PARSER = Dialect(checks_indent=True)


class CopilotScanner(FolderScanner):
    project_roots = (".github/skills", ".agents/skills", ".claude/skills")
    moved_by = ("COPILOT_HOME", ".copilot")

    def read_settings(self, world: World, reader: Reader) -> Settings:
        return Settings(
            (read_json(self.own_folder(world) / "settings.json", reader, comments=True),)
        )

    def read_servers(self, world: World, settings: Settings, reader: Reader) -> Iterator[Server]:
        file = read_json(self.own_folder(world) / "mcp-config.json", reader)
        disabled = dict(settings.texts("disabledMcpServers"))
        for server in read_servers(file.data.get("mcpServers"), "user", file.path):
            if server.transport == "local":
                server = replace(server, transport="stdio")
            if server.name in disabled:
                server = switched_off(server, "disabledMcpServers", disabled[server.name])
            yield server

    def other_roots(self, world: World, settings: Settings) -> Iterator[Root]:
        yield from (
            Root(Tier.USER, folder / "skills")
            for folder in (self.own_folder(world), world.home / ".agents")
        )
        listed = [text.strip() for text in world.env.get("COPILOT_SKILLS_DIRS", "").split(",")]
        listed += (setting.value for setting in settings.texts("skillDirectories"))
        yield from (Root(Tier.USER, world.path(text)) for text in listed if text)
        yield from (Root(Tier.PROJECT, folder / ".github/skills") for folder in world.added_dirs)
        yield from (
            Root(Tier.PROJECT, each / ".claude/commands", kind=Kind.COMMAND)
            for each in project_folders(world)
        )

    def name_of(self, header: Header, found: Found) -> str:
        name = (
            (header.name or found.path.parent.name)
            if found.path.name == "SKILL.md"
            else found.path.stem
        )
        return name.replace(" ", "-")

    def description_of(self, header: Header) -> str:
        return header.description or " ".join(header.opening.lstrip("# ").split())[:_LONGEST_TEXT]

    def skips(self, found: Found, root: Root) -> Reason | None:
        return refusals.hidden_folder(self.about.title, found)

    def rejects(self, skill: Skill) -> Reason | None:
        title, header = self.about.title, skill.header
        if skill.kind is Kind.COMMAND and not header.frontmatter.is_present:
            return None
        rule = "its name must start with an ASCII letter or digit, and hold only those, spaces and any of (_-.:)"
        return (
            refusals.unparsed(title, header)
            or refusals.mistyped(title, header, str, "name", "description", "argument-hint")
            or refusals.mistyped(title, header, bool, *_SWITCHES)
            or (None if _NAME.fullmatch(skill.name) else refusals.bad_value(title, rule, "name"))
            or refusals.too_long(title, "name", len(skill.name), _LONGEST_NAME)
            or refusals.too_long(
                title, "description", utf16_length(header.text("description")), _LONGEST_TEXT
            )
        )

    def excluded(self, world: World, settings: Settings, skills: list[Skill]) -> Iterator[Skill]:
        ignored = {world.path(each.value): each for each in settings.texts(_IGNORED) if each.value}
        for skill in skills:
            if skill.state is State.ACTIVE and (setting := _covering(ignored, skill)):
                text = (
                    f"{_IGNORED} lists {setting.value}, so {self.about.title} does not look there."
                )
                skill = skill.because(
                    State.OFF, Reason(Cause.OVERRIDDEN, text, setting.path, _IGNORED)
                )
            yield skill


class CopilotLister(FolderLister):
    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        disabled = {setting.value: setting.path for setting in survey.settings.texts(_DISABLED)}
        for skill in skills:
            text, file = (
                f"{_DISABLED} lists {skill.name}, which switches it off.",
                disabled.get(skill.name),
            )
            yield (
                (State.OFF, Reason(Cause.OVERRIDDEN, text, file, _DISABLED))
                if file
                else verdicts.hidden_by_field(skill)
            )

    def entry(self, survey: Survey, skill: Skill) -> str:
        description = escape(skill.description).replace("&#x27;", "&apos;")
        return listing_xml.tagged(
            "", "  ", name=skill.name, description=description, location=skill.tier
        )

    def allocate(self, survey: Survey, skills: Sequence[Skill]) -> Listing:
        """Names past the budget cost it nothing: they have an allowance of their own."""
        variable = survey.world.env.get("SKILL_CHAR_BUDGET", "").strip()
        budget = (
            survey.world.budget
            or (int(variable) if re.fullmatch("[0-9]{1,15}", variable) else 0)
            or _BUDGET
        )
        entries, wanted, names = [], 0, -len(", ")
        for skill in skills:
            line = self.entry(survey, skill)
            cost = utf16_length(line) + 1
            if (wanted := wanted + cost) <= budget:
                entries.append(Entry(skill.id, line, cost, cost, skill.description))
            elif (names := names + len(", ") + len(skill.name)) <= _NAMES_BUDGET:
                entries.append(Entry(skill.id, skill.name, 0, cost, ""))
        return Listing(tuple(entries), budget, "characters", separator=0)

    def fitted(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        listing = self.allocate(survey, [skill for skill in skills if skill.state.is_listed])
        kept = {entry.skill_id for entry in listing.entries}
        return [
            self.crowded_out(each) if each.state.is_listed and each.id not in kept else each
            for each in skills
        ]

    def listing_text(self, announced: Listing) -> str:
        lines = [entry.line for entry in announced.entries if not entry.is_cut]
        if names := ", ".join(entry.line for entry in announced.entries if entry.is_cut):
            lines.append(f"More skills, by name only: {names}")
        return listing_xml.available_skills(
            "When a task fits one of these skills, load it with the skill tool.", lines
        )


class CopilotRunner(FolderRunner):
    syntax = Syntax(keeps_missing=False, has_names=False, spares_lookalikes=False)
    tool = by_name("skill", "skill")
    trace_assumption = "The skill tool's result follows public reports, and leaves out the list of supporting files."

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return _located(skill, super().render(survey, skill, document, typed))

    def render_call(
        self, survey: Survey, skill: Skill, document: Document, typed: str
    ) -> MarkedText:
        return _located(skill, MarkedText(document.body))

    def load(self, survey: Survey, skill: Skill, content: str) -> Load:
        message = f'<skill-context name="{skill.name}">\n{content.rstrip()}\n</skill-context>'
        return Load(
            {"skill": skill.name},
            "Reads the skill's file",
            f'Loaded the skill "{skill.name}".',
            message,
        )


def switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    """Only the user's file has the setting, whatever the scope."""
    file = survey.settings.files[0].path
    for skill in skills:
        if level == ON and skill.reason and skill.reason.key == _IGNORED:
            place = survey.world.pretty(file)
            raise StudioError(f"{skill.reason.text} Take it out of {place}, or move the skill.")
    names = as_list(setting_edits.value_in(survey.settings, file, _DISABLED))
    chosen = dict.fromkeys(skill.name for skill in skills)
    if level == OFF:
        present = {name for name in names if isinstance(name, str)}
        after = names + [name for name in chosen if name not in present]
    else:
        after = [name for name in names if not (isinstance(name, str) and name in chosen)]
    return [] if after == names else [setting_edits.list_edit(file, (_DISABLED,), after)]


def _covering(ignored: dict[Path, Setting], skill: Skill) -> Setting | None:
    return next(
        (each for path, each in ignored.items() if str(skill.path).startswith(f"{path}{os.sep}")),
        None,
    )


def _located(skill: Skill, content: MarkedText) -> MarkedText:
    return (
        content.with_prefix(f"Base directory for this skill: {skill.folder}\n\n")
        if skill.folder
        else content
    )
