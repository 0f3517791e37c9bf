"""What would make a skill reach an agent. It is told from the catalog alone, so that every cell can have it."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from skill_studio.core.cause import Cause, FileFault, Reason, Refusal
from skill_studio.core.header import FALSE_WORDS, TRUE_WORDS, Header
from skill_studio.core.parser import RepeatedKeyError
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.fixes import usual_advice
from skill_studio.engine.catalog import Catalog

Way = Literal["link", "switch", "plugin", "name", "quote", "boolean", "yaml", "mark"]
_OURS_TO_EDIT = (Tier.USER, Tier.PROJECT)


class Remedy(NamedTuple):
    advice: str
    way: Way | None = None
    """`None` when it takes a person's judgement."""
    key: str = ""


def remedies(catalog: Catalog, skill: Skill) -> tuple[Remedy, ...]:
    """One for each thing that keeps the skill from the model; none when it is listed."""
    if skill.state.is_listed or skill.reason is None:
        return ()
    reasons = skill.reasons if skill.state is State.NOT_LOADED else (skill.reason,)
    return tuple(dict.fromkeys(_remedy(catalog, skill, reason) for reason in reasons))


def link_tier(skill: Skill) -> Tier:
    return Tier.PROJECT if skill.tier is Tier.PROJECT else Tier.USER


def link_path(catalog: Catalog, skill: Skill) -> Path | None:
    """Where a link to the skill would be read."""
    home = catalog.rules.scanner.home_for(catalog.survey, link_tier(skill))
    folder = skill.folder
    name = (
        folder.name.lstrip(".")
        if folder and (folder != skill.root.path or skill.tier is Tier.PLUGIN)
        else ""
    )
    return home / name if home and name else None


def _remedy(catalog: Catalog, skill: Skill, reason: Reason) -> Remedy:
    if CAUSES[reason.cause].misplaced:
        if (path := link_path(catalog, skill)) is None:
            home = catalog.rules.scanner.home_for(catalog.survey, Tier.PROJECT) or "a skills folder"
            return Remedy(
                f"Give it a folder of its own, with a SKILL.md, in {catalog.world.pretty(home)}."
            )
        if os.path.lexists(path):
            return Remedy(f"A link would reach it, but {catalog.world.pretty(path)} is taken.")
        return Remedy(f"Link it into {catalog.world.pretty(path.parent)}.", "link")
    if reason.cause is Cause.AGENT_REJECTS:
        remedy = mending(catalog.rules.title, skill.header, reason)
        return remedy if skill.tier in _OURS_TO_EDIT else Remedy(remedy.advice)
    if reason.cause is Cause.PLUGIN_DISABLED:
        return Remedy(f"Switch the plugin {skill.root.group} on.", "plugin")
    if reason.cause is Cause.OVERRIDDEN or (
        reason.cause is Cause.DENIED and skill.state is State.OFF
    ):
        return Remedy(f"Switch it on in {catalog.rules.title}'s settings.", "switch")
    return Remedy(usual_advice(skill, reason))


def mending(title: str, header: Header, refusal: Reason) -> Remedy:
    """The edit that answers an agent's refusal of a file."""
    frontmatter, key = header.frontmatter, refusal.key
    value, place = frontmatter.values.get(key), frontmatter.places.get(key)
    if header.encoding_fault:
        return Remedy(
            "Save it as UTF-8, with no byte order mark.",
            "mark" if header.encoding_fault is FileFault.BYTE_ORDER_MARK else None,
        )
    if not frontmatter.is_present:
        return Remedy("Start the file with frontmatter that has a name and a description.")
    if frontmatter.error and not key:
        is_quoting = (
            not isinstance(frontmatter.error, RepeatedKeyError) and not frontmatter.error.is_limit
        )
        return Remedy(
            f"Make line {frontmatter.error.line} valid YAML.", "yaml" if is_quoting else None
        )
    if key == "name" and refusal.facts == Refusal(FileFault.MISSING_KEY):
        return Remedy("Add a name field with its folder's name.", "name", key)
    if value is None:
        return Remedy(f"Give it a {key} that {title} accepts.")
    if place and place.line == place.end_line:
        if (
            key in ("disable-model-invocation", "user-invocable")
            and header.text(key).lower() in TRUE_WORDS | FALSE_WORDS
        ):
            return Remedy(f"Write {key} as a plain true or false.", "boolean", key)
        if key in ("name", "description", "argument-hint") and not isinstance(value, str):
            return Remedy(f"Put the value of {key} in quotes.", "quote", key)
    return Remedy(f"Change its {key}.")
