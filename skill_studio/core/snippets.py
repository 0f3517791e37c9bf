"""Shell snippets in a skill's body. They are found and judged here, and never run."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from skill_studio.core.tools import parse_rule

_FENCED = re.compile(r"```!(.*?)```", re.DOTALL)
_INLINE = re.compile(r"!`(?<![^ \t\r\n]!`)([^`]+)`")
_CODE_SPAN = re.compile(r"`[^`\n]+`")
_COMMAND = re.compile(r"""(?:"[^"]*"|'[^']*'|\\.|[0-9]?>&[0-9]|&>|[^;&|\n])+""", re.DOTALL)
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_HARMLESS_REDIRECT = re.compile(r"(?:(?<!\s)\s++)?(?:[0-9&]?>\s*+/dev/null|[0-9]?>&[0-9])")
# Commands that the agent runs unasked, because they only read.
_READ_ONLY = re.compile(
    r"(?:basename|cat|cd|cut|date|df|diff|dirname|du|echo|false|file|find|grep|head|hostname|id|jq|ls|nl|printf|pwd"
    r"|readlink|realpath|rg|sed|seq|sort|stat|tail|test|tr|tree|true|uname|uniq|wc|which|whoami|\["
    r"|ps|sleep|node (?:-v|--version)|python3? --version|git for-each-ref"
    r"|git (?:blame|branch|config --get|describe|diff|grep|log|ls-files|merge-base|reflog|remote|rev-list|rev-parse"
    r"|shortlog|show|stash list|status|tag|worktree list))(?:\s|$)"
)
_FOLDER_VARIABLE = re.compile(r"\$\{CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT|PROJECT_DIR)\}")
_WRITING_OPTION = re.compile(r"^find .*\s-(?:exec|execdir|delete|ok)\b|^sed .*(?<!\S)-i")


class Snippet(NamedTuple):
    start: int
    end: int
    command: str


def find_snippets(text: str) -> list[Snippet]:
    if "!`" not in text and "```!" not in text:
        return []
    fenced = [Snippet(*match.span(), match[1].strip()) for match in _FENCED.finditer(text)]
    outside = _FENCED.sub(lambda match: "`" * len(match[0]), text)
    outside = "\n".join(
        _CODE_SPAN.sub(_blanked, line) if "!`" in line else line for line in outside.split("\n")
    )
    inline = [
        Snippet(*match.span(), text[match.start(1) : match.end(1)].strip())
        for match in _INLINE.finditer(outside)
    ]
    return sorted(snippet for snippet in fenced + inline if snippet.command)


def _blanked(span: re.Match[str]) -> str:
    """Ordinary inline code hides what is in it."""
    return (
        span[0]
        if span.string[span.start() - 1 : span.start()] in ("!", "`")
        else "`" * len(span[0])
    )


def unapproved_commands(snippet: str, rules: Iterable[str]) -> list[str]:
    """The commands in a snippet that neither only read nor match a `Bash(…)` rule."""
    limits = [limit for tool, limit in map(parse_rule, rules) if tool in ("Bash", "PowerShell")]
    if None in limits:
        return []
    commands = (_HARMLESS_REDIRECT.sub("", part).strip() for part in _COMMAND.findall(snippet))
    return [
        command
        for command in commands
        if command
        and not _only_reads(command)
        and not any(_covers(limit or "", command) for limit in limits)
    ]


def _only_reads(command: str) -> bool:
    writes = ">" in _QUOTED.sub("", command) or "$(" in command or _WRITING_OPTION.search(command)
    return command.startswith("#") or bool(_READ_ONLY.match(command) and not writes)


def _covers(limit: str, command: str) -> bool:
    exact, pattern = _forms(limit)
    return command == exact or fnmatchcase(command, pattern)


@lru_cache(maxsize=1_024)
def _forms(limit: str) -> tuple[str, str]:
    # The agent fills these in a rule too.
    pattern = re.sub(r":\*$", " *", _FOLDER_VARIABLE.sub("*", limit))
    return pattern.removesuffix(" *"), re.sub(r"[\[?]", r"[\g<0>]", pattern)
