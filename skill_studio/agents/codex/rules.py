"""Codex: every copy of a name is listed with its file, and by default without its description."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from skill_studio.agents.shared import refusals, setting_edits
from skill_studio.agents.shared.folder_lister import FolderLister, Verdict
from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.agents.shared.folder_scanner import FolderScanner
from skill_studio.core import yaml12
from skill_studio.core.budget import Entry, Listing, in_turns
from skill_studio.core.cause import Cause, FileFault, Reason, Rival
from skill_studio.core.errors import StudioError
from skill_studio.core.frontmatter import Frontmatter
from skill_studio.core.header import Document, Header, document_from
from skill_studio.core.marked import MarkedText
from skill_studio.core.parser import Dialect, quoting
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.engine.ruleset import ON, About, Model, SettingEdit
from skill_studio.engine.survey import Survey
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import as_dict, as_list, as_number, as_text, read_toml
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.servers import Server, read_servers, switched_off
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import MANAGED_DIR_VARIABLE, World

_WINDOW, _PERCENT, _BYTES_PER_TOKEN, _LONGEST_NAME, _LONGEST_TEXT = 272_000, 2, 4, 64, 1_024
_RULES, _OMITS = ("skills", "config"), ("features", "omit_skill_descriptions")
_POLICY_FILE, _POLICY = "agents/openai.yaml", "allow_implicit_invocation"
_ORDER = (Tier.BUNDLED, Tier.MANAGED, Tier.PROJECT, Tier.USER, Tier.MCP)


def _quoted(indent: str, value: str) -> str | None:
    text = re.split(r"(?:^|\s)#", value, maxsplit=1)[0].rstrip()
    return (
        text
        if re.search(r":\s", text) or (text.startswith(tuple("[{@`")) and _yaml(text) is None)
        else None
    )


def _yaml(text: str) -> object:
    try:
        return yaml12.parse(text, checks_indent=False).value
    except yaml12.YamlError:
        return None


ABOUT = About(
    name="codex",
    title="Codex",
    basis="recorded from 0.177.3; the budget was only read",
    markers=("$CODEX_HOME", "~/.codex", ".codex"),
    ranks=_ORDER,
    fields=frozenset({"name", "description", "metadata"}),
)


class CodexParser(Dialect):
    def read(self, data: bytes) -> Document:
        text = data.decode("utf-8", "replace")
        document = document_from(text, _as_written(self.frontmatter(text), text), len(data))
        fault = _encoding_fault(data, text)
        return (
            replace(document, header=replace(document.header, encoding_fault=fault))
            if fault
            else document
        )


PARSER = CodexParser(
    lambda source: quoting(source, _quoted), unique_keys=("name", "description", "metadata")
)


class CodexScanner(FolderScanner):
    project_roots = (".agents/skills", ".codex/skills")
    deepest = 6
    looks_inside_skills = True
    moved_by = ("CODEX_HOME", ".codex")

    def read_settings(self, world: World, reader: Reader) -> Settings:
        return Settings((read_toml(self.own_folder(world) / "config.toml", reader),))

    def read_servers(self, world: World, settings: Settings, reader: Reader) -> Iterator[Server]:
        for table, path in settings.each("mcp_servers"):
            servers = {
                name: as_dict(each) | {"headers": as_dict(each).get("http_headers")}
                for name, each in as_dict(table).items()
            }
            for server in read_servers(servers, "user", path):
                if servers[server.name].get("enabled") is False:
                    server = switched_off(server, f"mcp_servers.{server.name}.enabled", path)
                yield server

    def other_roots(self, world: World, settings: Settings) -> Iterator[Root]:
        yield from (
            Root(Tier.USER, folder / "skills")
            for folder in (world.home / ".agents", self.own_folder(world))
        )
        yield Root(Tier.BUNDLED, self.own_folder(world) / "skills/.system")
        yield Root(
            Tier.MANAGED,
            (world.managed_dir or world.env_path(MANAGED_DIR_VARIABLE) or Path("/etc/codex"))
            / "skills",
        )

    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        skill = super().read_skill(found, root, reader)
        if (
            skill.state is State.ACTIVE
            and reader.parsed(file := found.path.parent / _POLICY_FILE, _is_explicit_only) is True
        ):
            text = f"{_POLICY_FILE} sets policy.{_POLICY} to false, so only naming ${skill.name} runs it."
            return skill.noting(Reason(Cause.USER_ONLY, text, file, _POLICY))
        return skill

    def name_of(self, header: Header, found: Found) -> str:
        return " ".join(header.name.split()) or os.path.basename(os.path.dirname(found.real_path))

    def description_of(self, header: Header) -> str:
        return " ".join(header.description.split())

    def skips(self, found: Found, root: Root) -> Reason | None:
        text = f"{found.path.name} is itself a link, and Codex follows only links to folders."
        return refusals.hidden_folder(self.about.title, found) or (
            Reason(Cause.LINK_SKIPPED, text) if os.path.islink(found.path) else None
        )

    def rejects(self, skill: Skill) -> Reason | None:
        title, header = self.about.title, skill.header
        given = [
            key
            for key in ("name", "description", "metadata")
            if header.frontmatter.values.get(key) is not None
        ]
        return (
            refusals.misencoded(title, header)
            or refusals.unparsed(title, header)
            or refusals.mistyped(title, header, str, *(key for key in given if key != "metadata"))
            or refusals.mistyped(title, header, dict, *(key for key in given if key == "metadata"))
            or refusals.too_long(title, "name", len(skill.name), _LONGEST_NAME)
            or (
                None
                if skill.description
                else refusals.bad_value(title, "it has no description", "description")
            )
        )


class CodexLister(FolderLister):
    def among(self, rivals: list[Skill], skill: Skill, world: World) -> Skill:
        text = f"The skill at {world.pretty(rivals[0].path or '')} is also named {skill.name}: Codex lists them all."
        return (
            skill
            if skill is rivals[0]
            else skill.noting(Reason(Cause.NEAR_COPY, text, facts=Rival(rivals[0].id)))
        )

    def ordered(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        return sorted(
            skills, key=lambda skill: (_ORDER.index(skill.tier), skill.name, skill.real_path)
        )

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        file, rules = (
            survey.settings.files[0].path,
            _last_rules(survey, as_list(survey.settings.value(*_RULES))),
        )
        text = f"Codex lists only names and files, unless {'.'.join(_OMITS)} is false in {survey.world.pretty(file)}."
        omitted = Reason(Cause.DESCRIPTIONS_OMITTED, text, file, ".".join(_OMITS))
        usual = None if survey.settings.value(*_OMITS) is False else (State.NAME_ONLY, omitted)
        for skill in skills:
            if not _is_enabled(rules, skill):
                text = f"A [[skills.config]] entry sets enabled = false for {skill.name}, which switches it off."
                yield State.OFF, Reason(Cause.OVERRIDDEN, text, file, ".".join(_RULES))
            else:
                yield next(
                    ((State.USER_ONLY, note) for note in skill.notes if note.key == _POLICY), usual
                )

    def model(self, survey: Survey) -> Model:
        name = (
            survey.world.model or as_text(survey.settings.value("model")) or "Codex's default model"
        )
        window = int(as_number(survey.settings.value("model_context_window")) or 0)
        return Model(name, window if window > 0 else _WINDOW, _BYTES_PER_TOKEN)

    def longest_text(self, survey: Survey) -> int:
        return _LONGEST_TEXT

    def entry(self, survey: Survey, skill: Skill) -> str:
        return _line(skill, _text(skill))

    def _budget(self, survey: Survey) -> int:
        return survey.world.budget or max(self.model(survey).window * _PERCENT // 100, 1)

    def fitted(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        room, dropped = self._budget(survey), set()
        for skill in (skill for skill in skills if skill.state.is_listed):
            if (cost := _tokens(_line(skill, ""))) <= room:
                room -= cost
            else:
                dropped.add(skill.id)
        bare = Reason(
            Cause.OVER_BUDGET,
            "It is listed without its description, because not even every name fits.",
        )

        def squeezed(skill: Skill) -> Skill:
            return (
                skill.because(State.NAME_ONLY, bare)
                if dropped and skill.state is State.ACTIVE
                else skill
            )

        return [
            self.crowded_out(skill) if skill.id in dropped else squeezed(skill) for skill in skills
        ]

    def allocate(self, survey: Survey, skills: Sequence[Skill]) -> Listing:
        texts, budget = [_text(skill) for skill in skills], self._budget(survey)
        allowed = [
            len(text) * (skill.state is State.ACTIVE)
            for skill, text in zip(skills, texts, strict=True)
        ]
        lengths = in_turns(
            allowed, lambda at, length: _tokens(_line(skills[at], texts[at][:length])), budget
        )
        entries = (
            Entry(
                skill.id,
                line := _line(skill, text[:length]),
                _tokens(line),
                _tokens(_line(skill, text)),
                text[:length],
            )
            for skill, text, length in zip(skills, texts, lengths, strict=True)
        )
        return Listing(tuple(entries), budget, "tokens", separator=0)

    def listing_text(self, announced: Listing) -> str:
        instruction = "Each skill below is a file of instructions. When a task fits one, open its file and follow it."
        return "\n".join([instruction, "", *announced.lines]) if announced.entries else ""


class CodexRunner(FolderRunner):
    trace_assumption = "Codex speaks another API, and its model opens the file with a shell command; read_file stands in."

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return MarkedText(document.text)


def switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    """Only the user's file has the setting, so the entry names the skill's path."""
    file = survey.settings.files[0].path
    before = as_list(setting_edits.value_in(survey.settings, file, *_RULES))
    for skill in skills:
        if not skill.real_path:
            raise StudioError(f"Codex switches a skill by its file, and {skill.name} has none.")

    def unmet(entries: list[Any]) -> list[str]:
        rules = _last_rules(survey, entries)
        return [each.real_path for each in skills if _is_enabled(rules, each) != (level == ON)]

    changing = {("path", path) for path in unmet(before)}
    if not changing:
        return []
    after = [rule for rule in before if _selector(survey, rule) not in changing]
    after += [{"path": path, "enabled": level == ON} for path in dict.fromkeys(unmet(after))]
    return [setting_edits.list_edit(file, _RULES, after)]


def _encoding_fault(data: bytes, text: str) -> FileFault | None:
    has_replaced_bytes = "\ufffd" in text and text.encode() != data
    if has_replaced_bytes:
        return FileFault.NOT_UTF8
    if text.startswith("\ufeff"):
        return FileFault.BYTE_ORDER_MARK
    return None


def _as_written(frontmatter: Frontmatter, text: str) -> Frontmatter:
    """Where Codex wants text, it takes a number or a boolean letter for letter."""
    for key in ("name", "description"):
        if isinstance(frontmatter.values.get(key), float | bool) and (
            place := frontmatter.places.get(key)
        ):
            written = text[: frontmatter.end].split("\n")[place.end_line - 1][
                place.value_column : place.end_column
            ]
            frontmatter = replace(frontmatter, values={**frontmatter.values, key: written})
    return frontmatter


def _is_explicit_only(data: bytes) -> bool:
    return (
        as_dict(as_dict(_yaml(data.decode("utf-8-sig", "replace"))).get("policy")).get(_POLICY)
        is False
    )


def _selector(survey: Survey, rule: object) -> tuple[str, str] | None:
    """An entry counts only with exactly one of `path` and `name`."""
    path, name = as_text(as_dict(rule).get("path")), as_text(as_dict(rule).get("name")).strip()
    if bool(path) == bool(name):
        return None
    return (
        ("name", name)
        if name
        else (
            "path",
            real(replace(survey.world, cwd=survey.settings.files[0].path.parent).path(path)),
        )
    )


def _last_rules(survey: Survey, rules: list[Any]) -> dict[tuple[str, str] | None, tuple[int, bool]]:
    return {
        _selector(survey, rule): (at, as_dict(rule).get("enabled") is not False)
        for at, rule in enumerate(rules)
    }


def _is_enabled(rules: dict[tuple[str, str] | None, tuple[int, bool]], skill: Skill) -> bool:
    """The last entry that matches decides."""
    return max(
        rules.get(selector, (-1, True))
        for selector in (("name", skill.name), ("path", skill.real_path))
    )[1]


def _text(skill: Skill) -> str:
    if skill.cause is Cause.DESCRIPTIONS_OMITTED:
        return ""
    text = skill.description
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 3] + "..."


def _line(skill: Skill, text: str) -> str:
    return (
        f"- {skill.name}: {text}{' ' if text else ''}(file: {skill.real_path.replace(os.sep, '/')})"
    )


def _tokens(line: str) -> int:
    return -(-(len(line.encode("utf-8", "replace")) + 1) // _BYTES_PER_TOKEN)
