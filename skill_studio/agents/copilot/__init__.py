"""GitHub Copilot CLI: strict about frontmatter, with a budget that is filled in load order."""

from skill_studio.agents.copilot.rules import (
    ABOUT,
    PARSER,
    CopilotLister,
    CopilotRunner,
    CopilotScanner,
    switch,
)
from skill_studio.engine.ruleset import OFF, ON, Client, RuleSet, Switches

RULES = RuleSet(
    ABOUT,
    PARSER,
    CopilotScanner(ABOUT, PARSER),
    CopilotLister(ABOUT),
    CopilotRunner(ABOUT),
    Switches((ON, OFF), switch),
    client=Client("copilot", "@github/copilot", f"{__name__}.client"),
)
