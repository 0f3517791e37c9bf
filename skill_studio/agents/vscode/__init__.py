"""Copilot in VS Code: the listing names each skill's file, and the model reads that file."""

from skill_studio.agents.vscode.about import ABOUT
from skill_studio.agents.vscode.frontmatter import PARSER
from skill_studio.agents.vscode.lister import VSCodeLister
from skill_studio.agents.vscode.runner import VSCodeRunner
from skill_studio.agents.vscode.scanner import VSCodeScanner
from skill_studio.engine.ruleset import RuleSet

RULES = RuleSet(
    ABOUT, PARSER, VSCodeScanner(ABOUT, PARSER), VSCodeLister(ABOUT), VSCodeRunner(ABOUT)
)
