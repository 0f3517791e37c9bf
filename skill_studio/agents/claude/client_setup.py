"""What Claude Code is started with, so that it runs nothing, leaks nothing and changes nothing."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from skill_studio.agents.claude.places import managed_dir
from skill_studio.core.secrets import redact_text
from skill_studio.engine.driver import ClientEnvironment
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import JsonFile, as_dict, as_texts, read_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import main_checkout, repository_root
from skill_studio.sources.stand_ins import HELPER_ENDINGS
from skill_studio.sources.world import World

PROVIDER_SWITCHES = tuple(f"CLAUDE_CODE_USE_{name}" for name in ("BEDROCK", "VERTEX", "FOUNDRY"))
PLUGINS_VARIABLE = "CLAUDE_CODE_PLUGIN_CACHE_DIR"
# The user's variables that reach the client. None can name a host, a program or a credential.
_BEARS_ON_LISTING = re.compile(
    r"ANTHROPIC_(DEFAULT_([A-Z]+_)?)?MODEL|SLASH_COMMAND_TOOL_CHAR_BUDGET"
    r"|(CLAUDE_CODE_)?DISABLE_[A-Z0-9_]+"
    r"|CLAUDE_CODE_(MAX_CONTEXT_TOKENS|PLUGIN_DIRS|PLUGIN_SEED_DIR|SIMPLE|SAFE_MODE)"
)
QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "DISABLE_AUTOUPDATER": "1",
}
_PINS = {
    "ANTHROPIC_API_KEY": "made-up",
    "ANTHROPIC_AUTH_TOKEN": "",
    "ANTHROPIC_CUSTOM_HEADERS": "",
    "CLAUDE_CODE_OAUTH_TOKEN": "",
    "CLAUDE_CODE_ENABLE_TELEMETRY": "0",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    **QUIET,
    **dict.fromkeys(PROVIDER_SWITCHES, "0"),
}
_GUARDS = {
    "disableAllHooks": True,
    "disableSkillShellExecution": True,
    "apiKeyHelper": "",
    "otelHeadersHelper": "",
    "proxyAuthHelper": "",
    "awsAuthRefresh": "",
    "awsCredentialExport": "",
    "gcpAuthRefresh": "",
}
# One value that the client rejects would take the guards down with it, so only these join them.
_GIVEN_KINDS: dict[str, type | tuple[type, ...]] = {
    "model": str,
    "disableBundledSkills": bool,
    "disableWorkflows": bool,
    "enableWorkflows": bool,
    "skillListingBudgetFraction": (int, float),
    "skillListingMaxDescChars": (int, float),
    "skillOverrides": dict,
    "enabledPlugins": dict,
}
_MAC_POLICY = "com.anthropic.claudecode.plist"
_WINDOWS_POLICY = r"SOFTWARE\Policies\ClaudeCode"


def listing_variables(env: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in env.items() if _BEARS_ON_LISTING.fullmatch(name)}


def system_folder(world: World) -> Path:
    """The managed folder that the client reads, whichever one we were told to read."""
    return managed_dir(replace(world, managed_dir=None, env={}))


def hazards(world: World) -> Iterator[str]:
    """The reasons why the client cannot start safely: managed settings outrank our guards."""
    for folder in dict.fromkeys((system_folder(world), managed_dir(world))):
        drop_ins = sorted(folder.glob("managed-settings.d/*.json"))
        for path in (folder / "managed-settings.json", *drop_ins):
            yield from _hazards_in(read_json(path, Reader()))
        servers = read_json(folder / "managed-mcp.json", Reader())
        if names := ", ".join(as_dict(servers.data.get("mcpServers"))):
            yield f"{servers.path} has MCP servers, which may start: {names}."
    for place in _unread_policies(world):
        yield f"There is a policy in {place}, which we cannot read. It may run hooks or helpers."


def _hazards_in(file: JsonFile) -> Iterator[str]:
    if file.error:
        yield f"{file.path} {file.error}, so we cannot tell what it would run."
    for key, value in file.data.items():
        if not value:
            continue
        if key == "hooks":
            yield f"{file.path} has hooks, which would run: {_hook_summary(value)}."
        elif key == "env":
            names = ", ".join(as_dict(value))
            yield f"{file.path} has an env block, which may send data elsewhere: {names}."
        elif key.endswith(HELPER_ENDINGS):
            yield f"{file.path} has {key}, which may run: {_redacted(value)}."
    if file.data.get("disableAllHooks") is False:
        yield f"{file.path} sets disableAllHooks to false, so your own hooks would run."


def _hook_summary(hooks: object) -> str:
    parts = []
    for event, groups in as_dict(hooks).items():
        commands = ", ".join(map(_redacted, _commands_in(groups)))
        parts.append(f"{event} ({commands})" if commands else event)
    return "; ".join(parts)


def _commands_in(value: object) -> Iterator[object]:
    if isinstance(value, list):
        for item in value:
            yield from _commands_in(item)
    elif isinstance(value, dict):
        yield from (value[key] for key in ("command", "url") if key in value)
        yield from _commands_in(value.get("hooks"))


def _redacted(command: object) -> str:
    return redact_text(command if isinstance(command, str) else json.dumps(command))


def _unread_policies(world: World) -> Iterator[str]:
    if world.platform == "darwin":
        yield from map(str, Path("/Library/Managed Preferences").rglob(_MAC_POLICY))
    if sys.platform == "win32":
        import winreg

        for name, hive in (("HKLM", winreg.HKEY_LOCAL_MACHINE), ("HKCU", winreg.HKEY_CURRENT_USER)):
            with suppress(OSError), winreg.OpenKey(hive, _WINDOWS_POLICY):
                yield f"the registry at {name}\\{_WINDOWS_POLICY}"


def pins_for(world: World, folder: Path, environment: ClientEnvironment) -> dict[str, str]:
    """The variables that pin the client to a scratch configuration folder and to the mock."""
    pins = {**environment.env, **_PINS}
    pins["ANTHROPIC_BASE_URL"] = environment.url
    pins["CLAUDE_CONFIG_DIR"] = str(folder)
    pins["CLAUDE_CODE_TMPDIR"] = environment.env["TMPDIR"]
    pins[PLUGINS_VARIABLE] = str(folder / "plugins")
    if world.budget:
        pins["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = str(world.budget)
    return pins


def guarding_settings(survey: Survey, pins: Mapping[str, str]) -> dict[str, Any]:
    """The value for `--settings`: the user's own, under guards that outrank the project's."""
    given = next((file.data for file in given_files(survey)), {})
    env = {name: str(value) for name, value in listing_variables(as_dict(given.get("env"))).items()}
    for data in _project_settings(survey.world):
        names = as_dict(data.get("env"))
        unwanted = sorted(names.keys() - listing_variables(names).keys())
        env |= dict.fromkeys(filter(str.isidentifier, unwanted), "")
    return {**_listing_settings(given), **_GUARDS, "env": {**env, **pins}}


def given_files(survey: Survey) -> list[JsonFile]:
    """The settings of `--settings`, as the survey accepted them; empty without that flag."""
    paths = (survey.world.settings, Path("--settings"))
    return [file for file in reversed(survey.settings.files) if file.path in paths]


def _listing_settings(given: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for key, kind in _GIVEN_KINDS.items():
        if isinstance(given.get(key), kind):
            kept[key] = given[key]
    if denied := as_texts(as_dict(given.get("permissions")).get("deny")):
        kept["permissions"] = {"deny": [rule for rule in denied if rule == "Skill"]}
    return kept


def _project_settings(world: World) -> Iterator[dict[str, Any]]:
    """The project's settings.

    More files than the client reads, and as they are written, whether valid or not.
    """
    folders = [world.cwd, *world.cwd.parents, *world.added_dirs]
    repository = repository_root(world.cwd)
    if repository and (checkout := main_checkout(repository)):
        folders.append(checkout)
    for folder in folders:
        for name in ("settings.json", "settings.local.json"):
            yield read_json(folder / ".claude" / name, Reader(), comments=True).data
