"""Copilot in VS Code: the listing names each skill's file, and the model reads that file."""

from skill_studio.agents.about import VSCODE
from skill_studio.agents.vscode.frontmatter import PARSER
from skill_studio.agents.vscode.prompts import VSCodeLister, VSCodeRunner
from skill_studio.agents.vscode.scanner import VSCodeScanner
from skill_studio.engine.ruleset import RuleSet


class VSCodeRules(RuleSet):
    about = VSCODE
    parser = PARSER
    scanner = VSCodeScanner(about, parser)
    lister = VSCodeLister(about)
    runner = VSCodeRunner(about)


RULES = VSCodeRules()
