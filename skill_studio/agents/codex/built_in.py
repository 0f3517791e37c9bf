"""The skills that Codex writes to `skills/.system` when it starts, and that count before then."""

from collections.abc import Iterator
from pathlib import Path

from skill_studio.agents.codex.config import own_folder
from skill_studio.agents.shared.built_in import BuiltIn
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import SKILL_FILE, Root, Skill, Tier
from skill_studio.sources.reader import real
from skill_studio.sources.world import World

LISTED = (
    BuiltIn("imagegen", 570, "Makes and edits pictures"),
    BuiltIn("openai-docs", 624, "Answers questions on OpenAI's products"),
    BuiltIn("skill-creator", 106, "Helps to write a skill"),
    BuiltIn("skill-installer", 225, "Installs skills"),
)
_HIDDEN = (
    BuiltIn("create-statusline", 0, "Sets up a status line"),
    BuiltIn("match-settings-to-the-task", 0, "Tunes Codex's settings"),
    BuiltIn("review-agent", 0, "Reviews a change for another agent"),
)
_IS_HIDDEN = Reason(Cause.USER_ONLY, "Codex hides this built-in skill from the model.")


def system_skills(world: World) -> Path:
    return own_folder(world) / "skills/.system"


def unwritten(world: World, skills: list[Skill]) -> Iterator[Skill]:
    """Stand-ins for the built-in skills not yet on disk, each with the path that it will have."""
    folder = system_skills(world)
    root = Root(Tier.BUNDLED, folder)
    written = {skill.name for skill in skills if skill.tier is Tier.BUNDLED}
    for each in (*LISTED, *_HIDDEN):
        if each.name not in written:
            skill = each.as_skill(root)._replace(real_path=real(folder / each.name / SKILL_FILE))
            yield skill.noting(_IS_HIDDEN) if each in _HIDDEN else skill
