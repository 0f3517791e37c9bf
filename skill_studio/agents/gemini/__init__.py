"""Gemini CLI: one level deep, in the working folder only, and forgiving of bad YAML."""

from skill_studio.agents.gemini.rules import (
    ABOUT,
    PARSER,
    GeminiLister,
    GeminiRunner,
    GeminiScanner,
    switch,
)
from skill_studio.engine.ruleset import OFF, ON, Client, RuleSet, Switches

RULES = RuleSet(
    ABOUT,
    PARSER,
    GeminiScanner(ABOUT, PARSER),
    GeminiLister(ABOUT),
    GeminiRunner(ABOUT),
    Switches((ON, OFF), switch),
    client=Client("gemini", "@google/gemini-cli", f"{__name__}.client"),
)
