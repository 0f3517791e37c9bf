"""A plugin on the command line."""

from skill_studio.cli.call import Call
from skill_studio.cli.output import Styled
from skill_studio.cli.records import plugin_record
from skill_studio.cli.review_output import print_review_section, quote_records
from skill_studio.diagnosis.plugin_facts import PluginFacts, plugin_facts, plugin_word
from skill_studio.diagnosis.review import review_plugin
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.plugins import Plugin


def show_plugin(call: Call, catalog: Catalog, plugins: list[Plugin]) -> None:
    """The first, and a word on any others of its name."""
    facts = plugin_facts(catalog, plugins[0])
    found = review_plugin(catalog, facts.plugin)
    if call.options.json:
        more = {
            "brings": facts.brings,
            "install": facts.install_command or None,
            "review": quote_records(found),
        }
        call.out.json(plugin_record(facts.plugin, facts.cost) | more)
        return
    plugin = facts.plugin
    state = Styled(plugin_word(plugin), "yellow" if plugin.reason else "green")
    call.out.line(Styled(plugin.id, "bold"), "  plugin  ", state)
    if facts.description:
        call.out.text(facts.description)
    if plugin.reason:
        call.out.line(plugin.reason.text)
    call.out.line()
    rows = [*facts.rows, *_more_rows(catalog, facts)]
    rows += [("Also", f"{other.id} ({plugin_word(other)})") for other in plugins[1:]]
    call.out.table([(Styled(label, "dim"), text) for label, text in rows], cut=False)
    if found:
        print_review_section(call, found)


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
