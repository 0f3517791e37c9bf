"""Codex's model reads a skill's file itself, so it gets the file as it is."""

from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.core.header import Document
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import Skill
from skill_studio.engine.survey import Survey


class CodexRunner(FolderRunner):
    trace_assumption = (
        "Codex speaks another API, and its model opens the file with a shell command; "
        "read_file stands in."
    )

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return MarkedText(document.text)
