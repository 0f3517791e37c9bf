"""All that is said about one plugin, in the app and by `show`."""

from collections.abc import Mapping
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Kind, State
from skill_studio.core.text import plural
from skill_studio.diagnosis.costs import Cost, plugin_cost
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.json_files import as_text
from skill_studio.sources.plugins import Plugin

KIND_OF_NOUN = {"skills": Kind.SKILL, "commands": Kind.COMMAND, "workflows": Kind.WORKFLOW}


class PluginFacts(NamedTuple):
    plugin: Plugin
    cost: Cost
    brings: Mapping[str, list[str]]
    """The names of its skills, commands, agents and so on, under a plural noun."""
    install_command: str
    """Empty unless installing it is what it needs."""
    rows: list[tuple[str, str]]
    """Labels and short texts."""

    @property
    def description(self) -> str:
        return as_text(self.plugin.manifest.data.get("description"))


def plugins_named(catalog: Catalog, name: str) -> list[Plugin]:
    """By name or id, one that loads first. Failing those, what a marketplace offers."""
    found = [each for each in catalog.survey.plugins if name in (each.id, *each.short_names)]
    if found or catalog.rules.market is None:
        return sorted(found, key=lambda plugin: plugin.state.distance)
    return catalog.rules.market.offered(catalog.survey, name)


def plugin_word(plugin: Plugin) -> str:
    if plugin.cause is Cause.PLUGIN_NOT_INSTALLED:
        return "not installed"
    if plugin.cause is Cause.PLUGIN_OTHER_PROJECT:
        return "elsewhere"
    return "on" if plugin.state is State.ACTIVE else plugin.state.replace("-", " ")


def plugin_facts(catalog: Catalog, plugin: Plugin) -> PluginFacts:
    cost = plugin_cost(catalog, plugin)
    brings = {}
    for noun, kind in KIND_OF_NOUN.items():
        names = [skill.name for skill in cost.skills if skill.kind is kind]
        brings[noun] = [name.removeprefix(f"{plugin.name}:") for name in names]
    command = ""
    if market := catalog.rules.market:
        brings |= market.parts(plugin)
        if plugin.needs_installing:
            command = market.install_command(plugin)
    rows = [
        ("Cost", _cost_text(catalog, cost)),
        ("Use", _use_text(catalog, cost)),
        ("Brings", _brings_text(brings)),
        ("Marketplace", plugin.marketplace),
        ("Version", plugin.version),
        ("Scope", plugin.scope),
    ]
    return PluginFacts(plugin, cost, brings, command, [row for row in rows if row[1]])


def _cost_text(catalog: Catalog, cost: Cost) -> str:
    listing = catalog.listing
    if not cost.wanted:
        return "nothing in the listing"
    text = f"{cost.wanted:,} {listing.unit_word}"
    if listing.budget:
        text += f", {cost.wanted / listing.budget:.0%} of the budget"
    if cost.cut:
        text += f"; {plural(cost.cut, 'description')} cut"
    return text


def _use_text(catalog: Catalog, cost: Cost) -> str:
    if cost.uses is None:
        return f"not known for {catalog.rules.title}"
    if not cost.uses:
        return "none of its skills was ever used"
    return f"{plural(cost.uses, 'time')}, last {cost.last_use(catalog.world.now)}"


def _brings_text(brings: Mapping[str, list[str]]) -> str:
    counts = []
    for nouns, names in brings.items():
        if names:
            counts.append(plural(len(names), nouns.removesuffix("s")))
    return ", ".join(counts)
