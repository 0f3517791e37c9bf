"""GitHub Copilot CLI: strict about frontmatter, with a budget that is filled in load order."""

from skill_studio.agents.about import COPILOT
from skill_studio.agents.copilot.config import switch_skills
from skill_studio.agents.copilot.plugins import switch_plugin
from skill_studio.agents.copilot.prompts import CopilotLister, CopilotRunner
from skill_studio.agents.copilot.scanner import PARSER, CopilotScanner
from skill_studio.engine.ruleset import OFF, ON, Client, RuleSet, Switches


class CopilotRules(RuleSet):
    about = COPILOT
    parser = PARSER
    scanner = CopilotScanner(about, parser)
    lister = CopilotLister(about)
    runner = CopilotRunner(about)
    switches = Switches((ON, OFF), switch_skills, switch_plugin, reaches_plugin_skills=True)
    client = Client("copilot", "@github/copilot", f"{__name__}.client")


RULES = CopilotRules()
