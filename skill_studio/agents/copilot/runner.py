"""What Copilot CLI sends when a skill runs."""

from skill_studio.agents.shared.folder_runner import FolderRunner, with_base_directory
from skill_studio.core.header import Document
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import Skill
from skill_studio.core.substitution import Syntax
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
