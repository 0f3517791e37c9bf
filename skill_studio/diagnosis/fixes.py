"""Concrete fixes for skills that are in the wrong place, or switched off."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import SKILL_FILE, Kind, Skill, Tier
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.finding import Finding, Fix, FixStep, Link, Move
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import SettingEdit
from skill_studio.sources.folders import link_text, list_folder
from skill_studio.sources.reader import read_bytes, real

_Remedy = tuple[str, FixStep | None] | None
"""A sentence, and the step that carries it out."""


def usual_advice(skill: Skill, reason: Reason) -> str:
    """The cause's own, except for a server's prompt, which has no file to copy."""
    if reason.cause is Cause.NOT_OFFERED and skill.kind is Kind.PROMPT:
        run = f"Type /{skill.handles[0]} to run it" if skill.handles else "Run it yourself"
        return f"{run}, or write a skill with its text if the model should see it."
    return CAUSES[reason.cause].advice


def remedy(catalog: Catalog, skill: Skill, reason: Reason, found: Finding) -> Finding:
    find = _REMEDIES.get(reason.cause)
    if (
        find is None
        or skill.path is None
        or (answer := find(catalog, skill, skill.path, reason)) is None
    ):
        return found
    advice, step = answer
    return found._replace(advice=advice or found.advice, fix=Fix((step,)) if step else None)


def _move(catalog: Catalog, source: Path, target: Path) -> _Remedy:
    sentence = f"Move it to {catalog.world.pretty(target)}."
    return (
        None
        if os.path.lexists(target)
        else (sentence, None if os.path.islink(source) else Move(source, target))
    )


def _link(catalog: Catalog, folder: Path, root: Path | None) -> _Remedy:
    if root is None or os.path.lexists(link := root / folder.name):
        return None
    try:
        target = os.path.relpath(real(folder), real(root))
    except ValueError:
        # Another drive.
        target = real(folder)
    return f"Link or move it to {catalog.world.pretty(link)}.", Link(link, target)


def _too_deep(catalog: Catalog, skill: Skill, path: Path, _reason: Reason) -> _Remedy:
    root, folder = skill.root.path, path.parent
    if root is None:
        return None
    if skill.root.plugin_dir and folder.is_relative_to(skill.root.plugin_dir):
        listed = folder.relative_to(skill.root.plugin_dir).as_posix()
        return (
            f'Move it directly under skills/, or add "./{listed}" to skills in plugin.json.',
            None,
        )
    # Moving would tear it out of a clone, another skill or a linked folder.
    between = [each for each in folder.parents if root in each.parents]
    is_held = any(
        each.is_symlink() or os.path.lexists(each / name)
        for each in between
        for name in (".git", SKILL_FILE)
    )
    return _link(catalog, folder, root) if is_held else _move(catalog, folder, root / folder.name)


def _loose(catalog: Catalog, skill: Skill, path: Path, _reason: Reason) -> _Remedy:
    name = skill.header.name if path.name == SKILL_FILE else path.stem
    is_usable = name.replace("-", "").replace("_", "").isalnum()
    return _move(catalog, path, path.parent / name / SKILL_FILE) if is_usable else None


def _wrong_case(_catalog: Catalog, _skill: Skill, path: Path, _reason: Reason) -> _Remedy:
    return f"Rename {path.name} to {SKILL_FILE}.", Move(path, path.with_name(SKILL_FILE))


def _no_file(_catalog: Catalog, _skill: Skill, path: Path, _reason: Reason) -> _Remedy:
    stems = ("skill", "skills", path.name.lower())
    names = [
        each.name for each in list_folder(path) if ".md" in each.name.lower() and each.is_file()
    ]
    meant = [name for name in names if name.lower().partition(".")[0].strip() in stems]
    if len(meant) != 1:
        return None
    return f"Rename {meant[0]} to {SKILL_FILE}.", Move(path / meant[0], path / SKILL_FILE)


def _broken_link(catalog: Catalog, _skill: Skill, path: Path, _reason: Reason) -> _Remedy:
    if not os.path.islink(path):
        return None
    meant = os.path.normpath(path.parent / os.readlink(path))
    if not os.path.exists(meant):
        return None
    target = os.path.relpath(real(Path(meant)), real(path.parent))
    sentence = f"Its folder is really {catalog.world.pretty(real(path.parent))}, so point the link at {target}."
    return sentence, Link(path, target, replaces=True)


def _link_as_text(_catalog: Catalog, _skill: Skill, path: Path, _reason: Reason) -> _Remedy:
    data = read_bytes(path)
    target = link_text(data) if isinstance(data, bytes) else None
    return (
        ("", Link(path, target, replaces=True))
        if target and os.path.isdir(path.parent / target)
        else None
    )


def _elsewhere(catalog: Catalog, skill: Skill, _path: Path, _reason: Reason) -> _Remedy:
    return (
        _link(catalog, skill.folder, catalog.rules.scanner.home_for(catalog.survey, skill.tier))
        if skill.folder
        else None
    )


def _overridden(catalog: Catalog, skill: Skill, _path: Path, reason: Reason) -> _Remedy:
    rules = catalog.rules
    if not rules.levels or reason.key != skill.name:
        return None
    return _switching(
        catalog,
        lambda: rules.skill_edits(catalog.survey, [skill], rules.levels[0], Tier.PROJECT),
        reason,
    )


def _plugin_disabled(catalog: Catalog, skill: Skill, _path: Path, reason: Reason) -> _Remedy:
    if not skill.root.plugin_id:
        return None
    return _switching(
        catalog,
        lambda: catalog.rules.plugin_edits(catalog.survey, skill, True, Tier.PROJECT),
        reason,
    )


def _descriptions_omitted(catalog: Catalog, _skill: Skill, _path: Path, reason: Reason) -> _Remedy:
    if reason.path is None:
        return None
    edit = SettingEdit(reason.path, tuple(reason.key.split(".")), False)
    return (
        f"To list every description, set {reason.key} = false in {catalog.world.pretty(edit.path)}.",
        edit,
    )


def _switching(
    catalog: Catalog, switch: Callable[[], list[SettingEdit]], reason: Reason
) -> _Remedy:
    try:
        edits = switch()
    except StudioError as refusal:
        # The file to edit is broken, or a managed one outranks it.
        return str(refusal), None
    if len(edits) != 1:
        return None
    edit, file = edits[0], catalog.world.pretty(edits[0].path)
    if edit.value is None:
        return f'Remove "{reason.key}" from {edit.keys[0]}, in {file}.', edit
    return f'Set "{reason.key}": {json.dumps(edit.value)} in {edit.keys[0]}, in {file}.', edit


_REMEDIES: dict[str, Callable[[Catalog, Skill, Path, Reason], _Remedy]] = {
    Cause.NESTED_TOO_DEEP: _too_deep,
    Cause.LOOSE_FILE: _loose,
    Cause.FILE_NAME_CASE: _wrong_case,
    Cause.NO_SKILL_FILE: _no_file,
    Cause.BROKEN_LINK: _broken_link,
    Cause.LINK_AS_TEXT: _link_as_text,
    Cause.OVERRIDDEN: _overridden,
    Cause.DESCRIPTIONS_OMITTED: _descriptions_omitted,
    Cause.PLUGIN_DISABLED: _plugin_disabled,
    **dict.fromkeys(
        (
            Cause.OTHER_AGENT_FOLDER,
            Cause.OUTSIDE_PROJECT,
            Cause.CONFIG_DIR_MOVED,
            Cause.GIT_IGNORED,
        ),
        _elsewhere,
    ),
}
