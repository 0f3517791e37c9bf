"""Paths on a command line: `--skills-dir`, the app's PATH, and a path in place of a name."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from skill_studio.cli.context import CommandContext
from skill_studio.core.errors import UsageError
from skill_studio.core.skill import SKILL_FILE, Skill

# Most calls open nothing, and import none of this.
if TYPE_CHECKING:
    from skill_studio.sources.authored import SourceFolder

# These have work to do in a folder with no skill. The app has no command.
_START_EMPTY = ("", "new", "undo", "redo", "trash", "install", "plugin")
# Their NAME is not that of a skill that exists, or they read the path by themselves.
_READ_NO_NAME = ("new", "pack", "plugin", "set")
_TAKE_WHOLE_FOLDERS = ("test", "compare")


def with_opened(context: CommandContext) -> CommandContext:
    """The context with each path opened that stands for a name. All are checked and announced."""
    for path in context.world.skills_dirs:
        _check(context, path)
    if context.options.command_name in _READ_NO_NAME:
        return context
    for word in _names(context):
        if word and os.path.exists(context.world.path(word)):
            context = _with_named(context, word)
    return context


def _check(context: CommandContext, path: Path) -> None:
    from skill_studio.engine.opened import checked_source_folder, no_skill_in

    command = context.options.command_name
    if command == "new" and not os.path.lexists(path):
        return
    source = checked_source_folder(context.world, path)
    if source.is_empty and command not in _START_EMPTY:
        raise UsageError(no_skill_in(context.world, path))
    if command not in _START_EMPTY:
        _announce(context, path, source)


def _announce(context: CommandContext, path: Path, source: "SourceFolder") -> None:
    from skill_studio.engine.opened import opened_words

    context.out.message(opened_words(context.world, path, len(source.skills)))
    _warn(context, source)


def warn_of_faults(context: CommandContext, path: Path) -> None:
    """Say what the app would have said of the path: that it is empty, or a manifest is broken."""
    from skill_studio.engine.opened import checked_source_folder, no_skill_in

    source = checked_source_folder(context.world, path)
    if source.is_empty:
        context.out.message(no_skill_in(context.world, path))
    _warn(context, source)


def _warn(context: CommandContext, source: "SourceFolder") -> None:
    for problem in source.problems:
        context.warn_of(problem)


def _names(context: CommandContext) -> list[str]:
    name = getattr(context.options, "name", None)
    return [name] if name else list(getattr(context.options, "names", ()))


def _with_named(context: CommandContext, word: str) -> CommandContext:
    """The context with the path `word` opened, unless a name or the agent's own rules cover it."""
    from skill_studio.engine.deep_search import with_deep_search
    from skill_studio.engine.opened import checked_source_folder, no_skill_in, opened_skills

    catalog = context.catalog()
    is_plugin = any(word in (plugin.name, plugin.id) for plugin in catalog.survey.plugins)
    if is_plugin or catalog.named(word) or with_deep_search(catalog, word).named(word):
        return context
    path = context.world.path(word)
    # A mistyped name may happen to be that of some file here.
    is_bare = os.path.basename(word) == word and word not in (os.curdir, os.pardir, SKILL_FILE)
    if is_bare and not os.path.isdir(path):
        return context
    source = checked_source_folder(context.world, path)
    if source.is_empty and is_bare:
        return context
    if source.is_empty:
        raise UsageError(no_skill_in(context.world, path))

    is_skill = any(found.path.parent == source.top for found in source.skills)
    if not is_skill and context.options.command_name not in _TAKE_WHOLE_FOLDERS:
        raise UsageError(
            f"{word} is not one skill. Give a skill's own folder, "
            f"or its name with --skills-dir {word}"
        )
    _announce(context, path, source)
    context = replace(
        context, world=replace(context.world, skills_dirs=(*context.world.skills_dirs, path))
    )
    if not is_skill:
        at = context.options.names.index(word)
        inside = opened_skills(context.catalog(), path)
        if context.options.command_name == "test":
            inside = list(filter(_has_tests, inside)) or inside
        context.options.names[at : at + 1] = [str(skill.path) for skill in inside]
    return context


def _has_tests(skill: Skill) -> bool:
    return skill.folder is not None and any(skill.folder.glob("evals/*.json"))
