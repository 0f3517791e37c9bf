"""Codex: every copy of a name is listed with its file, and by default without its description."""

from skill_studio.agents.codex.about import ABOUT
from skill_studio.agents.codex.frontmatter import PARSER
from skill_studio.agents.codex.lister import CodexLister
from skill_studio.agents.codex.runner import CodexRunner
from skill_studio.agents.codex.scanner import CodexScanner
from skill_studio.agents.codex.switches import SWITCHES
from skill_studio.engine.ruleset import Client, RuleSet

RULES = RuleSet(
    ABOUT,
    PARSER,
    CodexScanner(ABOUT, PARSER),
    CodexLister(ABOUT),
    CodexRunner(ABOUT),
    SWITCHES,
    client=Client("codex", "@openai/codex", f"{__name__}.client"),
)
