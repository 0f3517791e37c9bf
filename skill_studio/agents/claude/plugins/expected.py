"""The plugins that a project's settings switch on, and that are not installed for it."""

import shlex

from skill_studio.agents.claude.plugins.market import install_command
from skill_studio.agents.claude.plugins.marketplaces import Marketplaces
from skill_studio.engine.ruleset import LackingPlugin
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import as_dict, as_text
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders


def lacking(survey: Survey) -> list[LackingPlugin]:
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
        source = _declared_source(survey, plugin.marketplace)
        if source and plugin.marketplace not in known:
            commands.insert(0, shlex.join(["claude", "plugin", "marketplace", "add", source]))
        found.append(LackingPlugin(plugin.id, tuple(commands)))
    return found


def _declared_source(survey: Survey, marketplace: str) -> str:
    from skill_studio.core.secrets import without_credentials

    declared = as_dict(survey.settings.value("extraKnownMarketplaces", marketplace, "source"))
    for key in ("repo", "url", "path"):
        if text := as_text(declared.get(key)):
            return without_credentials(text)
    return ""
