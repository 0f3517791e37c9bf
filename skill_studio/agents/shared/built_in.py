"""The skills inside a client. Their text is not ours, so a summary of ours stands in for it."""

from typing import NamedTuple

from skill_studio.core.skill import Root, Skill, Tier

ROOT = Root(Tier.BUNDLED)
NO_TEXT = b"This skill is built into the agent. Its text is not on disk, so it cannot be shown.\n"


class BuiltIn(NamedTuple):
    name: str
    length: int
    """The length of the real description, as the recorded release lists it."""
    summary: str

    def as_skill(self, root: Root = ROOT) -> Skill:
        return Skill(
            f"bundled:{self.name}", self.name, root, description=self.summary, content=NO_TEXT
        )


def unseen_length(skill: Skill, built_in: tuple[BuiltIn, ...]) -> int:
    """How much longer the real description is than the summary that stands in for it."""
    if skill.tier is not Tier.BUNDLED or skill.path:
        return 0
    for each in built_in:
        if each.name == skill.name:
            return each.length - len(each.summary)
    return 0
