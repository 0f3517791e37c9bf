"""Asking the installed Claude Code what it would send, by having it send that to a mock model."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from skill_studio.agents.about import CLAUDE, CLAUDE_RELEASE
from skill_studio.agents.claude import client_setup
from skill_studio.agents.claude.built_in import ACCOUNT_PREFIX
from skill_studio.agents.claude.client_copy import ScratchConfig
from skill_studio.agents.claude.listing import HEADING
from skill_studio.agents.claude.settings import variable
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import (
    Answer,
    ClientEnvironment,
    Driver,
    FileVocabulary,
    ListedSkill,
)
from skill_studio.sources import mirror
from skill_studio.sources.json_files import as_dict, as_list, as_text, as_texts, parse_object
from skill_studio.sources.world import SETTING_SOURCES, World

STREAMING = ("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
_HOST_VARIABLE = "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"
_ENTRY = re.compile(r"- (?P<name>[^\n]+?)(?: \((?P<alias>\S+)\))?(?:: (?P<text>(?s:.*)))?")
_OPENING = re.compile(rf"(?:\A|<system-reminder>)\s*{re.escape(HEADING)}\n\n")
_WORDS = """
    claude claude-plugin settings workflows synced anthropic-skills marketplace marketplaces
    installed_plugins export const meta whenToUse model env permissions allow deny ask Skill
    name-only user-invocable-only disableBundledSkills disableWorkflows
    skillListingBudgetFraction skillListingMaxDescChars usageCount lastUsedAt
    hasTrustDialogAccepted scope projectPath installPath installLocation directory github git
    repo url owner strict dependencies defaultEnabled skills-dir inline builtin
    entryDeclarations relativeSource lastUpdated installedAt
"""
_TABLES = """
    skillOverrides enabledPlugins skillUsage projects plugins known_marketplaces
    extraKnownMarketplaces
"""
_ALIASES = "opus|opusplan|sonnet|haiku|fable|best|default"
_MODELS = rf"(claude-)?([0-9]-){{0,2}}({_ALIASES})(-[0-9]{{1,8}}){{0,3}}(\[1m\])?"


class ClaudeDriver(Driver):
    title = CLAUDE.title
    release = CLAUDE_RELEASE
    limits = (
        "This is what the model is sent at the start. It leaves out what needs an account "
        "or an MCP server, and the wording of bundled skills is not compared."
    )
    vocabulary = FileVocabulary(_WORDS.split(), _TABLES.split(), models=_MODELS)
    is_what_is_sent = True

    def hazards(self, catalog: Catalog) -> list[str]:
        return list(client_setup.hazards(catalog.world))

    def variables(self, world: World) -> dict[str, str]:
        places = ("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_GIT_BASH_PATH", client_setup.PLUGINS_VARIABLE)
        others = mirror.only(dict(world.env), (*places, *client_setup.PROVIDER_SWITCHES))
        return client_setup.listing_variables(world.env) | others

    def ask(self, catalog: Catalog, environment: ClientEnvironment) -> Answer:
        world = catalog.world
        environment.tracker.report("Copying settings and plugins…", 0.1)
        copy = ScratchConfig(catalog, environment.scratch / "claude")
        copy.lay(environment.tracker)
        pins = client_setup.pins_for(world, copy.folder, environment)
        guards = environment.scratch / "guards.json"
        mirror.write_json(guards, client_setup.guarding_settings(catalog.survey, pins))
        omissions = tuple(copy.omissions(pins, guards))
        words = [*STREAMING, "--no-session-persistence", "--settings", str(guards)]
        words += start_flags(world)
        env = self.variables(world) | pins
        environment.tracker.report(f"Asking {self.title} for its model…", 0.3)
        if model := self._model(catalog, environment, words, env):
            words.append(f"--model={model}")
        environment.tracker.report(f"Asking {self.title} for its listing…", 0.7)
        # The first start may have installed something, and we predict for the user's next one.
        copy.write_records()
        pins[_HOST_VARIABLE] = "1"
        mirror.write_json(guards, client_setup.guarding_settings(catalog.survey, pins))
        printed = environment.run(words, env | pins, world.cwd, user_message("hello"))
        return _answer(_events_in(printed), environment.requests)._replace(omissions=omissions)

    def _model(
        self,
        catalog: Catalog,
        environment: ClientEnvironment,
        words: list[str],
        env: Mapping[str, str],
    ) -> str:
        """The model to start the client with.

        The variable that keeps a message on loopback also hides what an alias stands for.
        """
        world = catalog.world
        settings = catalog.survey.settings
        switches = (variable(name, world, settings) for name in client_setup.PROVIDER_SWITCHES)
        has_provider = any(switch.lower() in ("1", "true") for switch in switches)
        # Providers are pinned off, and without that variable a managed policy outranks the pins.
        if has_provider or self.hazards(catalog):
            predicted = catalog.rules.lister.model(catalog.survey)
            return predicted.name if predicted else ""
        chosen = [f"--model={world.model}"] if world.model else []
        asked = "".join(map(_control_request, ("initialize", "get_settings")))
        for event in _events_in(environment.run([*words, *chosen], env, world.cwd, asked)):
            response = as_dict(as_dict(event.get("response")).get("response"))
            if model := as_text(as_dict(response.get("applied")).get("model")):
                return model
        return world.model or ""

    def expected(self, catalog: Catalog) -> list[ListedSkill]:
        """The entries that the client should list.

        The budget is shared out again, without the skills that this client cannot have.
        """
        skills = tuple(filter(_is_within_reach, catalog.survey.skills))
        catalog = Catalog.of(catalog.rules, replace(catalog.survey, skills=skills), catalog.reader)
        names = {skill.name for skill in skills}
        return [
            _parsed_entry(entry.line, names)._replace(
                has_known_text=catalog.by_id[entry.skill_id].tier is not Tier.BUNDLED
            )
            for entry in catalog.listing.entries
        ]

    def recording(
        self, entries: Sequence[ListedSkill], own_names: Collection[str]
    ) -> dict[str, object]:
        """The entries as a recorded case stores them, less bundled text, which is not ours."""
        listing = []
        for entry in entries:
            is_bundled_text = entry.text and entry.name not in own_names
            listing.append(f"- {entry.name}: *" if is_bundled_text else entry.line)
        return {"expect": {"listing": listing, "steps": []}}


def _is_within_reach(skill: Skill) -> bool:
    is_scheduler = skill.tier is Tier.BUNDLED and skill.name == "schedule"
    needs_account = is_scheduler or skill.name.startswith(f"{ACCOUNT_PREFIX}:")
    return skill.tier is not Tier.MCP and not needs_account


def start_flags(world: World) -> Iterator[str]:
    """The flag that keeps servers from starting, and the user's own but the model and settings."""
    # The client refuses this flag beside a managed list of servers, which is a hazard.
    if not os.path.exists(client_setup.system_folder(world) / "managed-mcp.json"):
        yield "--strict-mcp-config"
    yield from (f"--add-dir={folder}" for folder in world.added_dirs)
    yield from (f"--plugin-dir={folder}" for folder in world.plugin_dirs)
    yield from (f"--disallowedTools={tool}" for tool in world.disallowed_tools)
    if world.setting_sources != SETTING_SOURCES:
        yield f"--setting-sources={','.join(world.setting_sources)}"
    if world.permission_mode:
        yield f"--permission-mode={world.permission_mode}"
    if world.skills_off_by:
        yield world.skills_off_by


