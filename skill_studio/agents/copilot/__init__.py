"""GitHub Copilot CLI: strict about frontmatter, with a budget that is filled in load order."""

from skill_studio.agents.about import COPILOT
from skill_studio.agents.copilot.lister import CopilotLister
from skill_studio.agents.copilot.scanner import PARSER, CopilotScanner
from skill_studio.agents.copilot.switches import SWITCHES
from skill_studio.agents.shared.folder_runner import FolderRunner, with_base_directory
from skill_studio.core.header import Document
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import Skill
from skill_studio.core.substitution import Syntax
from skill_studio.engine.ruleset import Client, RuleSet
from skill_studio.engine.survey import Survey
from skill_studio.engine.trace_tools import Load, by_name


class CopilotRunner(FolderRunner):
    syntax = Syntax(keeps_missing=False, has_names=False, spares_lookalikes=False)
    tool = by_name("skill", "skill")
    trace_assumption = (
        "The skill tool's result follows public reports, "
        "and leaves out the list of supporting files."
    )

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return with_base_directory(skill, super().render(survey, skill, document, typed))

    def render_call(
        self, survey: Survey, skill: Skill, document: Document, typed: str
    ) -> MarkedText:
        return with_base_directory(skill, MarkedText(document.body))

    def load(self, survey: Survey, skill: Skill, content: str) -> Load:
        message = f'<skill-context name="{skill.name}">\n{content.rstrip()}\n</skill-context>'
        return Load(
            {"skill": skill.name},
            "Reads the skill's file",
            f'Loaded the skill "{skill.name}".',
            message,
        )


class CopilotRules(RuleSet):
    about = COPILOT
    parser = PARSER
    scanner = CopilotScanner(about, parser)
    lister = CopilotLister(about)
    runner = CopilotRunner(about)
    switches = SWITCHES
    client = Client("copilot", "@github/copilot", f"{__name__}.client")


RULES = CopilotRules()
