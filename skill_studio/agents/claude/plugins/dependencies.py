"""A plugin loads only if everything that it depends on does."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from skill_studio.agents.claude.plugins.layout import Entry
from skill_studio.agents.claude.plugins.places import INLINE, SKILLS_DIR
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import State
from skill_studio.sources.json_files import as_dict, as_list, as_text
from skill_studio.sources.plugins import Plugin

EntryOf = Callable[[str], Entry]


class _Need(NamedTuple):
    name: str
    marketplace: str
    """Empty when any will do."""
    versions: str = ""

    @property
    def label(self) -> str:
        return f"{self.name}@{self.marketplace}" if self.marketplace else self.name


def with_dependencies(plugins: list[Plugin], entry_of: EntryOf) -> list[Plugin]:
    """The plugins, with those marked whose dependencies are not met.

    One that falls takes those that need it along, so it looks until nothing changes.
    """
    plugins = list(plugins)
    needs = [list(_needs(plugin, entry_of)) for plugin in plugins]
    has_changed = True
    while has_changed:
        has_changed = False
        for at, plugin in enumerate(plugins):
            if plugin.state is not State.ACTIVE:
                continue
            if reason := _unmet(plugin, needs[at], plugins, entry_of):
                plugins[at] = plugin.because(State.NOT_LOADED, reason)
                has_changed = True
    return plugins


def _declared(plugin: Plugin, entry_of: EntryOf) -> Entry:
    """The table that declares a plugin's dependencies: plugin.json, or without one its entry."""
    return plugin.manifest.data if plugin.manifest.exists else entry_of(plugin.id)


def _needs(plugin: Plugin, entry_of: EntryOf) -> Iterator[_Need]:
    usual = "" if plugin.marketplace in (INLINE, SKILLS_DIR) else plugin.marketplace
    for item in as_list(_declared(plugin, entry_of).get("dependencies")):
        fields = as_dict(item)
        written = as_text(item) or as_text(fields.get("name"))
        # A range written after the name, as in kit@^2, is dropped unread.
        name, _, marketplace = written.partition("@^")[0].partition("@")
        marketplace = as_text(fields.get("marketplace")) or marketplace or usual
        # So is one in a marketplace's entry.
        versions = as_text(fields.get("version")) if plugin.manifest.exists else ""
        if name:
            yield _Need(name, marketplace, versions)


def _unmet(
    plugin: Plugin, needs: list[_Need], plugins: list[Plugin], entry_of: EntryOf
) -> Reason | None:
    for need in needs:
        if fault := _fault(need, plugins, entry_of):
            text = f"The plugin {plugin.id} depends on {need.label}, which {fault}."
            path = plugin.manifest.path if plugin.manifest.exists else None
            return Reason(Cause.PLUGIN_DEPENDENCY, text, path, "dependencies")
    return None


def _fault(need: _Need, plugins: list[Plugin], entry_of: EntryOf) -> str:
    copies = [plugin for plugin in plugins if _answers(plugin, need)]
    loaded = next((plugin for plugin in copies if plugin.state is State.ACTIVE), None)
    if not copies:
        return "is not installed"
    if loaded is None and copies[0].state is State.OFF:
        return "is not enabled here"
    if loaded is None:
        return "does not load"
    if not need.versions or not need.marketplace or loaded.marketplace == INLINE:
        return ""
    version = as_text(_declared(loaded, entry_of).get("version"))
    if not version:
        return f"declares no version to hold against {need.versions}"
    if not _is_in_range(version, need.versions):
        return f"is at {version}, not {need.versions}"
    return ""


def _answers(plugin: Plugin, need: _Need) -> bool:
    is_named = plugin.id.rpartition("@")[0] == need.name
    stands_for_any = plugin.marketplace == INLINE or not need.marketplace
    return is_named and (stands_for_any or plugin.marketplace == need.marketplace)


def _is_in_range(version: str, versions: str) -> bool:
    from semantic_version import NpmSpec, Version  # type: ignore[import-untyped]

    try:
        return Version.coerce(version.removeprefix("v")) in NpmSpec(versions.strip())
    except (ValueError, AttributeError):
        # The library raises the second for a malformed range with a hyphen.
        return False
