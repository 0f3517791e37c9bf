"""Finishing and suggesting the steps of a conversation."""

import os
from collections.abc import Iterator
from itertools import islice

from skill_studio.core.skill import State, Tier
from skill_studio.core.steps import TOUCH_VERBS
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import is_folder, list_folder
from skill_studio.sources.world import World

_FILES_TRIED = 300


def complete_step(catalog: Catalog, typed: str) -> str | None:
    verb, space, rest = typed.partition(" ")
    if space and verb in TOUCH_VERBS:
        path = complete_path(catalog.world, rest)
        return f"{verb} {path}" if path else None
    prefix = "/" if typed.startswith("/") else "call "
    steps = [f"{each} " for each in (*TOUCH_VERBS, "call")]
    steps += sorted(
        prefix + skill.name for skill in catalog.skills if skill.handles or skill.state.can_wake
    )
    return next((step for step in steps if step.startswith(typed) and step.isprintable()), None)


def complete_path(world: World, typed: str) -> str | None:
    """One more part of a path. Hidden names are offered only after a dot."""
    folder, slash, start = typed.rpartition("/")
    for entry in list_folder(world.path(folder + slash)):
        if (
            entry.name.startswith(start)
            and entry.name.isprintable()
            and (start or not entry.name.startswith("."))
        ):
            return f"{folder}{slash}{entry.name}{'/' * is_folder(entry)}"
    return None


def suggested_steps(catalog: Catalog) -> list[str]:
    """A few steps that would do something in this project."""
    files = list(islice(_shallow_files(catalog.world), _FILES_TRIED))
    conditions = [each.header.condition for each in catalog.skills if each.state is State.STANDBY][
        :5
    ]
    folders = [
        f"{each.root.scope}/" for each in catalog.skills if each.state is State.UNDISCOVERED
    ][:1]
    waking = (
        file for condition in conditions for file in files if condition and condition.match(file)
    )
    entering = (
        next((file for file in files if file.startswith(folder)), f"{folder}README.md")
        for folder in folders
    )
    names = [each.name for each in catalog.skills if each.handles and each.tier is not Tier.BUNDLED]
    name = max(names, key=lambda each: catalog.survey.usage.get(each, 0), default=None)
    touched = [*islice(waking, 1), *entering] or files[:1] or ["README.md"]
    return [*(f"read {file}" for file in touched), *([f"call {name}"] if name else [])]


def _shallow_files(world: World) -> Iterator[str]:
    folders = [""]
    for folder in islice(folders, _FILES_TRIED):
        for entry in list_folder(os.path.join(world.cwd, folder)):
            if entry.name.startswith(".") or entry.name == "node_modules":
                continue
            if is_folder(entry):
                folders.append(f"{folder}{entry.name}/")
            else:
                yield folder + entry.name
