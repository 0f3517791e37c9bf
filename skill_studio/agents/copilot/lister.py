"""Copilot's listing: whole entries in load order while they fit, and then names alone."""

import re
from collections.abc import Iterator, Sequence

from skill_studio.agents.copilot.config import DISABLED
from skill_studio.agents.copilot.scanner import BUILT_IN, usual_user_folders
from skill_studio.agents.copilot.switches import names_of
from skill_studio.agents.shared import listing_xml, verdicts
from skill_studio.agents.shared.folder_lister import FolderLister
from skill_studio.agents.shared.verdicts import Verdict
from skill_studio.core.budget import Listing, ListingEntry
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.survey import Survey
from skill_studio.sources.world import World

_BUDGET = 15_000
_NAMES_BUDGET = 5_000
_SEPARATOR = ", "


class CopilotLister(FolderLister):
    built_in = BUILT_IN

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        disabled = {item.value: item for item in survey.settings.texts(DISABLED)}
        for skill in skills:
            items = [disabled[name] for name in names_of(skill) if name in disabled]
            if items:
                yield verdicts.disabled_by(DISABLED, items[0])
            else:
                yield verdicts.hidden_by_field(skill)

    def entry(self, survey: Survey, skill: Skill) -> str:
        description = listing_xml.escaped(skill.description)
        location = _location(skill, survey.world)
        return listing_xml.tagged(
            "", "  ", name=skill.name, description=description, location=location
        )

    def allocate(self, survey: Survey, skills: Sequence[Skill]) -> Listing:
        """The listing of these skills.

        Names past the budget cost it nothing: they have an allowance of their own.
        """
        budget = _budget(survey.world)
        entries = []
        wanted = 0
        names_length = -len(_SEPARATOR)
        for skill in skills:
            line = self.entry(survey, skill)
            cost = self.length_of(skill, line) + 1
            wanted += cost
            if wanted <= budget:
                entries.append(ListingEntry(skill.id, line, cost, cost, skill.description))
                continue
            names_length += len(_SEPARATOR) + len(skill.name)
            if names_length <= _NAMES_BUDGET:
                entries.append(ListingEntry(skill.id, skill.name, 0, cost, ""))
        return Listing(tuple(entries), budget, "characters", separator=0)

    def fitted(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        listed = [skill for skill in skills if skill.state.is_listed]
        kept = {entry.skill_id for entry in self.allocate(survey, listed).entries}
        dropped = {skill.id for skill in listed} - kept
        return [self.crowded_out(skill) if skill.id in dropped else skill for skill in skills]

    def listing_text(self, announced: Listing) -> str:
        lines = [entry.line for entry in announced.entries if not entry.is_cut]
        if names := _SEPARATOR.join(entry.line for entry in announced.entries if entry.is_cut):
            lines.append(f"More skills, by name only: {names}")
        instruction = "When a task fits one of these skills, load it with the skill tool."
        return listing_xml.available_skills(instruction, lines)


def _budget(world: World) -> int:
    variable = world.env.get("SKILL_CHAR_BUDGET", "").strip()
    chosen = int(variable) if re.fullmatch("[0-9]{1,15}", variable) else 0
    return world.budget or chosen or _BUDGET


def _location(skill: Skill, world: World) -> str:
    if skill.tier is Tier.BUNDLED:
        return "builtin"
    if skill.tier is Tier.USER and skill.root.path not in usual_user_folders(world):
        return "custom"
    return skill.tier.value
