"""opencode: any depth in many folders, all read at once, and switched by permission rules."""

from skill_studio.agents.about import OPENCODE
from skill_studio.agents.opencode.config import PARSER
from skill_studio.agents.opencode.permissions import SWITCHES
from skill_studio.agents.opencode.prompts import OpencodeLister, OpencodeRunner
from skill_studio.agents.opencode.scanner import OpencodeScanner
from skill_studio.engine.ruleset import Client, RuleSet


class OpencodeRules(RuleSet):
    about = OPENCODE
    parser = PARSER
    scanner = OpencodeScanner(about, parser)
    lister = OpencodeLister(about)
    runner = OpencodeRunner(about)
    switches = SWITCHES
    client = Client("opencode", "opencode-ai", f"{__name__}.client")


RULES = OpencodeRules()
