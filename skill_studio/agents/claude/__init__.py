"""Claude Code."""

from skill_studio.agents.claude.rules import Claude

RULES = Claude()
