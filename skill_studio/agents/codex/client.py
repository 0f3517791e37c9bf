"""Asking the installed Codex for the messages that it would send."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit

from skill_studio.agents.codex.config import own_folder
from skill_studio.agents.shared.offline_client import rows_in
from skill_studio.core.skill import Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import (
    Answer,
    ClientEnvironment,
    Driver,
    FileVocabulary,
    ListedSkill,
    version_in,
)
from skill_studio.sources import mirror
from skill_studio.sources.folders import list_folder
from skill_studio.sources.json_files import as_dict, as_list, as_text, read_json, read_toml
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.world import MANAGED_DIR_VARIABLE, World

SYSTEM_FOLDER = Path("/etc/codex")
_KEYS = (
    "model",
    "model_context_window",
    "features",
    "skills",
    "plugins",
    "projects",
    "project_root_markers",
)
_GUARDS = (
    "features.hooks=false",
    # A snapshot starts the user's shell, and with it their start-up files.
    "features.shell_snapshot=false",
    "analytics.enabled=false",
    "notify=[]",
    'model_provider="openai"',
    'otel.exporter="none"',
    'otel.trace_exporter="none"',
    'otel.metrics_exporter="none"',
    'cli_auth_credentials_store="file"',
    'mcp_oauth_credentials_store="file"',
)
_MANAGED_FILES = ("managed_config.toml", "requirements.toml")
_ADDRESS_KEYS = ("openai_base_url", "chatgpt_base_url")
_RUNNING_KEYS = ("mcp_servers", "hooks", "notify", "otel", "model_provider", *_ADDRESS_KEYS)
_MANIFEST_KEYS = ("name", "version", "description", "skills")
_ROOT = re.compile(r"^- `(r[0-9]+)` = `(.*)`$", re.MULTILINE)
_ENTRY = re.compile(r"^- (?P<name>.+?): (?P<text>.*?) ?\(file: (?P<file>.*)\)$", re.MULTILINE)
_WORDS = """
    codex codex-plugin claude-plugin cursor-plugin config openai policy
    allow_implicit_invocation model model_context_window features omit_skill_descriptions
    include_instructions bundled max_context_tokens trust_level trusted untrusted
    project_root_markers git
