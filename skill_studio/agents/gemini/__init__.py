"""Gemini CLI: one level deep, in the working folder only, and forgiving of bad YAML."""

from skill_studio.agents.about import GEMINI
from skill_studio.agents.gemini.config import LAYOUT, switch_skills
from skill_studio.agents.gemini.prompts import GeminiLister, GeminiRunner
from skill_studio.agents.gemini.scanner import PARSER, GeminiScanner
from skill_studio.engine.ruleset import OFF, ON, Client, RuleSet, Switches


class GeminiRules(RuleSet):
    about = GEMINI
    parser = PARSER
    scanner = GeminiScanner(about, parser)
    lister = GeminiLister(about)
    runner = GeminiRunner(about)
    switches = Switches(
        (ON, OFF), switch_skills, LAYOUT.switch_extension, reaches_plugin_skills=True
    )
    client = Client("gemini", "@google/gemini-cli", f"{__name__}.client")


RULES = GeminiRules()
