"""Which skills VS Code lists, and in what form."""

from collections.abc import Iterator
from html import escape

from skill_studio.agents.shared import verdicts
from skill_studio.agents.shared.folder_lister import FolderLister
from skill_studio.agents.shared.listing_xml import tagged
from skill_studio.agents.shared.verdicts import Verdict
from skill_studio.agents.vscode.about import LONGEST_TEXT
from skill_studio.agents.vscode.frontmatter import whole_description
from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause, Reason, Refusal
from skill_studio.core.skill import Skill, State
from skill_studio.engine.survey import Survey

_INSTRUCTION = (
    "Each skill below holds instructions for one kind of task. When a task fits a skill's "
    "description, fetch its file with the read_file tool before you start."
)


class VSCodeLister(FolderLister):
    def whole_text(self, skill: Skill) -> str:
        return whole_description(skill.header)

    def longest_text(self, survey: Survey) -> int:
        return LONGEST_TEXT

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        for skill in skills:
            if fault := skill.header.encoding_fault:
                text = (
                    "The file starts with a byte order mark, "
                    "so VS Code sees no frontmatter and does not list it."
                )
                yield State.USER_ONLY, Reason(Cause.AGENT_REJECTS, text, facts=Refusal(fault))
            elif skill.description or skill.header.hidden_from_model:
                yield verdicts.hidden_by_field(skill)
            else:
                yield _undescribed(skill) or verdicts.undescribed(self.about.title)

    def entry(self, survey: Survey, skill: Skill) -> str:
        tags = {"name": skill.name, "description": skill.description, "file": str(skill.path)}
        return tagged("", "", **{tag: escape(text, quote=False) for tag, text in tags.items()})

    def listing_text(self, announced: Listing) -> str:
        if not announced.entries:
            return ""
        return "\n".join(["<skills>", _INSTRUCTION, *announced.lines, "</skills>"])


def _undescribed(skill: Skill) -> Verdict | None:
    """For a description that is written, and lost in reading."""
    for note in skill.notes:
        if note.cause in (Cause.FIELDS_MISSED, Cause.TAGS_DROPPED):
            return State.USER_ONLY, note
    return None
