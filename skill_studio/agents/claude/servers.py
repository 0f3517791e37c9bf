"""Where Claude Code's MCP servers are configured."""

from pathlib import Path

from skill_studio.agents.claude.places import managed_dir
from skill_studio.sources.json_files import JsonFile, as_dict, as_texts, read_json
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders, repository_root
from skill_studio.sources.servers import Server, read_servers
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World


def configured_servers(
    world: World, state: JsonFile, settings: Settings, plugins: list[Plugin], reader: Reader
) -> tuple[list[tuple[Server, Path | None]], list[JsonFile]]:
    """Each server with the file that switches it off, if one does, and the files that were read."""
    projects = as_dict(state.data.get("projects"))
    keys = (
        form(folder) for folder in (repository_root(world.cwd) or world.cwd, world.cwd) for form in (str, Path.as_posix)
    )
    local = next((as_dict(projects[key]) for key in keys if key in projects), {})
    managed = read_json(managed_dir(world) / "managed-mcp.json", reader)
    shared = [read_json(folder / ".mcp.json", reader) for folder in project_folders(world) or [world.cwd]]
    files = [managed, *shared]

    servers = list(read_servers(managed.data.get("mcpServers"), "managed", managed.path))
    servers += read_servers(local.get("mcpServers"), "local", state.path)
    for file in shared:
        servers += read_servers(file.data.get("mcpServers"), "project", file.path)
    servers += read_servers(state.data.get("mcpServers"), "user", state.path)
    for plugin in plugins:
        if plugin.blocked is None:
            declared = plugin.manifest.data.get("mcpServers")
            own = [
                read_json(plugin.folder / name, reader) for name in dict.fromkeys([".mcp.json", *as_texts(declared)])
            ]
            files += own
            for table, path in [
                (declared, plugin.manifest.path),
                *((f.data.get("mcpServers", f.data), f.path) for f in own),
            ]:
                servers += read_servers(table, "plugin", path, plugin.folder)

    off = dict.fromkeys(
        as_texts(local.get("disabledMcpServers")) + as_texts(local.get("disabledMcpjsonServers")), state.path
    )
    off |= dict(settings.texts("disabledMcpjsonServers"))
    return [(server, off.get(server.name)) for server in servers], files
