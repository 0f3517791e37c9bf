"""The workflows, commands and skills that plugins give."""

import os
from collections.abc import Iterator
from pathlib import Path

from skill_studio.agents.claude.finder import SkillFinder
from skill_studio.agents.claude.places import joined
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.collation import sort_key
from skill_studio.core.skill import SKILL_FILE, Kind, Root, Skill, State
from skill_studio.engine.scan import blocked, plugin_root
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import as_dict, as_text
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import real


def plugin_contents(finder: SkillFinder, plugins: list[Plugin]) -> list[Skill]:
    """What the plugins give, in load order. One that fails with nothing to show is one row."""
    skills: list[Skill] = []
    for read in (_workflows, _commands, _skills):
        for plugin in plugins:
            given = read(finder, plugin)
            skills += blocked(given, plugin.state, plugin.reason) if plugin.reason else given
    shown = {skill.root.plugin_id for skill in skills}
    for plugin in plugins:
        if not plugin.state.is_loaded and plugin.reason and plugin.id not in shown:
            row = Skill(
                f"plugin:{plugin.id}",
                plugin.name,
                plugin_root(plugin, plugin.folder),
                plugin.folder,
            )
            skills.append(row.because(plugin.state, plugin.reason))
    return skills


def _workflows(finder: SkillFinder, plugin: Plugin) -> Iterator[Skill]:
    for path in plugin.workflow_paths:
        yield from finder.workflows(plugin_root(plugin, path, Kind.WORKFLOW))


def _commands(finder: SkillFinder, plugin: Plugin) -> Iterator[Skill]:
    for name, fields in as_dict(plugin.manifest.data.get("commands")).items():
        yield from _declared_command(finder, plugin, name, as_dict(fields))
    for path in plugin.command_paths:
        yield from finder.commands(plugin_root(plugin, path, Kind.COMMAND))


def _declared_command(
    finder: SkillFinder, plugin: Plugin, name: str, fields: dict[str, object]
) -> Iterator[Skill]:
    """A command that the manifest names, and for which it gives a file or the text itself."""
    root = plugin_root(plugin, plugin.folder, Kind.COMMAND)
    path = joined(plugin.folder, as_text(fields.get("source")))
    if text := as_text(fields.get("content")):
        content = text.encode(errors="replace")
        header = finder.scanner.parser.read_header(content)
        skill = Skill(
            f"plugin:{plugin.id}:{name}",
            f"{plugin.name}:{name}",
            root,
            kind=Kind.COMMAND,
            header=header,
            description=header.description,
            content=content,
        )
    elif plugin.folder in path.parents:
        finder.reader.files.add(path)
        skill = finder.scanner.read_skill(Found(name, path, real(path)), root, finder.reader)
    else:
        return
    description = as_text(fields.get("description"))
    yield _described(skill, description) if description else skill


def _described(skill: Skill, description: str) -> Skill:
    frontmatter = skill.header.frontmatter
    values = {**frontmatter.values, "description": description}
    header = skill.header._replace(frontmatter=frontmatter._replace(values=values))
    return skill._replace(header=header, description=description)


def _skills(finder: SkillFinder, plugin: Plugin) -> Iterator[Skill]:
    skills = [skill for path in plugin.skill_paths for skill in _skills_in(finder, plugin, path)]
    # What one path reaches is no near miss of another.
    given = {skill.path for skill in skills if skill.state.is_loaded}
    for skill in skills:
        if skill.state.is_loaded or skill.path not in given:
            yield skill
    loaded = {skill.path for skill in skills}
    for path, reason in plugin.faults:
        if path not in loaded:
            skill = _whole(finder, path, plugin_root(plugin, plugin.folder))
            if not os.path.lexists(path):
                # The path's fault already says that nothing is there.
                skill = skill._replace(reason=None)
            yield from blocked([skill], State.NOT_LOADED, reason)


def _skills_in(finder: SkillFinder, plugin: Plugin, folder: Path) -> Iterator[Skill]:
    root = plugin_root(plugin, folder)
    if not os.path.lexists(folder / SKILL_FILE):
        yield from sorted(finder.skills(root), key=lambda skill: sort_key(skill.name))
        return
    # A folder with a skill file of its own is one skill, whatever lies below it.
    finder.reader.files.add(folder / SKILL_FILE)
    yield _whole(finder, folder / SKILL_FILE, root)
    if folder.name == "skills":
        text = f"A {SKILL_FILE} directly in skills/ makes that whole folder one skill."
        below = (skill for skill in finder.skills(root) if skill.folder != folder)
        yield from blocked(below, State.NOT_LOADED, Reason(Cause.NESTED_TOO_DEEP, text))


def _whole(finder: SkillFinder, path: Path, root: Root) -> Skill:
    name = path.parent.name if path.name == SKILL_FILE else path.stem
    found = Found(name, path, real(path), is_whole_root=True)
    return finder.scanner.read_skill(found, root, finder.reader)
