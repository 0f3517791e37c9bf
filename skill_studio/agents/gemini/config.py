"""Gemini CLI's settings, and the trust that decides whether a project's count."""

from collections.abc import Iterator
from pathlib import Path

from skill_studio.agents.shared.extensions import Extensions
from skill_studio.agents.shared.folder_scanner import managed_folder
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Tier
from skill_studio.sources.json_files import JsonFile, as_dict, as_texts, read_json
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.servers import Server, read_servers, switched_off
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

SYSTEM_VARIABLE = "GEMINI_CLI_SYSTEM_SETTINGS_PATH"


def own_folder(world: World) -> Path:
    return (world.env_path("GEMINI_CLI_HOME") or world.home) / ".gemini"


def own_files(world: World) -> dict[Tier, Path]:
    return {
        Tier.USER: own_folder(world) / "settings.json",
        Tier.PROJECT: world.cwd / ".gemini/settings.json",
    }


def extensions(world: World) -> Extensions:
    folder = own_folder(world) / "extensions"
    return Extensions(
        world, folder, "gemini", required=("name", "version"), name_form="[A-Za-z0-9-]+"
    )


def read_config(world: World, reader: Reader) -> Settings:
    paths = own_files(world)
    user = read_json(paths[Tier.USER], reader, comments=True)
    system = read_json(system_file(world), reader, comments=True)
    outer = Settings((user, system))
    if paths[Tier.PROJECT] == user.path or distrust(world, outer, reader):
        return outer
    return Settings((user, read_json(paths[Tier.PROJECT], reader, comments=True), system))


def distrust(world: World, settings: Settings, reader: Reader) -> Reason | None:
    """Why the working folder is not trusted. With no answer on record, trust is assumed."""
    if _trusts_all(world, settings):
        return None
    file = _trust_file(world, reader)
    deciding = _deciding_path(world, file)
    if file.data.get(deciding) != "DO_NOT_TRUST":
        return None
    text = (
        f"{file.path.name} has DO_NOT_TRUST for {deciding}, "
        "so Gemini CLI reads neither skills nor settings from this folder."
    )
    return Reason(Cause.UNTRUSTED_FOLDER, text, file.path, deciding)


def will_ask_for_trust(world: World, settings: Settings, reader: Reader) -> bool:
    if _trusts_all(world, settings):
        return False
    return not _deciding_path(world, _trust_file(world, reader))


def _trusts_all(world: World, settings: Settings) -> bool:
    if world.env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    return settings.value("security", "folderTrust", "enabled") is False


def _trust_file(world: World, reader: Reader) -> JsonFile:
    moved = world.env_path("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
    return read_json(moved or own_folder(world) / "trustedFolders.json", reader, comments=True)


def _deciding_path(world: World, file: JsonFile) -> str:
    """The longest path in the file that holds the working folder, if any."""
    here = Path(real(world.as_recorded(world.cwd)))
    holding = []
    for written, level in file.data.items():
        folder = Path(real(world.as_recorded(world.path(written))))
        if here.is_relative_to(folder.parent if level == "TRUST_PARENT" else folder):
            holding.append(written)
    return max(holding, key=len, default="")


def servers(world: World, settings: Settings) -> Iterator[Server]:
    paths = own_files(world)
    scopes = {paths[Tier.PROJECT]: "project", paths[Tier.USER]: "user"}
    for name, (value, path) in settings.table("mcpServers").items():
        config = {"url": as_dict(value).get("httpUrl")} | as_dict(value)
        for server in read_servers({name: config}, scopes.get(path, "managed"), path):
            yield _under_policy(server, settings)


def system_file(world: World) -> Path:
    managed = managed_folder(
        world,
        linux="/etc/gemini-cli",
        macos="/Library/Application Support/GeminiCli",
        windows="gemini-cli",
    )
    return world.env_path(SYSTEM_VARIABLE) or managed / "settings.json"


def _under_policy(server: Server, settings: Settings) -> Server:
    """The server, switched off if the settings' lists keep it out.

    How the lists of several files combine is not recorded, so any one of them is enough.
    """
    for name, path in settings.texts("mcp", "excluded"):
        if name == server.name:
            return switched_off(server, "mcp.excluded", path)
    for names, path in settings.each("mcp", "allowed"):
        if names and server.name not in as_texts(names):
            return switched_off(server, "mcp.allowed", path)
    return server
