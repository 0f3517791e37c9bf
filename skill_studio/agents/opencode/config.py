"""opencode's layers of settings: its JSON files, the starting agent's file, and two variables."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from skill_studio.agents.shared.folder_scanner import Setup, managed_folder
from skill_studio.core.header import Header
from skill_studio.core.parser import Dialect, quoting
from skill_studio.sources.json_files import (
    JsonFile,
    as_dict,
    as_text,
    as_texts,
    parse_object,
    read_json,
)
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders
from skill_studio.sources.servers import Server, read_servers, switched_off
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

FILES = ("opencode.json", "opencode.jsonc")
NO_PROJECT = "OPENCODE_DISABLE_PROJECT_CONFIG"
_CONTENT = "OPENCODE_CONFIG_CONTENT"
_PERMISSION = "OPENCODE_PERMISSION"


def is_set(world: World, variable: str) -> bool:
    return world.env.get(variable, "").lower() in ("1", "true", "yes", "on")


def is_variable(layer: Path) -> bool:
    """Whether a layer comes from a variable. It then has the variable's name for its path."""
    return str(layer) in (_CONTENT, _PERMISSION)


def own_folder(world: World) -> Path:
    return (world.env_path("XDG_CONFIG_HOME") or world.home / ".config") / "opencode"


def user_folders(world: World) -> list[Path]:
    folders = [own_folder(world), world.home / ".opencode"]
    if added := world.env_path("OPENCODE_CONFIG_DIR"):
        folders.append(added)
    return folders


def own_folders(world: World) -> list[Path]:
    """The folders that hold its settings, agents and plugins, weakest first."""
    user, *more = user_folders(world)
    return [user, *(folder / ".opencode" for folder in _project(world)), *more]


def _project(world: World) -> list[Path]:
    return [] if is_set(world, NO_PROJECT) else project_folders(world)


def starting_agent(settings: Settings) -> str:
    if chosen := as_text(settings.value("default_agent")):
        return chosen
    return "plan" if settings.value("agent", "build", "disable") else "build"


def read_config(world: World, reader: Reader) -> Settings:
    user, *others = own_folders(world)
    paths = [user / name for name in ("config.json", *FILES)]
    if named := world.env_path("OPENCODE_CONFIG"):
        paths.append(named)
    for folder in (*reversed(_project(world)), *others):
        paths += (folder / name for name in FILES)
    weaker = [read_json(path, reader, comments=True) for path in dict.fromkeys(paths)]

    stronger = [_variable(world, _CONTENT)]
    stronger += (read_json(_managed(world) / name, reader, comments=True) for name in FILES)
    permission = _variable(world, _PERMISSION)
    stronger.append(permission._replace(data={"permission": permission.data}))

    agent = starting_agent(Settings((*weaker, *stronger)))
    definitions = _agent_files(agent, [user, *others], reader)
    return Settings((*weaker, *definitions, *stronger))


def servers(setup: Setup) -> Iterator[Server]:
    world, settings, _ = setup
    for name, (value, path) in settings.table("mcp").items():
        given = as_dict(value)
        program, *args = as_texts(given.get("command")) or [""]
        config = given | {"type": None, "command": program, "args": args}
        config["env"] = given.get("environment")
        enabled = settings.get("mcp", name, "enabled")
        for server in read_servers({name: config}, _scope(path, world), path):
            if enabled and enabled.value is False:
                server = switched_off(server, f"mcp.{name}.enabled", enabled.path)
            yield server


def _scope(path: Path, world: World) -> str:
    if path.parent in user_folders(world):
        return "user"
    return "managed" if path.parent == _managed(world) else "project"


def _managed(world: World) -> Path:
    return managed_folder(
        world,
        linux="/etc/opencode",
        macos="/Library/Application Support/opencode",
        windows="opencode",
    )


def _variable(world: World, name: str) -> JsonFile:
    data, error, line = parse_object(os.fsencode(world.env.get(name, "")))
    return JsonFile(Path(name), data, exists=False, error=error, line=line)


def _agent_files(agent: str, folders: list[Path], reader: Reader) -> Iterator[JsonFile]:
    """Each file's frontmatter, as if the settings had it under `agent.NAME`."""
    for folder in folders:
        for plural in ("agent", "agents"):
            path = folder / plural / f"{agent}.md"
            reader.files.add(path)
            header = reader.parsed(path, PARSER.read_header)
            if isinstance(header, Header):
                yield JsonFile(path, {"agent": {agent: dict(header.frontmatter.values)}})


def _with_colon(indent: str, value: str) -> str | None:
    return value if ":" in value and not indent else None


def _repair(source: str) -> str:
    """The YAML as opencode mends it. Its parser takes an indent of tabs as no indent at all."""
    return re.sub(r"(?m)^\t+", "", quoting(source, _with_colon))


PARSER = Dialect(_repair)
