"""Surveying the six tiers, in the order that Claude Code loads them."""

from collections.abc import Iterator
from dataclasses import replace

from skill_studio.agents.claude import on_demand, places
from skill_studio.agents.claude.built_in import ACCOUNT_PREFIX
from skill_studio.agents.claude.bundled import ROOT as BUNDLED_ROOT
from skill_studio.agents.claude.bundled import bundled_skills
from skill_studio.agents.claude.finder import SkillFinder
from skill_studio.agents.claude.plugins.places import (
    SKILLS_DIR,
    folders_among_skills,
    is_any_configured,
    plugins_dir,
)
from skill_studio.agents.claude.servers import configured_servers
from skill_studio.agents.claude.settings import read_settings, usage_scores, use_counts
from skill_studio.core.cause import Cause
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.engine.ruleset import Scanner
from skill_studio.engine.scan import blocked, drop_same_files, server_row, unread_skills
from skill_studio.engine.survey import Doubt, Survey, SurveyInputs, closed_source
from skill_studio.sources.folders import unreadable_reason
from skill_studio.sources.json_files import JsonFile, read_json
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.settings import ignored_file
from skill_studio.sources.world import World

_OF_THE_ACCOUNT = Doubt(
    skill_id=None,
    cause=Cause.NOT_MODELLED,
    text="your account, which gives names like that",
    advice="Look for it among the skills of your account.",
    prefix=f"{ACCOUNT_PREFIX}:",
)


def survey(scanner: Scanner, world: World, reader: Reader, extras: SurveyInputs) -> Survey:
    settings = read_settings(world, reader)
    state = read_json(places.state_file(world), reader)
    finder = SkillFinder(scanner, world, reader, extras, settings)
    roots = places.skill_roots(world)

    own = list(_own(finder, roots))
    plugins, plugin_files = _plugins(finder, own)
    from_plugins = on_demand.contents.plugin_contents(finder, plugins) if plugins else []
    loaded = [*_beside_plugins(own, plugins, from_plugins), *from_plugins, *_bundled(finder)]
    skills = [*_each_file_once(loaded, world), *finder.walked()]
    unread = places.unread_roots(world, settings, roots, scanner.about.title)
    skills += unread_skills(unread, skills, scanner.read_skill, reader)
    servers, server_files = configured_servers(world, state, settings, plugins, reader)
    skills += map(server_row, servers)

    records = (*plugin_files, state, *server_files)
    searched = (
        *roots,
        Root(Tier.PLUGIN, plugins_dir(world, settings)),
        Root(Tier.MCP, state.path),
        Root(Tier.MCP, world.cwd / ".mcp.json"),
    )
    found = Survey(
        world=world,
        extras=extras,
        skills=tuple(_with_unique_ids(skills)),
        roots=searched,
        settings=settings,
        problems=(*settings.problems(), *(ignored_file(file) for file in records if file.error)),
        plugins=tuple(plugins),
        servers=tuple(servers),
        use_counts=use_counts(state),
        usage=usage_scores(state, world.now),
        doubts=(_OF_THE_ACCOUNT, *_closed_folders(roots, world)),
    )
    if extras.reads_logs and places.has_logs(world):
        return on_demand.logs.with_logged(found)
    return found


def _plugins(finder: SkillFinder, own: list[Skill]) -> tuple[list[Plugin], list[JsonFile]]:
    among_skills = folders_among_skills(finder, own)
    if among_skills or is_any_configured(finder):
        return on_demand.loading.load_plugins(finder, among_skills)
    return [], []


def _closed_folders(roots: list[Root], world: World) -> Iterator[Doubt]:
    """The folders of commands and workflows that we may not read.

    Such a skills folder has a row instead.
    """
    for root in roots:
        for kind in (Kind.COMMAND, Kind.WORKFLOW):
            folder = _beside(root, kind).path
            if folder and unreadable_reason(folder):
                yield closed_source(world, folder)


def _own(finder: SkillFinder, roots: list[Root]) -> Iterator[Skill]:
    """The skills of the managed, user and project tiers, in the order in which they win a name."""
    for root in roots:
        yield from finder.skills(root)
    for root in roots:
        yield from finder.commands(_beside(root, Kind.COMMAND))
    workflows: list[Skill] = []
    for tier in (Tier.PROJECT, Tier.USER):
        for root in roots:
            if root.tier is tier and not root.scope:
                # Within a folder, the last file keeps a name.
                workflows += reversed(list(finder.workflows(_beside(root, Kind.WORKFLOW))))
    if workflows:
        yield from on_demand.workflows.behind_refused_names(workflows, finder.world)


def _beside(root: Root, kind: Kind) -> Root:
    assert root.path
    return replace(root, path=root.path.with_name(f"{kind}s"), kind=kind)


def _bundled(finder: SkillFinder) -> Iterator[Skill]:
    skills = bundled_skills(finder.world, finder.settings, finder.extras)
    reason = finder.exclusions.of(BUNDLED_ROOT)
    return blocked(skills, State.OFF, reason) if reason else skills


def _beside_plugins(
    skills: list[Skill], plugins: list[Plugin], from_plugins: list[Skill]
) -> Iterator[Skill]:
    """The skills, adjusted for the plugins that lie among them.

    Where a skill's folder is a plugin too, the plugin's skills are no near misses.
    """
    by_folder = {plugin.folder: plugin for plugin in plugins if plugin.marketplace == SKILLS_DIR}
    if not by_folder:
        yield from skills
        return
    owned = {skill.id for skill in from_plugins}
    for skill in skills:
        is_near_miss = not skill.state.is_loaded or skill.state is State.OFF
        if is_near_miss and (skill.id in owned or skill.path in by_folder):
            continue
        plugin = by_folder.get(skill.folder) if skill.folder else None
        reason = plugin.reason if plugin else None
        # An entry in enabledPlugins reaches the folder's own skill; defaultEnabled does not.
        if reason and reason.cause is Cause.PLUGIN_DISABLED and reason.path:
            skill = skill.because(State.OFF, reason)
        yield skill


def _each_file_once(skills: list[Skill], world: World) -> Iterator[Skill]:
    """The skills, with each later path to one file marked as a duplicate.

    But a plugin's skill survives a project's link, or one that waits. Its commands always do.
    """
    by_id = {skill.id: skill for skill in reversed(skills)}
    for skill, checked in zip(skills, drop_same_files(skills, world), strict=True):
        if checked is not skill and skill.tier is Tier.PLUGIN and checked.reason:
            twin = by_id[checked.reason.rival_id]
            must_wait = twin.tier is not Tier.PLUGIN and twin.header.condition
            if must_wait or twin.tier is Tier.PROJECT or skill.kind is not Kind.SKILL:
                checked = skill
        yield checked


def _with_unique_ids(skills: list[Skill]) -> Iterator[Skill]:
    """The skills, with repeated ids made distinct.

    Two plugins of one marketplace may share a folder.
    """
    seen: set[str] = set()
    for skill in skills:
        if skill.id in seen:
            skill = skill._replace(id=f"{skill.id}#{skill.root.plugin_id}:{skill.kind}")
        seen.add(skill.id)
        yield skill
