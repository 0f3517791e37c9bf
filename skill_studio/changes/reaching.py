"""The links, edits and settings that make skills reach another agent."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.edits.frontmatter import with_remedy
from skill_studio.changes.edits.settings import catalog_after, settings_plan
from skill_studio.changes.plan import Link, Plan, Write, combined
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.core.text import plural
from skill_studio.diagnosis.comparison import Cell, Comparison, Row
from skill_studio.diagnosis.comparison_advice import Remedy, link_path, link_tier, mending
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import ON
from skill_studio.engine.survey import Progress
from skill_studio.sources.folders import Found
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.repository import repository_root

_MOST_EDITS = 8


def reach_plan(comparison: Comparison, rows: Sequence[Row], agent: str) -> Plan:
    """A skill that needs a person's judgement becomes a warning; if all do, `StudioError` says why."""
    catalog, title = comparison.catalogs[agent], comparison.catalogs[agent].rules.title
    cells = {row.name: row.cells[agent] for row in rows}
    plans, refusals, switched, reached = [], [], [], []
    linked: set[Path] = set()
    for name, cell in cells.items():
        try:
            if cell.state.is_listed:
                plans += (
                    [Plan("", notes=(f"{name} reaches {title} already.",))]
                    if len(cells) == 1
                    else []
                )
                continue
            if not cell.can_fix:
                raise StudioError(f"{cell.reason} {cell.advice}".strip())
            if cell.remedies[0].way in ("switch", "plugin"):
                _switched_on(catalog, [cell.skill])
                switched.append(cell.skill)
            else:
                plans.append(_loading_plan(catalog, name, cell, linked))
            reached.append(name)
        except StudioError as error:
            refusals.append(f"{name} needs a change by hand to reach {title}. {error}")
    named = reached or list(cells)
    subject = named[0] if len(named) == 1 else plural(len(named), "skill")
    rest = Plan("", tuple(_switched_on(catalog, switched)), warnings=tuple(refusals))
    plan = combined(f"Make {subject} reach {title}", [*plans, rest])
    if refusals and plan.is_empty:
        raise StudioError("\n".join(refusals))
    return plan


def _loading_plan(catalog: Catalog, name: str, cell: Cell, linked: set[Path]) -> Plan:
    """The edits that the agent's validation asks for, and a link from a folder that it reads."""
    rules, skill = catalog.rules, cell.skill
    links = (
        [_link(catalog, skill, linked)]
        if any(remedy.way == "link" for remedy in cell.remedies)
        else []
    )
    writes, loaded = _mended(catalog, skill)
    linked.update(link.path for link in links)
    warnings = []
    if links and skill.tier is Tier.PLUGIN:
        warnings.append(f"An update of the plugin {skill.root.group} may break the link to {name}.")
    if loaded.header.hidden_from_model and "disable-model-invocation" not in rules.about.fields:
        warnings.append(
            f"{rules.title} ignores disable-model-invocation, so its model will be able to run {name}."
        )
    if links:
        loaded = loaded._replace(root=Root(link_tier(skill), links[0].path.parent))
    after = rules.lister.settle(replace(catalog.survey, skills=(loaded,)), Progress())[0]
    if after.reason and not after.state.is_listed:
        warnings.append(f"{name} will load, but will not be listed yet. {after.reason.text}")
    return Plan("", (*writes, *links), warnings=tuple(warnings))


def _link(catalog: Catalog, skill: Skill, taken: set[Path]) -> Link:
    """Relative inside the project, so that it survives a clone."""
    path = link_path(catalog, skill)
    if path is None or skill.folder is None or path in taken:
        raise StudioError("Another skill's link takes its place.")
    target, project = (
        real(skill.folder),
        real(repository_root(catalog.world.cwd) or catalog.world.cwd),
    )
    is_inside = skill.tier is Tier.PROJECT and Path(target).is_relative_to(project)
    return Link(path, os.path.relpath(target, real(path.parent)) if is_inside else target)


def _switched_on(catalog: Catalog, skills: Sequence[Skill]) -> list[Write]:
    """Each edit builds on the one before, and is checked by reading the settings as the agent would."""
    rules, world = catalog.rules, catalog.world
    edits, writes = [], []
    for skill in skills:
        file = skill.reason.path if skill.reason else None
        is_users = (
            file
            and file.is_relative_to(world.home)
            and not file.is_relative_to(repository_root(world.cwd) or world.cwd)
        )
        scope = Tier.USER if is_users else Tier.PROJECT
        if skill.cause is Cause.PLUGIN_DISABLED:
            edits += rules.plugin_edits(catalog.survey, skill, True, scope)
        else:
            edits += rules.skill_edits(catalog.survey, [skill], ON, scope)
        plan = settings_plan("", edits, settings=catalog.survey.settings)
        writes = [each for each in plan.operations if isinstance(each, Write)]
        catalog = catalog_after(catalog, plan)
        after = catalog.by_id.get(skill.id)
        if after and after.reason and not (after.state.is_listed or after.state.can_wake):
            raise StudioError(f"Switching it on would not be enough. {after.reason.text}")
    return writes


def _mended(catalog: Catalog, skill: Skill) -> tuple[list[Write], Skill]:
    """An agent names only the first fault of a file, so it is read again after each edit."""
    if skill.path is None or (old := current_bytes(skill.path)) is None:
        raise StudioError("Its file is no longer there.")
    rules, found, data = (
        catalog.rules,
        Found(skill.path.parent.name.lstrip("."), skill.path, skill.real_path),
        old,
    )
    for _ in range(_MOST_EDITS):
        read = rules.scanner.read_skill(found, skill.root, Reader(drafts={skill.path: data}))
        if read.state is not State.NOT_LOADED or read.reason is None:
            return [] if data == old else [Write(skill.path, old, data)], read
        remedy = (
            mending(rules.title, read.header, read.reason)
            if read.reason.cause is Cause.AGENT_REJECTS
            else Remedy("")
        )
        text = data.decode("utf-8", "surrogateescape")
        is_intact = text == rules.parser.read(data).text
        edited = with_remedy(text, read.header, remedy, found.name) if is_intact else text
        if edited == text:
            raise StudioError(f"{read.reason.text} {remedy.advice}".strip())
        data = edited.encode("utf-8", "surrogateescape")
    raise StudioError("Its frontmatter has too many faults.")
