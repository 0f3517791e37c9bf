"""Paths on a command line: `--skills-dir`, the app's PATH, and a path in place of a name."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from skill_studio.cli.call import Call
from skill_studio.core.errors import UsageError
from skill_studio.core.skill import SKILL_FILE, Skill

# Most calls open nothing, and import none of this.
if TYPE_CHECKING:
    from skill_studio.sources.authored import Holdings

# These have work to do in a folder with no skill. The app has no command.
_START_EMPTY = ("", "new", "undo", "redo", "trash", "install", "plugin")
# Their NAME is not that of a skill that exists, or they read the path by themselves.
_READ_NO_NAME = ("new", "pack", "plugin", "set")
_TAKE_WHOLE_FOLDERS = ("test", "compare")


def with_opened(call: Call) -> Call:
    """Check each path, say what it adds, and open those that stand for a name."""
    for path in call.world.skills_dirs:
        _check(call, path)
    if call.options.command_name in _READ_NO_NAME:
        return call
    for word in _names(call):
        if word and os.path.exists(call.world.path(word)):
            call = _with_named(call, word)
    return call


def _check(call: Call, path: Path) -> None:
    from skill_studio.engine.opened import checked_holdings, no_skill_in

    command = call.options.command_name
    if command == "new" and not os.path.lexists(path):
        return
    holdings = checked_holdings(call.world, path)
    if holdings.is_empty and command not in _START_EMPTY:
        raise UsageError(no_skill_in(call.world, path))
    if command not in _START_EMPTY:
        _announce(call, path, holdings)


def _announce(call: Call, path: Path, holdings: "Holdings") -> None:
    from skill_studio.engine.opened import opened_words

    call.out.message(opened_words(call.world, path, len(holdings.skills)))
    _warn(call, holdings)


def warn_of_faults(call: Call, path: Path) -> None:
    """What the app would have said of it."""
    from skill_studio.engine.opened import checked_holdings, no_skill_in

    holdings = checked_holdings(call.world, path)
    if holdings.is_empty:
        call.out.message(no_skill_in(call.world, path))
    _warn(call, holdings)


def _warn(call: Call, holdings: "Holdings") -> None:
    for problem in holdings.problems:
        call.warn_of(problem)


def _names(call: Call) -> list[str]:
    name = getattr(call.options, "name", None)
    return [name] if name else list(getattr(call.options, "names", ()))


def _with_named(call: Call, word: str) -> Call:
    """A name comes first, and so does a place that the agent's own rules have an answer for."""
    from skill_studio.diagnosis.why.explanation import searched_for
    from skill_studio.engine.opened import checked_holdings, no_skill_in, opened_skills

    catalog = call.catalog()
    is_plugin = any(word in (plugin.name, plugin.id) for plugin in catalog.survey.plugins)
    if is_plugin or catalog.named(word) or searched_for(catalog, word).named(word):
        return call
    path = call.world.path(word)
    # A mistyped name may happen to be that of some file here.
    is_bare = os.path.basename(word) == word and word not in (os.curdir, os.pardir, SKILL_FILE)
    if is_bare and not os.path.isdir(path):
        return call
    holdings = checked_holdings(call.world, path)
    if holdings.is_empty and is_bare:
        return call
    if holdings.is_empty:
        raise UsageError(no_skill_in(call.world, path))

    is_skill = any(found.path.parent == holdings.top for found in holdings.skills)
    if not is_skill and call.options.command_name not in _TAKE_WHOLE_FOLDERS:
        raise UsageError(
            f"{word} is not one skill. Give a skill's own folder, "
            f"or its name with --skills-dir {word}"
        )
    _announce(call, path, holdings)
    call = replace(call, world=replace(call.world, skills_dirs=(*call.world.skills_dirs, path)))
    if not is_skill:
        at = call.options.names.index(word)
        inside = opened_skills(call.catalog(), path)
        if call.options.command_name == "test":
            inside = list(filter(_has_tests, inside)) or inside
        call.options.names[at : at + 1] = [str(skill.path) for skill in inside]
    return call


def _has_tests(skill: Skill) -> bool:
    return skill.folder is not None and any(skill.folder.glob("evals/*.json"))
