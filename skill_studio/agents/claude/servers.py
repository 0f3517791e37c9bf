"""Where Claude Code's MCP servers are configured."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skill_studio.agents.claude import on_demand
from skill_studio.agents.claude.places import config_dir, managed_dir, plugin_data_dir
from skill_studio.core.text import utf16_length
from skill_studio.sources.json_files import JsonFile, as_dict, as_texts, read_json
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders, repository_root
from skill_studio.sources.servers import OffSwitch, Server, read_servers
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World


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
        return on_demand.server_policy.policy_switch(server, world, settings)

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
    for file in settings.files:
        if file.path == config_dir(world) / "settings.json" or file.path.is_relative_to(
            managed_dir(world)
        ):
            variables |= {
                key: text
                for key, text in as_dict(file.data.get("env")).items()
                if isinstance(text, str)
            }
    return variables
