"""Codex: every copy of a name is listed with its file, and by default without its description."""

from skill_studio.agents.about import CODEX
from skill_studio.agents.codex.config import own_folder
from skill_studio.agents.codex.frontmatter import PARSER
from skill_studio.agents.codex.prompts import CodexLister, CodexRunner
from skill_studio.agents.codex.scanner import CodexScanner, log_index
from skill_studio.agents.codex.switches import SWITCHES
from skill_studio.engine.ruleset import Client, RuleSet


class CodexRules(RuleSet):
    about = CODEX
    parser = PARSER
    scanner = CodexScanner(about, parser)
    lister = CodexLister(about)
    runner = CodexRunner(about)
    switches = SWITCHES
    log_index = staticmethod(log_index)
    client = Client("codex", "@openai/codex", f"{__name__}.client")
    user_instructions = staticmethod(
        lambda world: [own_folder(world) / name for name in CODEX.instruction_names]
    )


RULES = CodexRules()
