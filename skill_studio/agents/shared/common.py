"""What Claude Code's runner shares with the other agents."""

from skill_studio.agents.shared.verdicts import MODEL_ONLY

__all__ = ["MODEL_ONLY"]
