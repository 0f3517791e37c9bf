"""Scripts that a body runs directly, which takes a run bit."""

import os
import re
import stat
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED, MOST_OF_A_KIND, Subject

_MAY_HAVE_ONE = ("${CLAUDE_", "./", "scripts/", "bin/")
_SCRIPT = re.compile(
    r"(?P<base>\$\{CLAUDE_SKILL_DIR\}\"?/|\$\{CLAUDE_PLUGIN_ROOT\}\"?/|\./|(?=scripts/|bin/))"
    r"(?P<path>[\w./-]{1,200})(?=[\"'`\s);]|\Z)"
)
_SEPARATOR = r"(?:&&|\|\|?|;|\$\()"
_STARTS_COMMAND = re.compile(rf"(?:^\s*(?:\$ |!`)?|{_SEPARATOR}\s*)(?:\w+=[^\s\"'(]+ +)*[\"']?\Z")
_SAYS_RUN = re.compile(
    r"(?:\b(?:run|execute|invoke|call)s?(?: (?:it|this|the script|the command|with|via))*"
    r"|运行|執行|执行|调用)[:：]? ?\Z",
    re.IGNORECASE,
)
_ARGUMENT = re.compile(r"[\"']?(?:\s*$| +(?:[-<\"'$\[\\|>&\w./~]))")
_SHELLS = ("!", "bash", "sh", "shell", "zsh", "console")
_SHELL_SUFFIXES = ("", ".sh", ".bash", ".zsh")
_SCRIPT_SUFFIXES = (*_SHELL_SUFFIXES, ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")


class RunScript(NamedTuple):
    path: str
    finding: Finding
    """What to report if it has no run bit."""

    def lacks_run_bit(self) -> bool:
        try:
            mode = os.stat(self.path).st_mode
        except (OSError, ValueError):
            return False
        return stat.S_ISREG(mode) and not mode & stat.S_IXUSR


def scripts(subject: Subject) -> tuple[RunScript, ...]:
    """Each once. Its mode is asked later, since that changes while the text does not."""
    if os.name == "nt" or subject.skill.content is not None:
        return ()
    first: dict[str, RunScript] = {}
    for script in islice(_candidates(subject), MOST_EXAMINED):
        folder = subject.folder_of(script["base"])
        path = f"{folder}/{script['path']}"
        if folder is None or path in first or not _is_run(subject, script):
            continue
        if re.search(rf"chmod [^\n]*(?:{re.escape(os.path.basename(path))}|\*)", subject.text):
            continue
        message = f"It runs {script['path']} directly, and that file has no run bit."
        finding = subject.finding(Cause.NOT_EXECUTABLE, message, script.span("path"))
        first[path] = RunScript(path, finding)
        if len(first) == MOST_OF_A_KIND:
            break
    return tuple(first.values())


def _candidates(subject: Subject) -> Iterator[re.Match[str]]:
    """Looking for the openings first is many times faster than the pattern alone."""
    text = subject.text
    for opening in _MAY_HAVE_ONE:
        at = text.find(opening, subject.body_start)
        while at >= 0:
            script = _SCRIPT.match(text, at) if text[at - 1] in " \t\n`\"'(;|&" else None
            if script and os.path.splitext(script["path"])[1] in _SCRIPT_SUFFIXES:
                yield script
            at = text.find(opening, at + 1)


def _is_run(subject: Subject, script: re.Match[str]) -> bool:
    markdown = subject.markdown
    at = script.start()
    before = markdown.before(at)
    if block := markdown.block_at(at):
        is_continued = markdown.lead_in(at - len(before)).endswith("\\")
        is_shell = block.language in _SHELLS or (not block.language and bool(script["base"]))
        has_arguments = _ARGUMENT.match(markdown.after(script.end()).partition(" #")[0])
        starts = _STARTS_COMMAND.search(before)
        return is_shell and not is_continued and bool(starts and has_arguments)
    span = markdown.span_at(at)
    prose, _, command = before.rpartition("`")
    if span is None or not _STARTS_COMMAND.search(command):
        return False
    if subject.in_snippet(at):
        return True
    # Told to run a bare `scripts/a.py`, the model picks the interpreter itself.
    is_shell_script = os.path.splitext(script["path"])[1] in _SHELL_SUFFIXES
    has_options = " " in span.strip()
    if _SAYS_RUN.search(prose):
        return bool(script["base"]) or is_shell_script
    return bool(script["base"]) and has_options
