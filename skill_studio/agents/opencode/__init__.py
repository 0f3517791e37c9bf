"""opencode: any depth in many folders, all read at once, and switched by permission rules."""

from skill_studio.agents.opencode.rules import (
    ABOUT,
    PARSER,
    OpencodeLister,
    OpencodeRunner,
    OpencodeScanner,
    switch,
)
from skill_studio.engine.ruleset import OFF, ON, RuleSet, Switches

RULES = RuleSet(
    ABOUT,
    PARSER,
    OpencodeScanner(ABOUT, PARSER),
    OpencodeLister(ABOUT),
    OpencodeRunner(ABOUT),
    Switches((ON, OFF), switch),
)
