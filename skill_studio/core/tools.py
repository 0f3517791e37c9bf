"""Tool lists and permission rules, such as `Bash(git add *)`."""

import re
from collections.abc import Iterable

READ_ONLY_TOOLS = frozenset(
    {
        "Read",
        "Grep",
        "Glob",
        "LS",
        "LSP",
        "NotebookRead",
        "TodoRead",
        "WebFetch",
        "WebSearch",
        "TaskGet",
        "TaskList",
    }
)
_TOOL = re.compile(r"(?:[^\s,(]|\([^)]*\)?)+")


def split_tools(value: object) -> tuple[str, ...]:
    """The tools in a field. Commas and spaces separate them, except inside brackets."""
    items = value if isinstance(value, list) else [value]
    return tuple(tool for item in items if isinstance(item, str) for tool in _TOOL.findall(item))


def parse_rule(rule: str) -> tuple[str, str | None]:
    """The tool's name and what it is limited to; `None` when it is unlimited."""
    tool, bracket, rest = rule.partition("(")
    if not bracket or not rest.endswith(")"):
        return rule, None
    return tool, None if rest in (")", "*)") else rest[:-1]


def are_read_only(tools: Iterable[str]) -> bool:
    return all(parse_rule(tool)[0] in READ_ONLY_TOOLS for tool in tools)
