"""Remedies for a skill that the model passes over, which need no model."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.plan import Plan, Write
from skill_studio.core.errors import StudioError
from skill_studio.core.markdown import Markdown
from skill_studio.core.skill import Tier
from skill_studio.core.text import estimate_tokens
from skill_studio.diagnosis.misses import instruction_for
from skill_studio.engine.instructions import instruction_files
from skill_studio.services.remedies.groups import FindingGroup
from skill_studio.services.remedies.remedy import Remedy
from skill_studio.services.rivals import quietening

_REACH = {
    Tier.PROJECT: "in this project, and your team sees the request if the file is committed",
    Tier.USER: "in every project",
}


def instructing(group: FindingGroup) -> Iterator[Remedy]:
    """A line that says when to use the skill: first in the file that reaches as far as it does."""
    catalog, skill = group.catalog, group.skill
    assert skill
    text = instruction_for(skill, group.lead.request)
    files = instruction_files(catalog)
    tiers = [Tier.PROJECT] if skill.tier is Tier.PROJECT else [Tier.USER, Tier.PROJECT]
    for tier in filter(files.__contains__, tiers):
        place = catalog.world.pretty(files[tier])
        gain = f"It adds about {estimate_tokens(text):,} tokens to every request {_REACH[tier]}."
        with suppress(StudioError):
            plan = Plan(f"Say in {place} when to use {skill.name}", (_adding(files[tier], text),))
            yield Remedy(f"Add a line to {place}", gain, plan)


def _adding(path: Path, text: str) -> Write:
    """The write that adds a line to a file, and keeps every other byte."""
    old = current_bytes(path)
    try:
        whole = (old or b"").decode()
    except UnicodeDecodeError:
        raise StudioError(f"{path} is not saved as UTF-8.") from None
    if text in whole:
        raise StudioError(f"{path} has that line.")
    ending = "\r\n" if "\r\n" in whole else "\n"
    lines = whole.removeprefix("\ufeff").splitlines()
    gap = ending if lines and not whole.endswith("\n") else ""
    if lines and lines[-1].strip() and not lines[-1].startswith("- "):
        gap += ending
    added = (gap + text + ending).encode()
    if Markdown(whole + gap + text).block_at(len(whole + gap)):
        raise StudioError(f"{path} ends in an open code block.")
    return Write(path, old, (old or b"") + added)


def quietening_rival(group: FindingGroup) -> Iterator[Remedy]:
    assert group.skill and group.rival
    return quietening(group.catalog, group.rival, group.skill)
