"""opencode's permission rules for skills: the last one that matches decides."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from skill_studio.agents.opencode.config import is_variable, starting_agent
from skill_studio.core.cause import Cause, Reason
from skill_studio.sources.json_files import as_dict, as_text
from skill_studio.sources.settings import Setting, Settings

PERMISSION = "permission"
SKILL = "skill"


class Rule(NamedTuple):
    pattern: str
    action: str
    path: Path
    agent: str = ""
    """Empty for a rule that holds for all."""
    is_tool_switch: bool = False
    """It stands for an entry of `tools`."""

    def reason(self, cause: Cause, effect: str) -> Reason:
        """The reason that quotes this rule.

        `effect` finishes a sentence that starts with the rule.
        """
        subject = f'The permission rule "{self.pattern}": "{self.action}"'
        key = self.pattern
        if self.is_tool_switch:
            subject = "The setting tools.skill: false"
            key = "tools.skill"
        if self.agent:
            subject += f" of the agent {self.agent}"
        if is_variable(self.path):
            return Reason(cause, f"{subject} in {self.path} {effect}.", key=key)
        return Reason(cause, f"{subject} {effect}.", self.path, key)


class OpenCodePermissions:
    """The rules that reach the skill tool: the general ones, and then the starting agent's."""

    def __init__(self, settings: Settings) -> None:
        agent = starting_agent(settings)
        ordered = _rules(settings)
        # `mode` is an older name for `agent`.
        for table in ("agent", "mode"):
            ordered += _rules(settings, table, agent)
        self._exact = {rule.pattern: (at, rule) for at, rule in enumerate(ordered)}
        self._wild = [pattern for pattern in self._exact if "*" in pattern or "?" in pattern]

    def deciding(self, name: str) -> Rule | None:
        patterns = [pattern for pattern in self._wild if _matches(name, pattern)]
        if name in self._exact:
            patterns.append(name)
        if not patterns:
            return None
        _, rule = max(self._exact[pattern] for pattern in patterns)
        return rule

    def denies(self, name: str) -> bool:
        rule = self.deciding(name)
        return rule is not None and rule.action == "deny"


def table_of(value: object) -> dict[str, object]:
    """A permission's actions by pattern. A lone action stands for every name."""
    return {"*": value} if isinstance(value, str) else as_dict(value)


def _rules(settings: Settings, *keys: str) -> list[Rule]:
    """The rules of the settings.

    `tools` gives each tool one rule, which that tool's `permission` replaces.
    """
    agent = keys[-1] if keys else ""
    by_tool: dict[str, list[Rule]] = {}
    for tool, (is_on, path) in settings.table(*keys, "tools").items():
        action = "allow" if is_on else "deny"
        by_tool[tool] = [Rule("*", action, path, agent, is_tool_switch=True)]
    for tool, rules in _merged(settings.each(*keys, PERMISSION), agent).items():
        by_tool[tool] = list(rules.values())
    return [rule for tool in by_tool if _matches(SKILL, tool) for rule in by_tool[tool]]


def _merged(layers: Iterable[Setting], agent: str) -> dict[str, dict[str, Rule]]:
    """The rules by tool and pattern, in the order that merging the files leaves them."""
    by_tool: dict[str, dict[str, Rule]] = {}
    for permission, path in layers:
        for tool, value in table_of(permission).items():
            rules = by_tool.setdefault(tool, {})
            if isinstance(value, str):
                rules.clear()
            for pattern, action in table_of(value).items():
                rules[pattern] = Rule(pattern, as_text(action), path, agent)
    return by_tool


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]"))
