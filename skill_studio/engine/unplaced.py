"""Entries that the agent lists, and that no file we read accounts for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import Survey

_NO_TEXT = b"The agent lists this skill, but its text is in no file that we read.\n"


class Unplaced(NamedTuple):
    name: str
    text: str
    """As listed; empty for a name alone."""
    tier: Tier
    origin: str
    """A sentence on how we know of it."""


def with_unplaced(survey: Survey, entries: Sequence[Unplaced]) -> Survey:
    """The survey with these entries, so that they take their room in the listing.

    A file that is synced from an account stands for the entry of its name.
    """
    if not entries:
        return survey
    waiting = {entry.name: entry for entry in entries}
    skills = []
    for skill in survey.skills:
        if skill.cause is Cause.ACCOUNT_SYNCED and skill.name in waiting:
            skill = _listed(skill, waiting.pop(skill.name))
        skills.append(skill)
    for entry in waiting.values():
        bare = Skill(f"unplaced:{entry.name}", entry.name, Root(entry.tier), content=_NO_TEXT)
        skills.append(_listed(bare, entry))
    placed = survey.skills if survey.placed is None else survey.placed
    return replace(survey, skills=tuple(skills), placed=placed)


def without_unplaced(catalog: Catalog) -> Catalog:
    """What the files alone predict, at the start of a conversation."""
    survey = catalog.survey
    if survey.placed is None:
        return catalog
    bare = replace(survey, skills=survey.placed, placed=None)
    return Catalog.of(catalog.rules, bare, catalog.reader)


def _listed(skill: Skill, entry: Unplaced) -> Skill:
    description = entry.text or skill.description
    if description:
        active = skill._replace(state=State.ACTIVE, reason=None, description=description)
        return active.noting(Reason(Cause.UNPLACED, entry.origin))
    reason = Reason(Cause.UNPLACED, f"{entry.origin} It was listed by name only.")
    return skill._replace(handles=(skill.name,)).because(State.NAME_ONLY, reason)
