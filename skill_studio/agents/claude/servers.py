"""Claude Code's MCP servers: where they are configured, and what switches them off."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from skill_studio.agents.claude.places import config_dir, managed_dir, plugin_data_dir
from skill_studio.agents.claude.settings import managed_only
from skill_studio.core.text import utf16_length
from skill_studio.sources.json_files import JsonFile, as_dict, as_list, as_text, as_texts, read_json
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders, repository_root
from skill_studio.sources.servers import OffSwitch, Server, read_servers
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_DENIED = "deniedMcpServers"
_ALLOWED = "allowedMcpServers"
_URL = r"(?s)(.*?://)?(?:[^/?#]*@)?([^/?#]*)(.*)"


def configured_servers(
    world: World, state: JsonFile, settings: Settings, plugins: list[Plugin], reader: Reader
) -> tuple[list[Server], list[JsonFile]]:
    """Each server, strongest first; and the files that were read."""
    projects = as_dict(state.data.get("projects"))
    keys = (
        form(world.as_recorded(folder))
        for folder in (repository_root(world.cwd) or world.cwd, world.cwd)
        for form in (str, Path.as_posix)
    )
    local = next((as_dict(projects[key]) for key in keys if key in projects), {})
    managed = read_json(managed_dir(world) / "managed-mcp.json", reader)
    shared = [
        read_json(folder / ".mcp.json", reader) for folder in project_folders(world) or [world.cwd]
    ]
    files = [managed, *shared]

    servers = list(read_servers(managed.data.get("mcpServers"), "managed", managed.path))
    servers += read_servers(local.get("mcpServers"), "local", state.path)
    for file in shared:
        servers += read_servers(file.data.get("mcpServers"), "project", file.path)
    servers += read_servers(state.data.get("mcpServers"), "user", state.path)
    for plugin in plugins:
        if plugin.reason is None:
            names = [".mcp.json", *as_texts(plugin.manifest.data.get("mcpServers"))]
            paths = dict.fromkeys(plugin.folder / name for name in names)
            own = [read_json(path, reader) for path in paths]
            files += own
            servers += _of_plugin(world, plugin, own)

    disabled = dict.fromkeys(as_texts(local.get("disabledMcpServers")), state.path)
    declined = dict.fromkeys(as_texts(local.get("disabledMcpjsonServers")), state.path)
    declined |= dict(settings.texts("disabledMcpjsonServers"))

    def off_by(server: Server) -> OffSwitch | None:
        if managed.exists and server.scope != "managed":
            return OffSwitch("", managed.path)
        if server.name in disabled:
            return OffSwitch("disabledMcpServers", disabled[server.name])
        if server.scope == "project" and server.name in declined:
            return OffSwitch("disabledMcpjsonServers", declined[server.name])
        return _policy_switch(server, world, settings)

    variables = _own_variables(world, settings) if servers else {}
    started = (_as_started(server, world, variables) for server in servers)
    return [replace(server, off_by=off_by(server)) for server in started], files


def _as_started(server: Server, world: World, variables: dict[str, str]) -> Server:
    name = re.sub(r"[^A-Za-z0-9_-]", lambda char: "_" * utf16_length(char[0]), server.name)
    return replace(
        server,
        variables={**variables, **server.variables},
        added_env={"CLAUDE_PROJECT_DIR": str(world.cwd)},
        prompt_prefix=f"mcp__{name}__",
    )


def _of_plugin(world: World, plugin: Plugin, files: list[JsonFile]) -> Iterator[Server]:
    variables = {
        "CLAUDE_PLUGIN_ROOT": str(plugin.folder),
        "CLAUDE_PLUGIN_DATA": str(plugin_data_dir(world, plugin.id)),
        "CLAUDE_PROJECT_DIR": str(world.cwd),
    }
    tables = [(plugin.manifest.data.get("mcpServers"), plugin.manifest.path)]
    tables += ((file.data.get("mcpServers", file.data), file.path) for file in files)
    for table, path in tables:
        for server in read_servers(table, "plugin", path, plugin.folder):
            yield replace(server, name=f"plugin:{plugin.name}:{server.name}", variables=variables)


def _own_variables(world: World, settings: Settings) -> dict[str, str]:
    """The user's and the managed `env`. A project's could make a trusted server run its code."""
    variables: dict[str, str] = {}
    for env, path in settings.each("env"):
        if path == config_dir(world) / "settings.json" or path.is_relative_to(managed_dir(world)):
            variables |= {key: text for key, text in as_dict(env).items() if isinstance(text, str)}
    return variables


def _policy_switch(server: Server, world: World, settings: Settings) -> OffSwitch | None:
    """The list that rules a server out, as Claude Code documents them. This is not recorded."""
    for entries, path in settings.each(_DENIED):
        if any(_matches(as_dict(entry), server, world.env) for entry in as_list(entries)):
            return OffSwitch(_DENIED, path)

    managed = managed_only(world, settings)
    if managed.value("allowManagedMcpServersOnly") is True:
        settings = managed
    lists = [each for each in settings.each(_ALLOWED) if isinstance(each.value, list)]
    if not lists:
        return None
    allowed = [as_dict(entry) for each in lists for entry in each.value]
    # A name is only a label, so it stops counting once an entry says what may run or be called.
    is_program = server.transport in ("stdio", "local")
    exact_key = "serverCommand" if is_program else "serverUrl"
    exact = [entry for entry in allowed if exact_key in entry]
    if any(_matches(entry, server, world.env) for entry in exact or allowed):
        return None
    return OffSwitch(_ALLOWED, lists[-1].path)


def _matches(entry: Mapping[str, object], server: Server, env: Mapping[str, str]) -> bool:
    if entry.get("serverName") == server.name:
        return True
    command = tuple(as_texts(entry.get("serverCommand")))
    wanted = replace(server, command=command, url=as_text(entry.get("serverUrl"))).expanded(env)
    given = server.expanded(env)
    if wanted.command and wanted.command == given.command:
        return True
    return bool(wanted.url and given.url) and _url_matches(wanted.url, given.url)


def _url_matches(pattern: str, url: str) -> bool:
    """Whether a URL fits a pattern, whose only wildcard is `*`. No path stands for every path."""
    wanted_site, wanted_path = _site_and_path(pattern)
    site, path = _site_and_path(url)
    if not _fits(site, wanted_site):
        return False
    return not wanted_path or _fits(path or "/", wanted_path)


def _site_and_path(url: str) -> tuple[str, str]:
    parts = re.fullmatch(_URL, url)
    assert parts
    scheme, host, path = parts.groups("")
    return (scheme + host.removesuffix(".")).lower(), path


def _fits(text: str, pattern: str) -> bool:
    return fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))
