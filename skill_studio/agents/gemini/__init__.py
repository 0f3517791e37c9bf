"""Gemini CLI: one level deep, in the working folder only, and forgiving of bad YAML."""

from skill_studio.agents.gemini.about import ABOUT
from skill_studio.agents.gemini.frontmatter import PARSER
from skill_studio.agents.gemini.lister import GeminiLister
from skill_studio.agents.gemini.runner import GeminiRunner
from skill_studio.agents.gemini.scanner import GeminiScanner
from skill_studio.agents.gemini.switches import SWITCHES
from skill_studio.engine.ruleset import Client, RuleSet

RULES = RuleSet(
    ABOUT,
    PARSER,
    GeminiScanner(ABOUT, PARSER),
    GeminiLister(ABOUT),
    GeminiRunner(ABOUT),
    SWITCHES,
    client=Client("gemini", "@google/gemini-cli", f"{__name__}.client"),
)
