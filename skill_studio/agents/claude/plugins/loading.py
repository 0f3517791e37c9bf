"""Every plugin in load order, each with its state."""

import os
from collections.abc import Iterator
from dataclasses import replace

from skill_studio.agents.claude import places
from skill_studio.agents.claude.finder import SkillFinder
from skill_studio.agents.claude.plugins.dependencies import with_dependencies
from skill_studio.agents.claude.plugins.in_place import (
    INLINE,
    SKILLS_DIR,
    inline_plugins,
    opened_plugin,
    plugin_among_skills,
    synced_plugins,
)
from skill_studio.agents.claude.plugins.installed import Installed
from skill_studio.agents.claude.plugins.source_policy import SourcePolicy
from skill_studio.agents.claude.settings import is_trusted, managed_only, plugin_only_policy
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import SKILL_FILE, Root, Skill, State, Tier
from skill_studio.sources.plugins import MANIFEST, Plugin
from skill_studio.sources.reader import Reader


def load_plugins(finder: SkillFinder, installed: Installed, skills: list[Skill]) -> list[Plugin]:
    """`skills` are those of the skills folders, where a plugin may lie too."""
    given = inline_plugins(finder.world, finder.settings, finder.reader)
    inline = [_unless_managed(plugin, finder) for plugin in given]
    for source in finder.extras.opened_plugins:
        if source.folder not in finder.world.plugin_dirs:
            inline.append(opened_plugin(source, finder.settings, finder.reader))
    replacing = {plugin.name: plugin for plugin in inline if plugin.state is State.ACTIVE}
    plugins = list(inline)
    for plugin in installed.plugins():
        plugins.append(_unless_taken(plugin, replacing.get(plugin.id.rpartition("@")[0])))
    for plugin in _among_skills(finder, skills, installed.marketplaces.policy):
        rivals = (each for each in plugins if each.name == plugin.name and _holds_name(each))
        plugins.append(_unless_taken(plugin, next(rivals, None)))
    plugins += synced_plugins(installed.folder, finder.reader)
    if reason := finder.exclusions.of(Root(Tier.PLUGIN)):
        return [plugin.because(State.OFF, reason) for plugin in plugins]
    return with_dependencies(plugins, installed.entry)


def _unless_managed(plugin: Plugin, finder: SkillFinder) -> Plugin:
    """A name that managed settings switch, either way, cannot be loaded from a folder."""
    managed = managed_only(finder.world, finder.settings)
    ban = managed.get("disableSideloadFlags")
    if ban and ban.value is True and plugin.marketplace == INLINE:
        text = "Managed settings forbid plugins from a folder, so the agent refuses to start."
        reason = Reason(Cause.POLICY, text, ban.path, "disableSideloadFlags")
        return plugin.because(State.OFF, reason)
    for plugin_id, switch in managed.table("enabledPlugins").items():
        if plugin_id.rpartition("@")[0] == plugin.name and isinstance(switch.value, bool):
            text = f"Managed settings name {plugin_id}, so no folder may stand in for it."
            return plugin.because(State.OFF, Reason(Cause.POLICY, text, switch.path, plugin_id))
    return plugin


def _holds_name(plugin: Plugin) -> bool:
    """An installed plugin does so even while an entry in `enabledPlugins` switches it off."""
    if plugin.reason is None:
        return True
    is_switched_off = plugin.cause is Cause.PLUGIN_DISABLED and plugin.reason.path is not None
    return is_switched_off and plugin.marketplace != INLINE


def _unless_taken(plugin: Plugin, winner: Plugin | None) -> Plugin:
    if winner is None or plugin.state is State.OFF:
        return plugin
    text = f"The plugin {winner.id} has the same name, which keeps {plugin.id} from loading."
    return plugin.because(State.SHADOWED, Reason(Cause.SHADOWED, text))


def _among_skills(
    finder: SkillFinder, skills: list[Skill], policy: SourcePolicy
) -> Iterator[Plugin]:
    world = finder.world
    roots = {Tier.USER: places.config_dir(world) / "skills"}
    if (nearest := world.cwd / places.SKILLS_FOLDER) not in roots.values():
        roots[Tier.PROJECT] = nearest
    refusal = policy.refusal("plugins that lie among the skills", {"source": SKILLS_DIR})
    refusal = refusal or _plugin_only_refusal(finder)
    for tier, path in roots.items():
        for name in _names_with_manifest(str(path), skills, finder.reader):
            plugin = plugin_among_skills(path / name, finder.settings, finder.reader)
            plugin = replace(plugin, scope=tier.value)
            if reason := finder.exclusions.of(Root(tier, path)):
                yield plugin.because(State.OFF, reason)
            elif plugin.state is State.OFF:
                yield plugin
            elif refusal:
                yield plugin.because(State.OFF, refusal)
            elif tier is Tier.PROJECT and not is_trusted(world, finder.settings):
                text = f"The plugin {plugin.id} loads only once the working folder is trusted."
                yield plugin.because(State.NOT_LOADED, Reason(Cause.UNTRUSTED_FOLDER, text))
            else:
                yield _unless_managed(plugin, finder)


def _plugin_only_refusal(finder: SkillFinder) -> Reason | None:
    """Whatever is left to plugins, one that lies among the skills could bring it."""
    for kind in ("skills", "agents", "hooks", "mcp"):
        if setting := plugin_only_policy(kind, finder.world, finder.settings):
            text = f"Managed settings leave {kind} to plugins, so none among the skills loads."
            return Reason(Cause.POLICY, text, setting.path, "strictPluginOnlyCustomization")
    return None


def _names_with_manifest(root: str, skills: list[Skill], reader: Reader) -> list[str]:
    """By strings, since a root may hold thousands."""
    start = root + os.sep
    holder = MANIFEST.parent.name
    names: dict[str, None] = {}
    for skill in skills:
        if skill.path is None or not skill.id.startswith(start):
            continue
        name, _, below = skill.id.removeprefix(start).partition(os.sep)
        if below != SKILL_FILE or not reader.lacks_beside(skill.path, skill.real_path, holder):
            names[name] = None
    return [name for name in names if os.path.exists(f"{start}{name}{os.sep}{MANIFEST}")]
