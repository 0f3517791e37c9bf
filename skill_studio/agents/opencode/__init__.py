"""opencode: any depth in many folders, all read at once, and switched by permission rules."""

from collections.abc import Iterator

from skill_studio.agents.about import OPENCODE
from skill_studio.agents.opencode.config import PARSER
from skill_studio.agents.opencode.permissions import OpenCodePermissions
from skill_studio.agents.opencode.runner import OpencodeRunner
from skill_studio.agents.opencode.scanner import BUILT_IN, OpencodeScanner
from skill_studio.agents.opencode.switches import SWITCHES
from skill_studio.agents.shared import listing_xml, verdicts
from skill_studio.agents.shared.folder_lister import FolderLister, whereabouts
from skill_studio.agents.shared.verdicts import Verdict
from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.collation import sort_key
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.ruleset import Client, RuleSet
from skill_studio.engine.survey import Survey
from skill_studio.sources.world import World


class OpencodeLister(FolderLister):
    """Lists by name, less what the permission rules deny."""

    built_in = BUILT_IN

    def among(self, rivals: list[Skill], skill: Skill, world: World) -> Skill:
        """The skill, marked as one of several with its name.

        One copy stands for the name, so that it is listed once. A built-in skill just loses.
        """
        others = [each for each in rivals if each is not skill and each.tier is not Tier.BUNDLED]
        if skill.tier is Tier.BUNDLED or not others:
            return super().among(rivals, skill, world)
        text = (
            f"The skill {whereabouts(others[0], world)} is also named {skill.name}. "
            "opencode reads all copies at once, so which one it keeps can change from run to run."
        )
        race = Reason(Cause.NAME_RACE, text, key="name")
        if skill is rivals[0]:
            return skill.noting(race)
        return skill.because(State.SHADOWED, race)

    def ordered(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        return sorted(skills, key=lambda skill: sort_key(skill.name))

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        rules = OpenCodePermissions(survey.settings)
        for skill in skills:
            rule = rules.deciding(skill.name)
            if rule and rule.action == "deny":
                cause = Cause.NO_SKILL_TOOL if rule.is_tool_switch else Cause.DENIED
                yield State.OFF, rule.reason(cause, f"covers {skill.name}, which switches it off")
            elif skill.description or "description" in skill.header.frontmatter.values:
                yield None
            else:
                yield verdicts.undescribed(self.about.title)

    def entry(self, survey: Survey, skill: Skill) -> str:
        location = skill.path or listing_xml.escaped("<built-in>")
        return listing_xml.tagged(
            "  ", "    ", name=skill.name, description=skill.description, location=location
        )

    def listing_text(self, announced: Listing) -> str:
        instruction = "When a task fits a skill, load it with the skill tool."
        return listing_xml.available_skills(instruction, announced.lines)


class OpencodeRules(RuleSet):
    about = OPENCODE
    parser = PARSER
    scanner = OpencodeScanner(about, parser)
    lister = OpencodeLister(about)
    runner = OpencodeRunner(about)
    switches = SWITCHES
    client = Client("opencode", "opencode-ai", f"{__name__}.client")


RULES = OpencodeRules()
