"""All that is known of one skill, or of one plugin."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from skill_studio.core.skill import Kind, Skill, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.old_copies import OldCopy, old_copy
from skill_studio.engine.preview import Preview, files_of, preview
from skill_studio.evidence.counts import total_use
from skill_studio.services.costs import Cost, plugin_cost, stands_for_plugin
from skill_studio.sources.installs import record_path
from skill_studio.sources.json_files import as_text
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.provenance import Provenance, provenance
from skill_studio.sources.reader import real

if TYPE_CHECKING:
    from skill_studio.diagnosis.review.report import Review

_KIND_OF_NOUN = {"skills": Kind.SKILL, "commands": Kind.COMMAND, "workflows": Kind.WORKFLOW}


class SkillPage(NamedTuple):
    catalog: Catalog
    skill: Skill
    preview: Preview
    files: Sequence[str]
    source: Provenance | None
    """Where it was installed from, if that was recorded."""
    other_copies: list[Skill]
    old_plugin: OldCopy | None
    """How its plugin is behind the marketplace."""


class PluginPart(NamedTuple):
    """One thing that a plugin brings."""

    name: str
    """Without the plugin's name in front."""
    skill: Skill | None = None
    """`None` for what is no skill, such as an agent or a hook."""
    uses: int = 0


class PluginPage(NamedTuple):
    catalog: Catalog
    plugin: Plugin
    cost: Cost
    parts: Mapping[str, list[PluginPart]]
    """Its skills, commands, agents and so on, under a plural noun."""
    install_command: str
    """Empty unless installing it is what it needs."""
    namesakes: list[Plugin]
    old_copy: OldCopy | None

    @property
    def description(self) -> str:
        return as_text(self.plugin.manifest.data.get("description"))


def skill_page(catalog: Catalog, skill: Skill, *, name: str = "", typed: str = "") -> SkillPage:
    """A skill with the arguments `typed`. Its other copies are those of `name`, or of its own."""
    if name:
        found = catalog.named(name)
    else:
        # The app asks as it paints, and one pass costs far less than the index of all names.
        found = [each for each in catalog.skills if each.name == skill.name]
    copies = [copy for copy in found if copy.id != skill.id]
    source = source_of(catalog, skill)
    view = preview(catalog, skill, typed)
    old = old_copy(catalog, skill.root.plugin_id)
    return SkillPage(catalog, skill, view, files_of(catalog, skill), source, copies, old)


def source_of(catalog: Catalog, skill: Skill) -> Provenance | None:
    if skill.folder is None or skill.tier not in (Tier.USER, Tier.PROJECT):
        return None
    world = catalog.world
    record = None
    if record_path(world, Path(real(skill.folder))).exists():
        from skill_studio.changes.install.copy import describing_record

        record = describing_record(world, skill.folder, catalog.rules.parser)
    is_users = skill.tier is Tier.USER
    return provenance(world, skill.folder, skill.header, record, catalog.reader, is_users=is_users)


def plugin_page(catalog: Catalog, plugin: Plugin, *, name: str = "") -> PluginPage:
    """A plugin. Its namesakes are those of `name`, or of its own."""
    cost = plugin_cost(catalog, plugin)
    parts: dict[str, list[PluginPart]] = {}
    for noun, kind in _KIND_OF_NOUN.items():
        parts[noun] = [_part(catalog, plugin, skill) for skill in cost.skills if skill.kind is kind]
    command = ""
    if market := catalog.rules.market:
        for noun, names in market.parts(plugin).items():
            parts[noun] = [PluginPart(each) for each in names]
        if plugin.needs_installing:
            command = market.install_command(plugin)
    namesakes = [each for each in plugins_meant(catalog, name or plugin.name) if each != plugin]
    return PluginPage(
        catalog, plugin, cost, parts, command, namesakes, old_copy(catalog, plugin.id)
    )


def _part(catalog: Catalog, plugin: Plugin, skill: Skill) -> PluginPart:
    name = skill.name.removeprefix(f"{plugin.name}:")
    return PluginPart(name, skill, total_use(catalog, [skill]).times)


def names_a_skill(catalog: Catalog, name: str) -> bool:
    return not all(map(stands_for_plugin, catalog.named(name)))


def plugins_meant(catalog: Catalog, name: str) -> list[Plugin]:
    """The plugins of a name or id, one that loads first; or else what a marketplace offers."""
    found = [each for each in catalog.survey.plugins if name in (each.id, *each.short_names)]
    if found or catalog.rules.market is None:
        return sorted(found, key=lambda plugin: plugin.state.distance)
    return catalog.rules.market.offered(catalog.survey, name)


def review_of(catalog: Catalog, subject: Skill | Plugin) -> "Review | None":
    """The review of a skill's or a plugin's files, unless it has none here."""
    # Imported here, because the app reviews only when it is asked to.
    from skill_studio.diagnosis.review.report import review_installed, review_plugin

    if isinstance(subject, Skill):
        return review_installed(catalog, subject)
    return review_plugin(catalog, subject)