"""
_TABLES = "plugins projects"


class CodexDriver(Driver):
    title = "Codex"
    release = "0.177.3"
    limits = (
        "This is what the model is sent at the start. Codex's own folder is a scratch copy, whose "
        "path counts against the budget, so a full listing may be cut a few tokens apart."
    )
    vocabulary = FileVocabulary(_WORDS.split(), _TABLES.split(), ("agents/openai.yaml",))
    is_what_is_sent = True

    def hazards(self, catalog: Catalog) -> list[str]:
        found = []
        chosen = catalog.world.managed_dir or catalog.world.env_path(MANAGED_DIR_VARIABLE)
        for folder in dict.fromkeys((SYSTEM_FOLDER, chosen or SYSTEM_FOLDER)):
            for name in _MANAGED_FILES:
                file = read_toml(folder / name, Reader())
                if keys := ", ".join(mirror.only(file.data, _RUNNING_KEYS)):
                    found.append(f"{file.path} overrides our guards, and sets {keys}.")
        return found

    def variables(self, world: World) -> dict[str, str]:
        return mirror.only(dict(world.env), ["CODEX_HOME"])

    def ask(self, catalog: Catalog, environment: ClientEnvironment) -> Answer:
        world = catalog.world
        environment.tracker.report("Copying settings and plugins…", 0.1)
        folder = environment.scratch / "c"
        _lay(own_folder(world), folder, environment)
        env = {**environment.env, "CODEX_HOME": str(folder)}
        words = ["debug", "prompt-input"]
        for setting in _overrides(world, environment):
            words += ["-c", setting]
        environment.tracker.report(f"Asking {self.title} for its listing…", 0.3)
        messages = rows_in(environment.run(words, env, world.cwd), self.title)
        entries = tuple(_entries(_instructions(messages), environment.scratch))
        return Answer(version_in(environment.run(["--version"], env, world.cwd)), entries)

    def expected(self, catalog: Catalog) -> list[ListedSkill]:
        entries = []
        for entry in catalog.listing.entries:
            skill = catalog.by_id[entry.skill_id]
            seen = ListedSkill(skill.name, entry.line, entry.text.strip(), file=skill.real_path)
            if skill.tier is Tier.BUNDLED:
                entries.append(seen._replace(file="", has_known_text=False))
            elif skill.tier is not Tier.MCP:
                entries.append(seen)
        return entries


def _lay(source: Path, folder: Path, environment: ClientEnvironment) -> None:
    settings = read_toml(source / "config.toml", Reader())
    kept = mirror.only(settings.data, _KEYS)
    # A plugin's table may also set up its servers.
    if plugins := as_dict(kept.get("plugins")):
        kept["plugins"] = {
            name: mirror.only(as_dict(table), ["enabled"]) for name, table in plugins.items()
        }
    mirror.write(folder / "config.toml", "[ broken" if settings.error else tomlkit.dumps(kept))
    # Codex writes its built-in skills into this folder, so each entry is linked by itself.
    for entry in list_folder(source / "skills"):
        if entry.name == ".system":
            continue
        if entry.is_file(follow_symlinks=False):
            mirror.copy(Path(entry.path), folder / "skills" / entry.name, environment.tracker)
        else:
            mirror.link(Path(entry.path), folder / "skills" / entry.name)
    mirror.copy(source / "plugins/cache", folder / "plugins/cache", environment.tracker)
    for path in folder.glob("plugins/cache/*/*/*/.*-plugin/plugin.json"):
        manifest = read_json(path, Reader())
        mirror.write_settings(manifest, path, mirror.only(manifest.data, _MANIFEST_KEYS))


def _overrides(world: World, environment: ClientEnvironment) -> Iterator[str]:
    yield from _GUARDS
    # Even this command opens a connection to the model.
    yield from (f'{key}="{environment.url}"' for key in _ADDRESS_KEYS)
    if servers := ",".join(_stopped_servers(world, environment.url)):
        yield f"mcp_servers={{{servers}}}"
    if world.model:
        yield f"model={json.dumps(world.model, ensure_ascii=False)}"
    if world.budget:
        yield f"skills.max_context_tokens={world.budget}"


def _stopped_servers(world: World, url: str) -> Iterator[str]:
    """The settings that stop the servers of files that cannot be copied.

    Each needs a transport, in case its file is unread.
    """
    folders = [SYSTEM_FOLDER, *(each / ".codex" for each in (*world.cwd.parents[::-1], world.cwd))]
    servers: dict[str, Any] = {}
    for folder in folders:
        servers |= as_dict(read_toml(folder / "config.toml", Reader()).data.get("mcp_servers"))
    for name, server in servers.items():
        transport = f'url="{url}"' if "url" in as_dict(server) else 'command="-"'
        yield f"{json.dumps(name, ensure_ascii=False)}={{enabled=false,{transport}}}"


def _instructions(messages: list[dict[str, Any]]) -> str:
    for message in messages:
        for block in as_list(message.get("content")):
            text = as_text(as_dict(block).get("text"))
            if text.startswith("<skills_instructions>"):
                return text
    return ""


def _entries(instructions: str, scratch: Path) -> Iterator[ListedSkill]:
    roots: Mapping[str, str] = dict(_ROOT.findall(instructions))
    for entry in _ENTRY.finditer(instructions):
        root, _, rest = entry["file"].partition("/")
        path = Path(roots[root], rest) if root in roots else Path(entry["file"])
        file = real(path)
        is_copy = Path(file).is_relative_to(scratch)
        yield ListedSkill(
            entry["name"], entry[0], entry["text"].strip(), file="" if is_copy else file
        )


DRIVER = CodexDriver()
