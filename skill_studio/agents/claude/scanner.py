"""Finding the files that Claude Code reads as skills, and naming and describing each."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from skill_studio.agents.claude import listing, on_demand, places
from skill_studio.agents.claude.built_in import ACCOUNT_PREFIX, KEPT_FROM_PROJECTS
from skill_studio.agents.claude.bundled import bundled_skills
from skill_studio.agents.claude.finder import SkillFinder
from skill_studio.agents.claude.plugins.places import (
    SKILLS_DIR,
    folders_among_skills,
    is_any_configured,
    plugins_dir,
)
from skill_studio.agents.claude.servers import configured_servers
from skill_studio.agents.claude.settings import (
    read_settings,
    shared_settings,
    usage_scores,
    use_counts,
)
from skill_studio.agents.claude.sub_agents import with_sub_agents
from skill_studio.core.cause import Cause, Reason, Rival
from skill_studio.core.header import Header
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.core.text import JS_SPACE, utf16_head, utf16_length
from skill_studio.engine.ruleset import Scanner
from skill_studio.engine.scan import blocked, depth_miss, read_header, server_rows, unread_skills
from skill_studio.engine.survey import Doubt, Survey, SurveyInputs, UseCounter, closed_source
from skill_studio.sources.folders import Found, unreadable_reason
from skill_studio.sources.json_files import JsonFile, read_json
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.settings import Settings, ignored_file
from skill_studio.sources.world import World

HEADING_MARKS = re.compile(r"^#+\s+(?=\S)")
_LONGEST_STAND_IN = 100
_SYNCED_FOLDER = "synced"
_OF_THE_ACCOUNT = Doubt(
    skill_id=None,
    cause=Cause.NOT_MODELLED,
    text="your account, which gives names like that",
    advice="Look for it among the skills of your account.",
    prefix=f"{ACCOUNT_PREFIX}:",
)


class ClaudeScanner(Scanner):
    nested_folders = (places.SKILLS_FOLDER,)

    def survey(self, world: World, reader: Reader, inputs: SurveyInputs) -> Survey:
        """The six tiers, in the order in which the agent loads them."""
        settings = read_settings(world, reader)
        state = read_json(places.state_file(world), reader)
        finder = SkillFinder(self, world, reader, inputs, settings)
        roots = places.skill_roots(world)

        own = list(_own(finder, roots))
        plugins, plugin_files = _plugins(finder, own)
        from_plugins = on_demand.contents.plugin_contents(finder, plugins) if plugins else []
        loaded = [*_beside_plugins(own, plugins, from_plugins), *from_plugins, *_bundled(finder)]
        skills = [*_each_file_once(loaded, world), *finder.walked()]
        unread = places.unread_roots(world, settings, roots, self.about.title)
        skills += unread_skills(unread, skills, self.read_skill, reader)
        servers, server_files = configured_servers(world, state, settings, plugins, reader)
        skills += server_rows(servers, world)

        records = (*plugin_files, state, *server_files)
        searched = (
            *roots,
            Root(Tier.PLUGIN, plugins_dir(world, settings)),
            Root(Tier.MCP, state.path),
            Root(Tier.MCP, world.cwd / ".mcp.json"),
        )
        found = Survey(
            world=world,
            inputs=inputs,
            skills=tuple(_with_unique_ids(skills)),
            roots=searched,
            settings=settings,
            problems=(
                *settings.problems(),
                *(ignored_file(file) for file in records if file.error),
            ),
            plugins=tuple(plugins),
            servers=tuple(servers),
            use_counter=UseCounter(partial(dict, use_counts(state))),
            usage=usage_scores(state, world.now),
            doubts=(_OF_THE_ACCOUNT, *_closed_folders(roots, world)),
        )
        if inputs.reads_logs and places.has_logs(world):
            found = on_demand.logs.with_logged(found)
        return with_sub_agents(found, reader)

    def read_nested(self, survey: Survey, holder: str, reader: Reader) -> list[Skill]:
        finder = SkillFinder(self, survey.world, reader, survey.inputs, survey.settings)
        return list(finder.nested(holder))

    def shared_settings(self, project: Path, reader: Reader) -> Settings:
        return shared_settings(project, reader)

    def read_plugin(
        self, plugin_id: str, folder: Path, reader: Reader, entry: Mapping[str, object]
    ) -> Plugin:
        return on_demand.layout.read_plugin(plugin_id, folder, reader, entry)

    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        if root.kind is Kind.WORKFLOW:
            return on_demand.workflows.read_workflow(found, root, reader)
        header, miss = read_header(found, reader, self.parser.read_header)
        if root.kind is Kind.SKILL:
            miss = _synced(found, root) or miss or depth_miss(found)
        miss = miss or _unusable_name(found, root)
        description = header.description or self.stand_in(header)
        if miss:
            name = _near_miss_name(found, root, header, miss)
        else:
            name = self.name_of(found, root, header)
            description = description or ("Skill" if root.kind is Kind.SKILL else "Custom command")
        state = State.NOT_LOADED if miss else State.ACTIVE
        if miss and miss.cause is Cause.ACCOUNT_SYNCED:
            state = State.UNKNOWN
        return Skill(
            str(found.path),
            name,
            root,
            found.path,
            found.real_path,
            root.kind,
            header,
            description,
            state,
            miss,
        )

    def name_of(self, found: Found, root: Root, header: Header) -> str:
        name = found.name.replace("/", ":")
        if root.tier is not Tier.PLUGIN:
            return name
        if root.kind is Kind.SKILL:
            name = header.name if found.is_whole_root and header.name else name
            name = re.sub(r"[^A-Za-z0-9_-]", lambda char: "-" * utf16_length(char[0]), name)
        return f"{root.group}:{name}"

    def stand_in(self, header: Header) -> str:
        line = HEADING_MARKS.sub("", header.opening.partition("\n")[0].strip(JS_SPACE))
        if utf16_length(line) <= _LONGEST_STAND_IN:
            return line
        return utf16_head(line, _LONGEST_STAND_IN - 3) + "..."


def _synced(found: Found, root: Root) -> Reason | None:
    if root.tier is not Tier.USER or not found.name.startswith(_SYNCED_FOLDER):
        return None
    is_bare_folder = found.name == _SYNCED_FOLDER and found.path.name == _SYNCED_FOLDER
    if not is_bare_folder and not found.name.startswith(f"{_SYNCED_FOLDER}/"):
        return None
    text = "It is synced from your account, and the files cannot tell whether it is offered."
    return Reason(Cause.ACCOUNT_SYNCED, text)


def _unusable_name(found: Found, root: Root) -> Reason | None:
    name = found.name
    if root.tier is Tier.PLUGIN:
        return None
    if name.replace("/", ":").partition(":")[0] == ACCOUNT_PREFIX:
        text = f'The name "{ACCOUNT_PREFIX}" is reserved for skills synced from an account.'
    elif name in KEPT_FROM_PROJECTS and root.tier is Tier.PROJECT:
        text = f"{name} is a bundled skill, whose name a project may not take. The user tier may."
    elif root.kind is not Kind.SKILL:
        return None
    elif name.lower() == _SYNCED_FOLDER:
        text = f'The folder name "{name}" is reserved for skills synced from an account.'
    elif name != listing.printable(name).strip() or "<" in name or ">" in name:
        text = "The folder's name has <, >, an invisible character or a space at one end."
    else:
        return None
    return Reason(Cause.NAME_UNUSABLE, text)


def _near_miss_name(found: Found, root: Root, header: Header, miss: Reason) -> str:
    if miss.cause is Cause.ACCOUNT_SYNCED and "/" in found.name:
        return f"{ACCOUNT_PREFIX}:{found.name.rpartition('/')[2]}"
    if found.is_whole_root and header.name:
        name = header.name
    else:
        name = found.name or header.name or found.path.name
    return f"{root.group}:{name}" if root.group else name


def _plugins(finder: SkillFinder, own: list[Skill]) -> tuple[list[Plugin], list[JsonFile]]:
    among_skills = folders_among_skills(finder, own)
    if among_skills or is_any_configured(finder):
        return on_demand.loading.load_plugins(finder, among_skills)
    return [], []


def _closed_folders(roots: list[Root], world: World) -> Iterator[Doubt]:
    """The folders of commands and workflows that we may not read. One of skills gets a row."""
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
    return root._replace(path=root.path.with_name(f"{kind}s"), kind=kind)


def _bundled(finder: SkillFinder) -> Iterator[Skill]:
    skills = bundled_skills(finder.world, finder.settings, finder.inputs)
    reason = finder.exclusions.of(Root(Tier.BUNDLED))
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
    """The skills, with each later path to one file marked as a duplicate."""
    first: dict[str, Skill] = {}
    for skill in skills:
        winner = skill
        if skill.state is State.ACTIVE and skill.real_path:
            winner = first.setdefault(skill.real_path, skill)
        if winner is not skill and not _survives(skill, winner):
            place = world.pretty(winner.path or "")
            text = f"It is the same file as {place}, which loaded first, as {winner.name}."
            reason = Reason(Cause.SAME_FILE, text, facts=Rival(winner.id))
            skill = skill.because(State.DUPLICATE, reason)
        yield skill


def _survives(skill: Skill, winner: Skill) -> bool:
    """Whether it loads although an earlier path led to its file.

    A plugin's skill survives a project's link, or one that waits. Its commands always do.
    """
    if skill.tier is not Tier.PLUGIN:
        return False
    must_wait = winner.tier is not Tier.PLUGIN and bool(winner.header.condition)
    return must_wait or winner.tier is Tier.PROJECT or skill.kind is not Kind.SKILL


def _with_unique_ids(skills: list[Skill]) -> Iterator[Skill]:
    """The skills, with repeated ids made distinct: two plugins may share a folder."""
    seen: set[str] = set()
    for skill in skills:
        if skill.id in seen:
            skill = skill._replace(id=f"{skill.id}#{skill.root.plugin_id}:{skill.kind}")
        seen.add(skill.id)
        yield skill
