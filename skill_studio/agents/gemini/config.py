"""Gemini CLI's settings, and the trust that decides whether a project's count."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skill_studio.agents.shared.folder_scanner import OwnFolder, Setup, managed_folder
from skill_studio.agents.shared.gemini_layout import GeminiLayout
from skill_studio.agents.shared.verdicts import Verdict, off_if_false
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.ruleset import OFF
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import JsonFile, as_dict, as_texts, read_json
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.servers import Server, read_servers, switched_off
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

SYSTEM_VARIABLE = "GEMINI_CLI_SYSTEM_SETTINGS_PATH"
own_folder = OwnFolder("GEMINI_CLI_HOME", ".gemini", moves_home=True)
LAYOUT = GeminiLayout(own_folder, "gemini", required=("name", "version"), name_form="[A-Za-z0-9-]+")


def read_config(world: World, reader: Reader) -> Settings:
    paths = LAYOUT.own_files(world)
    user = read_json(paths[Tier.USER], reader, comments=True)
    system = read_json(system_file(world), reader, comments=True)
    outer = Settings((user, system))
    if paths[Tier.PROJECT] == user.path or distrust(Setup(world, outer, reader)):
        return outer
    return Settings((user, read_json(paths[Tier.PROJECT], reader, comments=True), system))


def distrust(setup: Setup) -> Reason | None:
    """Why the working folder is not trusted. With no answer on record, trust is assumed."""
    file = trust_file(setup)
    if file is None:
        return None
    deciding = deciding_path(setup.world, file)
    if file.data.get(deciding) != "DO_NOT_TRUST":
        return None
    text = (
        f"{file.path.name} has DO_NOT_TRUST for {deciding}, "
        "so Gemini CLI reads neither skills nor settings from this folder."
    )
    return Reason(Cause.UNTRUSTED_FOLDER, text, file.path, deciding)


def trust_file(setup: Setup) -> JsonFile | None:
    """The file of the user's answers on trust; `None` where every folder is trusted."""
    world, settings, reader = setup
    is_off = settings.value("security", "folderTrust", "enabled") is False
    if is_off or world.env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return None
    moved = world.env_path("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
    return read_json(moved or own_folder(world) / "trustedFolders.json", reader, comments=True)


def deciding_path(world: World, file: JsonFile) -> str:
    """The longest path in the file that holds the working folder, if any."""
    here = Path(real(world.as_recorded(world.cwd)))
    holding = []
    for written, level in file.data.items():
        folder = Path(real(world.as_recorded(world.path(written))))
        if here.is_relative_to(folder.parent if level == "TRUST_PARENT" else folder):
            holding.append(written)
    return max(holding, key=len, default="")


def servers(setup: Setup) -> Iterator[Server]:
    world, settings, _ = setup
    paths = LAYOUT.own_files(world)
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


def all_off(survey: Survey) -> Verdict | None:
    return off_if_false(survey.settings, ("skills", "enabled"), "every skill")


def switch_skills(
    survey: Survey, skills: Sequence[Skill], level: str, scope: Tier
) -> list[SettingEdit]:
    verdict = all_off(survey)
    if verdict and level != OFF:
        _, reason = verdict
        raise StudioError(f"{reason.text} Change it in {survey.world.pretty(reason.path or '')}.")
    return LAYOUT.switch_skills(survey, skills, level, scope)
