"""GitHub Copilot CLI: strict about frontmatter, with a budget that is filled in load order."""

from skill_studio.agents.copilot.about import ABOUT
from skill_studio.agents.copilot.frontmatter import PARSER
from skill_studio.agents.copilot.lister import CopilotLister
from skill_studio.agents.copilot.runner import CopilotRunner
from skill_studio.agents.copilot.scanner import CopilotScanner
from skill_studio.agents.copilot.switches import SWITCHES
from skill_studio.engine.ruleset import Client, RuleSet

RULES = RuleSet(
    ABOUT,
    PARSER,
    CopilotScanner(ABOUT, PARSER),
    CopilotLister(ABOUT),
    CopilotRunner(ABOUT),
    SWITCHES,
    client=Client("copilot", "@github/copilot", f"{__name__}.client"),
)
