"""One rule set an agent: sources in, an immutable catalog out."""

from importlib import import_module
from typing import TYPE_CHECKING

from skill_studio.core.errors import UsageError

if TYPE_CHECKING:
    from skill_studio.agents.ruleset import RuleSet

AGENTS = ("claude", "classic", "vscode", "copilot", "codex", "gemini", "opencode")
DEFAULT_AGENT = AGENTS[0]


def rule_set(agent: str) -> "RuleSet":
    """Each agent is a module of its name that defines `RULES`."""
    if agent not in AGENTS:
        raise UsageError(f'There is no rule set "{agent}". Choose from {", ".join(AGENTS)}.')
    rules: RuleSet = import_module(f"{__name__}.{agent}").RULES
    return rules
