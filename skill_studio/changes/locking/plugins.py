"""The plugins that a project counts on. A lock file does not cover them, so they are only named."""

from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import LackingPlugin


def lacking_plugins(catalog: Catalog) -> list[LackingPlugin]:
    market = catalog.rules.market
    return market.lacking(catalog.survey) if market else []


def plugin_notes(catalog: Catalog) -> list[str]:
    notes = []
    for plugin in lacking_plugins(catalog):
        notes.append(f"The project expects the plugin {plugin.id}, which this machine lacks. Run:")
        notes += (f"  {command}" for command in plugin.commands)
    return notes
