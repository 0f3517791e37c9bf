"""What the tree's cursor is on, where that is no skill."""

from skill_studio.core.skill import Skill, Tier
from skill_studio.sources.plugins import Plugin
from skill_studio.tui.state import AppState


def plugin_key(plugin: Plugin) -> str:
    """The key of its row."""
    return f"{Tier.PLUGIN}/{plugin.id}"


def group_of(skill: Skill) -> str:
    """Two marketplaces may each have a plugin of one name."""
    return skill.root.plugin_id or skill.root.group


def selected_plugin(state: AppState) -> Plugin | None:
    for plugin in state.catalog.survey.plugins:
        if plugin_key(plugin) == state.selected_id:
            return plugin
    return None
