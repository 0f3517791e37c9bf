"""What Gemini CLI sends when the model activates a skill."""

from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Document
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import Skill
from skill_studio.core.steps import Caller
from skill_studio.engine.ruleset import Admission, Outcome
from skill_studio.engine.survey import Survey
from skill_studio.engine.trace_tools import Load, by_name


class GeminiRunner(FolderRunner):
    tool = by_name("activate_skill", "name")
    trace_assumption = (
        "Gemini CLI speaks another API, so the envelope is a translation. "
        "The list of supporting files is left out."
    )

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return MarkedText(document.body.strip())

    def admit(
        self, survey: Survey, skill: Skill, caller: Caller, rendered: MarkedText
    ) -> Admission:
        if caller is Caller.MODEL and skill.state.is_listed:
            text = f"{self.about.title} asks the user before it activates a skill."
            return Admission(Outcome.ASKS, Reason(Cause.ASKS, text))
        return super().admit(survey, skill, caller, rendered)

    def load(self, survey: Survey, skill: Skill, content: str) -> Load:
        instructions = f"  <instructions>\n    {content}\n  </instructions>"
        result = f'<activated_skill name="{skill.name}">\n{instructions}\n</activated_skill>'
        return Load({"name": skill.name}, "Takes the body that it read at the start", result)
