"""Which files a tool call of Codex's model reads or edits. It has no tool for skills."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.shell_flow import HOME, START, Flow
from skill_studio.core.shell_words import Role
from skill_studio.core.skill import SKILL_FILE
from skill_studio.sources.json_files import as_dict, as_text, as_texts

_READERS = ("cat", "sed", "head", "tail", "nl", "less", "more", "bat", "type", "get-content", "gc")
_IN_PLACE = lazy_pattern(r"\s(?:-[a-zA-Z]*i|--in-place)")
_SHELL_CALL = lazy_pattern(r"\btools\.(?:exec|shell)_command\(")
_ARGUMENT = lazy_pattern(
    r"""\b(cmd|command|workdir)["']?\s*:\s*(["'`])((?:\\.|(?!\2)[^\\])*+)\2""", re.DOTALL
)
_ESCAPE = lazy_pattern(r"\\(.)")
_PATCHED = lazy_pattern(r"\*\*\* (?:Add|Update|Delete) File: (.{1,1000}?)(?:\\n|\r?\n)")


class ShellCall(NamedTuple):
    script: str
    folder: str
    """Where it starts; empty for the conversation's folder."""


def shell_call(given: dict[str, Any]) -> ShellCall:
    """The call that a tool's arguments describe."""
    words = as_texts(given.get("cmd") or given.get("command"))
    is_wrapped = len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command")
    return ShellCall(words[-1] if is_wrapped else " ".join(words), as_text(given.get("workdir")))


def shell_calls(call: dict[str, Any]) -> Iterator[ShellCall]:
    """Those of a function call, or those that a piece of JavaScript spells out."""
    with suppress(ValueError, RecursionError):
        yield shell_call(as_dict(json.loads(as_text(call.get("arguments")))))
    for code in _SHELL_CALL.split(as_text(call.get("input")))[1:]:
        found = _ARGUMENT.findall(code)[::-1]
        yield shell_call({name: _ESCAPE.sub(_unescaped, text) for name, _, text in found})


def _unescaped(escape: re.Match[str]) -> str:
    return "\n" if escape[1] == "n" else escape[1]


def patched_files(call: dict[str, Any]) -> list[str]:
    return _PATCHED.findall(as_text(call.get("input") or call.get("arguments")))


def skill_files(call: ShellCall, cwd: str, home: str) -> Iterator[tuple[str, bool]]:
    """Each skill's file that the call prints or writes, and whether it writes it."""
    script = call.script
    if SKILL_FILE not in script:
        return
    if f"\\{SKILL_FILE}" in script:
        script = script.replace("\\", "/")
    start = os.path.join(cwd, call.folder)
    flow = Flow()
    flow.follow(script)
    programs = [*flow.programs, *(use for use in flow.uses if use.role is Role.RUN)]
    for use in flow.uses:
        path = use.path.replace(HOME, home).replace(START, start)
        if os.path.basename(path) != SKILL_FILE or any(sign in path for sign in "*?$"):
            continue
        before = (each for each in programs if each.start < use.start)
        program = max(before, key=lambda each: each.start, default=use)
        name = os.path.basename(program.path).lower()
        is_written = use.role is Role.WRITTEN or (
            name == "sed" and bool(_IN_PLACE.search(script, program.end, use.start))
        )
        if is_written or name in _READERS:
            yield os.path.normpath(os.path.join(start, path)), is_written
