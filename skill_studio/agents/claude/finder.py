"""Reading the six tiers, in the order that Claude Code loads them."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skill_studio.agents.claude import places
from skill_studio.agents.claude.bundled import bundled_skills
from skill_studio.agents.claude.plugins import read_plugins, switched
from skill_studio.agents.claude.servers import configured_servers
from skill_studio.agents.claude.settings import plugin_only_policy, read_settings, usage_scores
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.collation import sort_key
from skill_studio.core.skill import SKILL_FILE, Kind, Root, Skill, State, Tier
from skill_studio.engine.ruleset import Scanner
from skill_studio.engine.scan import blocked, drop_same_files, server_row, unread_skills
from skill_studio.engine.survey import Extras, Survey
from skill_studio.sources.folders import Found, find_commands, find_skills
from skill_studio.sources.json_files import read_json
from skill_studio.sources.plugins import MANIFEST, Plugin, read_plugin
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.repository import git_ignored, project_folders
from skill_studio.sources.settings import Settings, ignored_file
from skill_studio.sources.world import World

_PLUGIN_STATES = {Cause.PLUGIN_DISABLED: State.OFF, Cause.PLUGIN_OTHER_PROJECT: State.OFF}


class Finder:
    def __init__(
        self, scanner: Scanner, world: World, reader: Reader, extras: Extras, settings: Settings
    ) -> None:
        self.scanner, self.world, self.reader, self.extras, self.settings = (
            scanner,
            world,
            reader,
            extras,
            settings,
        )
        self.policy = plugin_only_policy(world, settings)

    def in_root(self, root: Root) -> Iterator[Skill]:
        found = (
            find_skills(root.path, self.reader, inside_skills=self.extras.inside_skills)
            if root.path
            else ()
        )
        return self.under_policy(
            root, (self.scanner.read_skill(each, root, self.reader) for each in found)
        )

    def commands(self, root: Root) -> Iterator[Skill]:
        if root.path is None:
            return iter(())
        path = root.path
        is_lone_file = os.path.isfile(path)
        found = (
            [Found(path.stem, path, real(path))]
            if is_lone_file
            else find_commands(path, self.reader)
        )
        return self.under_policy(
            root, (self.scanner.read_skill(each, root, self.reader) for each in found)
        )

    def under_policy(self, root: Root, skills: Iterator[Skill]) -> Iterator[Skill]:
        is_exempt = root.tier is Tier.PLUGIN or (
            root.tier is Tier.MANAGED and root.kind is Kind.SKILL
        )
        if self.policy is None or is_exempt:
            return skills
        text = "Managed settings allow only managed and plugin skills."
        return blocked(
            skills,
            State.OFF,
            Reason(Cause.POLICY, text, self.policy.path, "strictPluginOnlyCustomization"),
        )

    def nested(self, holder: str) -> Iterator[Skill]:
        root = Root(
            Tier.PROJECT,
            self.world.cwd / holder / places.SKILLS_FOLDER,
            scope=holder,
            is_nested=True,
        )
        reason = Reason(
            Cause.UNDISCOVERED, f"The agent has not touched a file under {holder}/ yet."
        )
        for skill in self.in_root(root):
            yield (
                skill.because(State.UNDISCOVERED, reason) if skill.state is State.ACTIVE else skill
            )

    def walked(self) -> Iterator[Skill]:
        holders = [
            each
            for each in self.extras.walk.holders
            if self.world.cwd / each not in self.world.added_dirs
        ]
        ignored = git_ignored(self.world, holders)
        for holder in holders:
            reason = Reason(
                Cause.GIT_IGNORED,
                f"Git ignores {holder}/, and the agent skips skills in ignored folders.",
            )
            yield from (
                blocked(self.nested(holder), State.NOT_LOADED, reason)
                if holder in ignored
                else self.nested(holder)
            )

    def folder_plugins(self, user_root: Path, skills: list[Skill]) -> Iterator[Plugin]:
        """A folder among the user's skills that holds a manifest. It is on unless it is switched off."""
        for name in dict.fromkeys(
            skill.id[len(str(user_root)) + 1 :].partition(os.sep)[0] for skill in skills
        ):
            if name and os.path.exists(f"{user_root}{os.sep}{name}{os.sep}{MANIFEST}"):
                plugin = read_plugin(f"{name}@skills-dir", user_root / name, self.reader)
                plugin = replace(plugin, id=f"{plugin.name}@skills-dir")
                plugin = replace(
                    plugin,
                    skill_paths=tuple(path for path in plugin.skill_paths if path != plugin.folder),
                )
                switch = self.settings.get("enabledPlugins", plugin.id)
                yield switched(plugin, switch) if switch else plugin

    def in_plugin(self, plugin: Plugin, kind: Kind) -> Iterator[Skill]:
        root = Root(
            Tier.PLUGIN,
            plugin.folder,
            plugin.name,
            kind=kind,
            plugin_id=plugin.id,
            plugin_dir=plugin.folder,
        )
        if kind is Kind.COMMAND:
            skills = [
                skill
                for path in plugin.command_paths
                for skill in self.commands(replace(root, path=path))
            ]
        else:
            skills = [
                skill
                for path in plugin.skill_paths
                for skill in self.plugin_skills(replace(root, path=path))
            ]
            for path, reason in plugin.faults:
                yield from blocked([self.read_file(path, root)], State.NOT_LOADED, reason)
            if (
                not skills
                and not plugin.faults
                and plugin.blocked
                and plugin.blocked.cause is Cause.PLUGIN_MANIFEST
            ):
                skills = [Skill(f"plugin:{plugin.id}", plugin.name, root, plugin.folder)]
        if plugin.blocked:
            yield from blocked(
                skills, _PLUGIN_STATES.get(plugin.blocked.cause, State.NOT_LOADED), plugin.blocked
            )
        else:
            yield from skills

    def plugin_skills(self, root: Root) -> Iterator[Skill]:
        if root.path is None or not os.path.lexists(root.path / SKILL_FILE):
            yield from sorted(self.in_root(root), key=lambda skill: sort_key(skill.name))
            return
        # A folder with a skill file of its own is one skill, whatever lies below it.
        self.reader.files.add(root.path / SKILL_FILE)
        yield self.read_file(root.path / SKILL_FILE, root)
        if root.path.name == "skills":
            reason = Reason(
                Cause.NESTED_TOO_DEEP,
                f"A {SKILL_FILE} directly in skills/ makes that whole folder one skill.",
            )
            below = (skill for skill in self.in_root(root) if skill.folder != root.path)
            yield from blocked(below, State.NOT_LOADED, reason)

    def read_file(self, path: Path, root: Root) -> Skill:
        name = path.parent.name if path.name == SKILL_FILE else path.stem
        return self.scanner.read_skill(
            Found(name, path, real(path), is_whole_root=True), root, self.reader
        )


