"""A plugin on the command line."""

from skill_studio.cli.context import CommandContext
from skill_studio.cli.review_output import print_review_section
from skill_studio.diagnosis.plugin_facts import PluginFacts, plugin_facts, plugin_word
from skill_studio.diagnosis.review.report import review_plugin
from skill_studio.engine.catalog import Catalog
from skill_studio.present.records import plugin_record
from skill_studio.present.review import quote_records
from skill_studio.sources.plugins import Plugin


def show_plugin(context: CommandContext, catalog: Catalog, plugins: list[Plugin]) -> None:
    """The first, and a word on any others of its name."""
    facts = plugin_facts(catalog, plugins[0])
    found = review_plugin(catalog, facts.plugin)
    if context.options.json:
        more = {
            "brings": facts.brings,
            "install": facts.install_command or None,
            "review": quote_records(found),
        }
        context.out.json(plugin_record(facts.plugin, facts.cost) | more)
        return
    plugin = facts.plugin
    state = (plugin_word(plugin), "warn" if plugin.reason else "ok")
    context.out.line((plugin.id, "bold"), "  plugin  ", state)
    if facts.description:
        context.out.text(facts.description)
    if plugin.reason:
        context.out.line(plugin.reason.text)
    context.out.line()
    rows = [*facts.rows, *_more_rows(catalog, facts)]
    rows += [("Also", f"{other.id} ({plugin_word(other)})") for other in plugins[1:]]
    context.out.table([((label, "muted"), text) for label, text in rows], cut=False)
    if found:
        print_review_section(context, found)


def _more_rows(catalog: Catalog, facts: PluginFacts) -> list[tuple[str, str]]:
    rows = []
    if facts.install_command:
        rows.append(("To install", facts.install_command))
    if facts.plugin.manifest.exists or facts.cost.skills:
        rows.append(("Path", catalog.world.pretty(facts.plugin.folder)))
    for nouns, names in facts.brings.items():
        if names:
            rows.append((nouns.title(), ", ".join(names)))
    return rows
