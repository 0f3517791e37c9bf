"""Codex: every copy of a name is listed with its file, and by default without its description."""

from skill_studio.agents.codex.rules import (
    ABOUT,
    PARSER,
    CodexLister,
    CodexRunner,
    CodexScanner,
    switch,
)
from skill_studio.engine.ruleset import OFF, ON, Client, RuleSet, Switches

RULES = RuleSet(
    ABOUT,
    PARSER,
    CodexScanner(ABOUT, PARSER),
    CodexLister(ABOUT),
    CodexRunner(ABOUT),
    Switches((ON, OFF), switch),
    client=Client("codex", "@openai/codex", f"{__name__}.client"),
)