def survey(scanner: Scanner, world: World, reader: Reader, extras: Extras) -> Survey:
    settings, state = read_settings(world, reader), read_json(places.state_file(world), reader)
    finder, roots = Finder(scanner, world, reader, extras, settings), places.skill_roots(world)
    skills = [skill for root in roots for skill in finder.in_root(root)]
    for root in roots:
        skills += finder.commands(
            replace(root, path=root.path and root.path.with_name("commands"), kind=Kind.COMMAND)
        )

    config = places.config_dir(world)
    project = project_folders(world) or [world.cwd]
    plugins, problems = read_plugins(
        config / "plugins", settings.table("enabledPlugins"), project, reader
    )
    inside = list(
        finder.folder_plugins(
            config / "skills", [skill for skill in skills if skill.tier is Tier.USER]
        )
    )
    plugins += inside
    from_plugins = [
        each
        for kind in (Kind.COMMAND, Kind.SKILL)
        for one in plugins
        for each in finder.in_plugin(one, kind)
    ]
    skills = [
        *_beside_plugins(skills, inside, from_plugins),
        *from_plugins,
        *bundled_skills(world, settings, reader, extras),
    ]
    skills = [*drop_same_files(skills, world), *finder.walked()]
    skills += unread_skills(
        places.unread_roots(world, settings, roots, scanner.about.title),
        skills,
        scanner.read_skill,
        reader,
    )

    servers, broken = configured_servers(world, state, settings, plugins, reader)
    skills += map(server_row, servers)
    places_searched = (*roots, Root(Tier.PLUGIN, config / "plugins"), Root(Tier.MCP, state.path))
    return Survey(
        world,
        extras,
        tuple(_with_unique_ids(skills)),
        (*places_searched, Root(Tier.MCP, world.cwd / ".mcp.json")),
        settings,
        (
            *settings.problems(),
            *problems,
            *(ignored_file(file) for file in (state, *broken) if file.error),
        ),
        tuple(plugins),
        tuple(servers),
        usage_scores(state, world.now),
    )


def _beside_plugins(
    skills: list[Skill], plugins: list[Plugin], from_plugins: list[Skill]
) -> Iterator[Skill]:
    """Where a user's skill folder is a plugin too, the plugin's skills are no near misses, and its switch scanner."""
    folders, owned = (
        {plugin.folder: plugin for plugin in plugins},
        {skill.id for skill in from_plugins},
    )
    for skill in skills:
        plugin = folders.get(skill.folder or skill.path or Path()) if folders else None
        if skill.state is State.NOT_LOADED and (skill.id in owned or (plugin and not skill.folder)):
            continue
        is_off = plugin and plugin.blocked and plugin.blocked.cause is Cause.PLUGIN_DISABLED
        yield (
            skill.because(State.OFF, plugin.blocked)
            if is_off and plugin and plugin.blocked
            else skill
        )


def _with_unique_ids(skills: list[Skill]) -> Iterator[Skill]:
    """Two plugins of one marketplace may share a folder."""
    seen: set[str] = set()
    for skill in skills:
        yield (
            skill._replace(id=f"{skill.id}#{skill.root.plugin_id}:{skill.kind}")
            if skill.id in seen
            else skill
        )
        seen.add(skill.id)
