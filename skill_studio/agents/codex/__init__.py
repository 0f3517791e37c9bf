"""Codex: every copy of a name is listed with its file, and by default without its description."""

from skill_studio.agents.about import CODEX
from skill_studio.agents.codex.frontmatter import PARSER
from skill_studio.agents.codex.lister import CodexLister
from skill_studio.agents.codex.scanner import CodexScanner
from skill_studio.agents.codex.switches import SWITCHES
from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.core.header import Document
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import Skill
from skill_studio.engine.ruleset import Client, RuleSet
from skill_studio.engine.survey import Survey


class CodexRunner(FolderRunner):
    """Gives the file as it is, since the model reads that itself."""

    trace_assumption = (
        "Codex speaks another API, and its model opens the file with a shell command; "
        "read_file stands in."
    )

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return MarkedText(document.text)


class CodexRules(RuleSet):
    about = CODEX
    parser = PARSER
    scanner = CodexScanner(about, parser)
    lister = CodexLister(about)
    runner = CodexRunner(about)
    switches = SWITCHES
    client = Client("codex", "@openai/codex", f"{__name__}.client")


RULES = CodexRules()
