"""opencode: any depth in many folders, all read at once, and switched by permission rules."""

from skill_studio.agents.opencode.about import ABOUT, PARSER
from skill_studio.agents.opencode.lister import OpencodeLister
from skill_studio.agents.opencode.runner import OpencodeRunner
from skill_studio.agents.opencode.scanner import OpencodeScanner
from skill_studio.agents.opencode.switches import SWITCHES
from skill_studio.engine.ruleset import Client, RuleSet

RULES = RuleSet(
    ABOUT,
    PARSER,
    OpencodeScanner(ABOUT, PARSER),
    OpencodeLister(ABOUT),
    OpencodeRunner(ABOUT),
    SWITCHES,
    client=Client("opencode", "opencode-ai", f"{__name__}.client"),
)
