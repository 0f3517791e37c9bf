"""What VS Code sends for a skill: its file, as it is."""

from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.core.header import Document
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import Skill
from skill_studio.engine.survey import Survey


class VSCodeRunner(FolderRunner):
    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return MarkedText(document.text.removeprefix("\ufeff"))
