"""opencode."""

from skill_studio.agents.opencode.rules import RULES

__all__ = ["RULES"]
