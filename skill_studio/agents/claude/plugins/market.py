"""What a plugin brings besides skills, and the plugins that are on offer or lacking."""

import os
import shlex
from pathlib import Path

from skill_studio.agents.claude import publishing, sub_agents
from skill_studio.agents.claude.finder import SkillFinder
from skill_studio.agents.claude.places import joined
from skill_studio.agents.claude.plugins.contents import plugin_contents
from skill_studio.agents.claude.plugins.layout import read_plugin
from skill_studio.agents.claude.plugins.marketplaces import Marketplaces
from skill_studio.agents.claude.plugins.places import INLINE, SKILLS_DIR, SYNCED
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import State
from skill_studio.engine.ruleset import LackingPlugin, Market, Offering, Scanner
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import as_dict, as_text, as_texts, read_json
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders


def parts(plugin: Plugin) -> dict[str, list[str]]:
    """The names of a plugin's agents, hooks and servers. Their commands may hold secrets."""
    reader = Reader()
    return {
        "agents": _agents(plugin, reader),
        "hooks": _keys(plugin, "hooks", "hooks/hooks.json", reader),
        "servers": _keys(plugin, "mcpServers", ".mcp.json", reader),
    }


def install_command(plugin: Plugin) -> str:
    return publishing.install_command(plugin.id)


def start_command(folder: Path) -> str:
    return shlex.join(["claude", "--plugin-dir", str(folder)])


def update_command(plugin: Plugin, is_same_version: bool) -> str:
    """The command that gets the marketplace's copy. An update passes over the same version."""
    is_users = plugin.scope in ("", "user")
    target = shlex.join([plugin.id] if is_users else [plugin.id, "--scope", plugin.scope])
    if not is_same_version:
        return f"claude plugin update {target}"
    if plugin.scope == "managed":
        return ""
    return f"claude plugin uninstall {target} --keep-data && claude plugin install {target}"


def offered(survey: Survey, name: str) -> list[Plugin]:
    """The plugins of this name or id that a known marketplace lists."""
    reader = Reader()
    marketplaces = Marketplaces(survey.world, survey.settings, reader)
    plugins = []
    for market in marketplaces:
        own_name = name.removesuffix(f"@{market.name}")
        if entry := market.entry(own_name):
            plugin_id = f"{own_name}@{market.name}"
            # A plugin that the marketplace only points to has no files here.
            folder = market.folder_of(entry) or marketplaces.folder / ".remote" / plugin_id
            plugin = read_plugin(plugin_id, folder, reader, entry)
            text = f"The marketplace {market.name} offers it, and it is not installed."
            reason = market.ban or Reason(Cause.PLUGIN_NOT_INSTALLED, text)
            plugins.append(plugin.because(State.NOT_LOADED, reason))
    return plugins


def offerings(scanner: Scanner, survey: Survey) -> list[Offering]:
    """Every plugin of every marketplace, as the marketplace has it."""
    reader = Reader()
    world = survey.world
    marketplaces = Marketplaces(world, survey.settings, reader)
    finder = SkillFinder(scanner, world, reader, survey.inputs, survey.settings)
    found = []
    for market in marketplaces:
        for name, entry in market.entries.items():
            plugin_id = f"{name}@{market.name}"
            description = as_text(entry.get("description"))
            folder = market.folder_of(entry)
            if folder and os.path.isdir(folder):
                plugin = read_plugin(plugin_id, folder, reader, entry)
                given = plugin_contents(finder, [plugin])
                skills = tuple(skill for skill in given if skill.state.is_loaded)
            else:
                plugin = Plugin(
                    id=plugin_id, name=name, folder=marketplaces.folder, marketplace=market.name
                )
                skills = None
            if market.ban:
                plugin = plugin.because(State.OFF, market.ban)
            found.append(Offering(plugin, description, skills))
    return found


def _agents(plugin: Plugin, reader: Reader) -> list[str]:
    agents = sub_agents.of_plugin(plugin, reader)
    return [agent.name.removeprefix(f"{plugin.name}:") for agent in agents]


def _keys(plugin: Plugin, key: str, usual_file: str, reader: Reader) -> list[str]:
    """The names of a plugin's hooks or servers. The manifest may hold them, or name more files."""
    declared = plugin.manifest.data.get(key)
    paths = [joined(plugin.folder, text) for text in (usual_file, *as_texts(declared))]
    names: list[str] = []
    for table in (as_dict(declared), *(read_json(path, reader).data for path in paths)):
        names += as_dict(table.get(key, table))
    return [name for name in dict.fromkeys(names) if name != "description"]


def lacking(survey: Survey) -> list[LackingPlugin]:
    """The plugins that a project's settings switch on, and that are not installed for it."""
    settings = survey.settings
    shared_files = {folder / ".claude/settings.json" for folder in project_folders(survey.world)}
    known = Marketplaces(survey.world, settings, Reader()).known.data
    found = []
    for plugin in survey.plugins:
        if not plugin.needs_installing:
            continue
        switches = list(settings.each("enabledPlugins", plugin.id))
        is_expected = any(each.value and each.path in shared_files for each in switches)
        if not is_expected or not switches[-1].value:
            continue
        commands = [f"{install_command(plugin)} --scope project"]
        source = _address(_declared_source(survey, plugin.marketplace))
        if source and plugin.marketplace not in known:
            commands.insert(0, publishing.add_command(source))
        found.append(LackingPlugin(plugin.id, tuple(commands)))
    return found


def sources(survey: Survey) -> dict[str, list[str]]:
    """For each plugin of a marketplace, by id: its name and address, and the plugin's own."""
    marketplaces = Marketplaces(survey.world, survey.settings, Reader())
    found = {}
    for plugin in survey.plugins:
        name = plugin.marketplace
        if name in ("", INLINE, SKILLS_DIR, SYNCED):
            continue
        recorded = as_dict(marketplaces.known.data.get(name)).get("source")
        own = marketplaces[name].entry(plugin.short_names[1]).get("source")
        found[plugin.id] = [name]
        for source in map(as_dict, (recorded or _declared_source(survey, name), own)):
            host = "github.com/" if source.get("source") == "github" else ""
            if address := _address(source):
                found[plugin.id].append(host + survey.world.pretty(address))
    return found


def _declared_source(survey: Survey, marketplace: str) -> dict[str, object]:
    return as_dict(survey.settings.value("extraKnownMarketplaces", marketplace, "source"))


def _address(source: dict[str, object]) -> str:
    from skill_studio.core.secrets import without_credentials

    for key in ("repo", "url", "path"):
        if text := as_text(source.get(key)):
            return without_credentials(text)
    return ""


MARKET: Market = Market(
    parts, offered, install_command, offerings, lacking, update_command, start_command, sources
)
