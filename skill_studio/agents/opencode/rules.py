"""opencode: any depth in many folders, all read at once, and switched by permission rules."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from skill_studio.agents.opencode.permissions import Permissions, rule_edits
from skill_studio.agents.shared import listing_xml, refusals, verdicts
from skill_studio.agents.shared.folder_lister import FolderLister, Verdict
from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.agents.shared.folder_scanner import FolderScanner
from skill_studio.core.arguments import split_arguments
from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.collation import sort_key
from skill_studio.core.header import Document, Header
from skill_studio.core.marked import Mark, MarkedText, Replacement
from skill_studio.core.parser import Dialect, quoting
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.core.snippets import Snippet
from skill_studio.core.steps import Caller
from skill_studio.core.substitution import Syntax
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
from skill_studio.sources.json_files import as_dict, as_texts, read_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders
from skill_studio.sources.servers import Server, read_servers, switched_off
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_FILES = ("opencode.json", "opencode.jsonc")
_SHARED = (".agents", ".claude")
_PLACEHOLDER = re.compile(r"\$(?:([0-9]{1,9})(?![0-9])|ARGUMENTS)")
_SNIPPET = re.compile(r"!`([^`]+)`")
_SKIPPED_BY = {
    "OPENCODE_DISABLE_EXTERNAL_SKILLS": _SHARED,
    "OPENCODE_DISABLE_CLAUDE_CODE": (".claude",),
    "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS": (".claude",),
}


def _repair(source: str) -> str:
    """Its parser takes a line that is indented by tabs as not indented at all."""
    quoted = quoting(source, lambda indent, value: value if ":" in value and not indent else None)
    return re.sub(r"(?m)^\t+", "", quoted)


ABOUT = About(
    name="opencode",
    title="opencode",
    basis="recorded from 1.19.5",
    markers=("~/.config/opencode", "~/.opencode", ".opencode", *_FILES),
)
PARSER = Dialect(_repair)


class OpencodeScanner(FolderScanner):
    project_roots = (".opencode/skills", ".opencode/skill", ".agents/skills", ".claude/skills")
    looks_inside_skills = True

    def own_folder(self, world: World) -> Path:
        return _own_folder(world)

    def _own_folders(self, world: World) -> list[Path]:
        return list(
            filter(
                None,
                (
                    self.own_folder(world),
                    world.home / ".opencode",
                    world.env_path("OPENCODE_CONFIG_DIR"),
                ),
            )
        )

    def read_settings(self, world: World, reader: Reader) -> Settings:
        (user, *more), project = self._own_folders(world), project_folders(world)
        folders = [*reversed(project), *(folder / ".opencode" for folder in project), *more]
        paths = [
            *(user / name for name in ("config.json", *_FILES)),
            world.env_path("OPENCODE_CONFIG"),
        ]
        paths += (folder / name for folder in folders for name in _FILES)
        return Settings(
            tuple(read_json(path, reader, comments=True) for path in dict.fromkeys(paths) if path)
        )

    def read_servers(self, world: World, settings: Settings, reader: Reader) -> Iterator[Server]:
        for name, (value, path) in settings.table("mcp").items():
            given = as_dict(value)
            program, *args = as_texts(given.get("command")) or [""]
            config = given | {
                "type": None,
                "command": program,
                "args": args,
                "env": given.get("environment"),
            }
            scope = "user" if path.parent in self._own_folders(world) else "project"
            enabled = settings.get("mcp", name, "enabled")
            for server in read_servers({name: config}, scope, path):
                if enabled and enabled.value is False:
                    server = switched_off(server, f"mcp.{name}.enabled", enabled.path)
                yield server

    def other_roots(self, world: World, settings: Settings) -> Iterator[Root]:
        yield from (
            Root(Tier.USER, each / name)
            for each in self._own_folders(world)
            for name in ("skills", "skill")
        )
        yield from (Root(Tier.USER, world.home / name / "skills") for name in _SHARED)
        listed = settings.get("skills", "paths")
        for path in map(world.path, as_texts(listed.value) if listed else ()):
            yield Root(Tier.PROJECT if world.relative(path) else Tier.USER, path)

    def excluded(self, world: World, settings: Settings, skills: list[Skill]) -> Iterator[Skill]:
        given = [
            variable
            for variable in _SKIPPED_BY
            if world.env.get(variable, "").lower() in ("1", "true")
        ]
        skipped = {folder: variable for variable in given for folder in _SKIPPED_BY[variable]}
        for skill in skills:
            if (
                skipped
                and skill.state is State.ACTIVE
                and (folder := _holder(skill.root)) in skipped
            ):
                text = f"{skipped[folder]} is set, so opencode does not read {folder}/skills."
                skill = skill.because(
                    State.NOT_LOADED, Reason(Cause.OTHER_AGENT_FOLDER, text, key=skipped[folder])
                )
            yield skill

    def description_of(self, header: Header) -> str:
        return header.text("description")

    def skips(self, found: Found, root: Root) -> Reason | None:
        return None if _holder(root) in _SHARED else refusals.hidden_folder(self.about.title, found)

    def rejects(self, skill: Skill) -> Reason | None:
        return (
            refusals.unparsed(self.about.title, skill.header)
            or refusals.missing(self.about.title, skill.header, "name")
            or refusals.mistyped(self.about.title, skill.header, str, "name", "description")
        )


class OpencodeLister(FolderLister):
    def among(self, rivals: list[Skill], skill: Skill, world: World) -> Skill:
        """One copy stands for the name, so that it is listed once."""
        other = rivals[1] if skill is rivals[0] else rivals[0]
        text = (
            f"The skill at {world.pretty(other.path or '')} is also named {skill.name}. "
            "opencode reads all copies at once, so which one it keeps can change from run to run."
        )
        race = Reason(Cause.NAME_RACE, text, key="name")
        return skill.noting(race) if skill is rivals[0] else skill.because(State.SHADOWED, race)

    def ordered(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        return sorted(skills, key=lambda skill: sort_key(skill.name))

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        rules = Permissions(survey.settings)
        for skill in skills:
            if (rule := rules.deciding(skill.name)) and rule.action == "deny":
                text = f'The permission rule "{rule.pattern}": "deny" covers {skill.name}, which switches it off.'
                yield State.OFF, Reason(Cause.DENIED, text, rule.path, rule.pattern)
            else:
                yield (
                    None
                    if "description" in skill.header.frontmatter.values
                    else verdicts.undescribed(self.about.title)
                )

    def entry(self, survey: Survey, skill: Skill) -> str:
        return listing_xml.tagged(
            "  ", "    ", name=skill.name, description=skill.description, location=skill.path
        )

    def listing_text(self, announced: Listing) -> str:
        return listing_xml.available_skills(
            "When a task fits a skill, load it with the skill tool.", announced.lines
        )


class OpencodeRunner(FolderRunner):
    syntax = Syntax(first_position=1, keeps_missing=False, has_names=False, spares_lookalikes=False)
    tool = by_name("skill", "name")
    trace_assumption = "The skill tool's result was read in opencode's source. The list of supporting files is left out."

    def snippets(self, text: str) -> list[Snippet]:
        return [Snippet(*each.span(), each[1]) for each in _SNIPPET.finditer(text)]

    def runs_snippets(self, survey: Survey, skill: Skill) -> bool:
        return skill.tier is not Tier.MCP

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        if skill.tier is Tier.MCP:
            return super().render(survey, skill, document, typed)
        body = document.body.strip()
        values, found = (
            [each.value for each in split_arguments(typed)],
            list(_PLACEHOLDER.finditer(body)),
        )
        highest = max((int(each[1]) for each in found if each[1]), default=0)
        texts = (_argument(values, int(each[1]), highest) if each[1] else typed for each in found)
        content = MarkedText(body).replaced(
            Replacement(*each.span(), text, Mark.VALUE if text else Mark.UNFILLED)
            for each, text in zip(found, texts, strict=True)
        )
        if skill.folder:
            content = content.with_suffix(
                f"\n\nBase directory for this skill: {skill.folder}", Mark.ADDED
            )
        if typed and not found:
            content = content.with_suffix("\n\n", Mark.ADDED).with_suffix(
                typed, Mark.VALUE, "$ARGUMENTS"
            )
        return content.marking(
            (*each.span(), Mark.SHELL) for each in _SNIPPET.finditer(content.text)
        )

    def admit(
        self, survey: Survey, skill: Skill, caller: Caller, rendered: MarkedText
    ) -> Admission:
        rule = Permissions(survey.settings).deciding(skill.name)
        if caller is Caller.MODEL and skill.state.is_listed and rule and rule.action == "ask":
            text = f'The permission rule "{rule.pattern}": "ask" covers it, so the model\'s call needs approval.'
            return Admission(Outcome.ASKS, Reason(Cause.ASKS, text, rule.path, rule.pattern))
        return super().admit(survey, skill, caller, rendered)

    def load(self, survey: Survey, skill: Skill, content: str) -> Load:
        parts = (
            f"# Skill: {skill.name}",
            content,
            f"Base directory for this skill: {skill.folder}",
        )
        result = (
            f'<skill_content name="{skill.name}">\n' + "\n\n".join(parts) + "\n</skill_content>"
        )
        return Load({"name": skill.name}, "Takes the body that it read at the start", result)


def _own_folder(world: World) -> Path:
    return (world.env_path("XDG_CONFIG_HOME") or world.home / ".config") / "opencode"


def switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    folder = _own_folder(survey.world) if scope is Tier.USER else survey.world.cwd
    existing = [
        file.path for file in survey.settings.files if file.exists and file.path.parent == folder
    ]
    return rule_edits(
        survey,
        existing[-1] if existing else folder / _FILES[0],
        [skill.name for skill in skills],
        is_denied=level == OFF,
    )


def _holder(root: Root) -> str:
    return root.path.parent.name if root.path else ""


def _argument(values: list[str], position: int, highest: int) -> str:
    """The highest position takes all the rest. Beside others, $0 reads past the start of a JavaScript array."""
    if position == highest:
        return " ".join(values[position - 1 :])
    return "".join(values[position - 1 : position]) if position else "undefined"