def user_message(content: str | list[dict[str, str]]) -> str:
    return json.dumps({"type": "user", "message": {"role": "user", "content": content}}) + "\n"


def _control_request(subtype: str) -> str:
    request = {"type": "control_request", "request_id": subtype, "request": {"subtype": subtype}}
    return json.dumps(request) + "\n"


def _events_in(printed: str) -> list[dict[str, Any]]:
    return [parse_object(line.encode())[0] for line in printed.split("\n")]


def _answer(events: list[dict[str, Any]], requests: list[dict[str, Any]]) -> Answer:
    if not requests:
        said = "".join(as_text(event.get("result")) for event in events)[:300]
        raise StudioError(f"The client sent nothing to the mock model. {said}".strip())
    start = next((event for event in events if "claude_code_version" in event), {})
    names = {*as_texts(start.get("slash_commands")), *as_texts(start.get("skills"))}
    entries = _entries(_listing_in(requests), names)
    return Answer(as_text(start.get("claude_code_version")), entries, as_text(start.get("model")))


def _listing_in(requests: list[dict[str, Any]]) -> str:
    """The listing in the client's requests.

    A CLAUDE.md may quote the heading, so one that opens a reminder is preferred.
    """
    texts = [text for request in requests for text in _texts(request) if HEADING in text]
    for text in texts:
        if opening := _OPENING.search(text):
            return text[opening.end() :]
    return texts[-1].rpartition(f"{HEADING}\n\n")[2] if texts else ""


def _texts(request: dict[str, Any]) -> Iterator[str]:
    for message in as_list(request.get("messages")):
        content = as_dict(message).get("content")
        yield as_text(content)
        yield from (as_text(as_dict(block).get("text")) for block in as_list(content))


def _entries(text: str, names: Collection[str]) -> tuple[ListedSkill, ...]:
    """The entries of a listing's text.

    Older releases keep a description's own lines, blank ones and dashes too.
    """
    block = text.partition("\n</system-reminder>")[0]
    if not block.startswith("- "):
        return ()
    entries: list[str] = []
    for piece in re.split(r"\n(?=- )", block):
        if not entries or _opens_entry(piece, entries[-1], names):
            entries.append(piece)
        else:
            entries[-1] += f"\n{piece}"
    entries[-1] = entries[-1].partition("\n\n")[0]
    return tuple(_parsed_entry(entry, names) for entry in entries)


def _opens_entry(piece: str, entry_before: str, names: Collection[str]) -> bool:
    name = _parsed_entry(piece.partition("\n")[0], names).name
    if name in names:
        return True
    is_past_blank_line = "\n\n" in f"{entry_before}\n"
    return " " not in name and not is_past_blank_line


def _parsed_entry(line: str, names: Collection[str]) -> ListedSkill:
    head, _, text = line.removeprefix("- ").partition(": ")
    parts = _ENTRY.fullmatch(line)
    if head in names or parts is None:
        return ListedSkill(head, line, text)
    return ListedSkill(parts["name"], line, parts["text"] or "", parts["alias"] or "")


DRIVER = ClaudeDriver()
