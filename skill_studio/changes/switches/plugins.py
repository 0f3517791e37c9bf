"""Switching whole plugins through the agent's own settings."""

from collections.abc import Iterable, Iterator, Sequence

from skill_studio.changes.edits.settings import catalog_after, settings_plan
from skill_studio.changes.plan import Plan
from skill_studio.changes.switches.levels import Request, check_scope, in_turn
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import first_few, short_name_list
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.globs import is_glob, matcher
from skill_studio.evidence.counts import use_of
from skill_studio.sources.plugins import Plugin

_MOST_IN_TITLE = 3


def plugins_named(catalog: Catalog, names: Iterable[str]) -> list[Plugin]:
    """Each is `NAME`, `NAME@MARKETPLACE`, the name of a plugin's skill, or a glob of those."""
    found = {plugin.id: plugin for name in names for plugin in _meant_by(catalog, name)}
    return list(found.values())


def plugins_of(catalog: Catalog, skills: Iterable[Skill]) -> list[Plugin]:
    ids = {skill.root.plugin_id for skill in skills}
    return [plugin for plugin in catalog.survey.plugins if plugin.id in ids]


def plugin_plan(
    catalog: Catalog, plugins: Sequence[Plugin], is_on: bool, scope: Tier = Tier.PROJECT
) -> Plan:
    """The rule set is run on the new settings, so that what is said of the result is so."""
    check_scope(scope)
    requests = [plugin_request(catalog, plugin, is_on, scope) for plugin in plugins]
    title = _title(plugins, is_on)
    plan = settings_plan(title, in_turn(catalog, requests), catalog.survey.settings)
    after = catalog_after(catalog, plan)
    now = {plugin.id: plugin for plugin in after.survey.plugins}
    wanted = State.ACTIVE if is_on else State.OFF
    tense = "is already" if plan.is_empty else "will be"
    notes = []
    warnings = []
    for before in plugins:
        plugin = now.get(before.id, before)
        if plugin.state is wanted:
            word = "on" if is_on else "off"
            notes.append(f"{plugin.id} {tense} {word}{_with_skills(catalog, plugin)}.")
        else:
            warnings.append(f"{plugin.id} will be {plugin.state} here all the same. {_why(plugin)}")
    warnings += dependency_warnings(catalog, after)
    if not (is_on or plan.is_empty) and (used := _used_skills(catalog, plugins)):
        warnings.append(f"Skills that you have used go too: {short_name_list(used)}.")
    return Plan(title, plan.operations, tuple(notes), tuple(warnings))


def plugin_request(catalog: Catalog, plugin: Plugin, is_on: bool, scope: Tier) -> Request:
    return lambda survey: catalog.rules.plugin_edits(survey, plugin, is_on, scope)


def fallen(before: Catalog, after: Catalog) -> list[Plugin]:
    """The plugins that stop loading because one that they depend on does."""
    loaded = {plugin.id for plugin in before.survey.plugins if plugin.state is State.ACTIVE}
    return [
        plugin
        for plugin in after.survey.plugins
        if plugin.id in loaded and plugin.cause is Cause.PLUGIN_DEPENDENCY
    ]


def dependency_warnings(before: Catalog, after: Catalog) -> Iterator[str]:
    for plugin in fallen(before, after):
        if plugin.reason:
            yield f"{plugin.id} will stop loading too. {plugin.reason.text}"


def _used_skills(catalog: Catalog, plugins: Sequence[Plugin]) -> list[str]:
    ids = {plugin.id for plugin in plugins if plugin.state is State.ACTIVE}
    inside = (skill for skill in catalog.skills if skill.root.plugin_id in ids)
    return [skill.name for skill in inside if use_of(catalog, skill).times]


def _why(plugin: Plugin) -> str:
    if plugin.reason:
        return plugin.reason.text
    return "A stronger settings file keeps it on."


def _title(plugins: Sequence[Plugin], is_on: bool) -> str:
    verb = "Enable" if is_on else "Disable"
    if len(plugins) > _MOST_IN_TITLE:
        return f"{verb} {len(plugins)} plugins"
    noun = "plugins" if len(plugins) > 1 else "plugin"
    return f"{verb} the {noun} {', '.join(plugin.id for plugin in plugins)}"


def _with_skills(catalog: Catalog, plugin: Plugin) -> str:
    names = [skill.name for skill in catalog.skills if skill.root.plugin_id == plugin.id]
    if not names:
        return ""
    return f", with {first_few(names, _MOST_IN_TITLE)}"


def _meant_by(catalog: Catalog, name: str) -> list[Plugin]:
    plugins = catalog.survey.plugins
    if exact := [plugin for plugin in plugins if plugin.id == name]:
        return exact
    namesakes = [plugin for plugin in plugins if name in plugin.short_names]
    if len(namesakes) > 1:
        ids = " or ".join(plugin.id for plugin in namesakes)
        raise StudioError(f'"{name}" could mean {len(namesakes)} plugins. Write {ids}.')
    if namesakes:
        return namesakes
    if skills := catalog.named(name):
        meant = plugins_of(catalog, [catalog.find(name)]) or plugins_of(catalog, skills)[:1]
        if not meant:
            raise StudioError(f"{skills[0].name} is not part of a plugin.")
        return meant
    if is_glob(name):
        return _matching(catalog, name)
    raise StudioError(f'No plugin or skill is named "{name}". {_installed(catalog)}')


def _matching(catalog: Catalog, glob: str) -> list[Plugin]:
    matches = matcher(glob)
    found = []
    for plugin in catalog.survey.plugins:
        if any(map(matches, (plugin.id, *plugin.short_names))):
            found.append(plugin)
    found = found or plugins_of(catalog, (each for each in catalog.skills if matches(each.name)))
    if not found:
        raise StudioError(f'No plugin matches "{glob}". {_installed(catalog)}')
    return found


def _installed(catalog: Catalog) -> str:
    names = [plugin.name for plugin in catalog.survey.plugins]
    return f"Installed: {short_name_list(names)}." if names else "No plugin is installed."
