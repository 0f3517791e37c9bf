"""Gemini CLI's listing: the weakest folder first, with no budget."""

from collections.abc import Iterator

from skill_studio.agents.gemini.about import BUILT_IN
from skill_studio.agents.gemini.switches import all_off
from skill_studio.agents.shared import listing_xml
from skill_studio.agents.shared.disabled_lists import DisabledLists
from skill_studio.agents.shared.folder_lister import FolderLister
from skill_studio.agents.shared.verdicts import Verdict
from skill_studio.core.budget import Listing
from skill_studio.core.skill import Skill, State
from skill_studio.engine.survey import Survey


class GeminiLister(FolderLister):
    built_in = BUILT_IN

    def ordered(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        """It loads the weakest folder first, and a stronger copy takes the weaker one's place."""
        ranks = {root.path: at for at, root in enumerate(reversed(survey.roots))}
        loading = [skill for skill in survey.skills if skill.state is State.ACTIVE]
        loading.sort(key=lambda skill: ranks.get(skill.root.path, -1))
        names = dict.fromkeys(skill.name for skill in loading)
        places = {name: at for at, name in enumerate(names)}
        return sorted(skills, key=lambda skill: places[skill.name])

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        everything = all_off(survey)
        lists = DisabledLists(survey.settings)
        return (everything or lists.verdict(skill) for skill in skills)

    def entry(self, survey: Survey, skill: Skill) -> str:
        location = skill.path or f"builtin/{skill.name}/SKILL.md"
        return listing_xml.tagged(
            "  ", "    ", name=skill.name, description=skill.description, location=location
        )

    def listing_text(self, announced: Listing) -> str:
        instruction = "To get a skill's instructions, call activate_skill with its name."
        return listing_xml.available_skills(instruction, announced.lines)
