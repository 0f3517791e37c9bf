"""Paths in a body's commands that do not lead where their author meant."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Tier
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.references import is_expected
from skill_studio.diagnosis.rules.subject import MOST_EXAMINED, MOST_OF_A_KIND, Subject

_SKILL_DIR = "CLAUDE_SKILL_DIR"
_FILE = r"(?P<file>[\w./-]{1,200}\.[A-Za-z][A-Za-z0-9]{0,7})(?![\w/*{<$-])"
_FROM_PLUGIN = re.compile(rf"\$\{{CLAUDE_PLUGIN_ROOT\}}\"?/{_FILE}")
_IN_SKILLS = re.compile(rf"/skills/(?P<skill>[\w.-]{{1,100}})/{_FILE}")
_AGENTS_FOLDER = re.compile(
    r"(?:^|[\s`\"'(=])"
    r"(?P<start>(?P<home>~/|\$HOME\"?/|\$\{HOME\}\"?/)?(?:\./)?(?P<agent>\.[\w-]+))\Z"
)
_SCRIPT = re.compile(r"scripts/[\w./-]{1,200}\.(?:sh|py|js|mjs|cjs|ts|rb)\b")
_INTERPRETER = re.compile(
    r"(?:^|[`;&|(])\s*(?:\$ )?(?:(?:bash|sh|python3?|node|ruby|bun|uv run) +[\"']?(?:\./)?|\./)\Z"
)
_CHANGES_FOLDER = (re.compile(r"cd (?<![^\s`(]cd )"), re.compile(r"pushd (?<![^\s`(]pushd )"))
_SHELLS = ("", "!", "bash", "sh", "shell", "zsh", "console")


class CommandPath(NamedTuple):
    """A path that a command takes. What is there is asked later, since files come and go."""

    finding: Finding
    """What to report if it leads nowhere."""
    path: str
    meant: str = ""
    """The skill's own file. If there is one to name, the finding holds only while it exists."""
    shared: str = ""
    """A relative path that another skill may hold."""

    def misses_its_file(self) -> bool:
        if os.path.exists(self.path):
            return False
        return not self.meant or os.path.exists(self.meant)


def routes(subject: Subject) -> tuple[CommandPath, ...]:
    """Each path once."""
    if subject.folder is None or subject.skill.content is not None:
        return ()
    first: dict[str, CommandPath] = {}
    for kind in (_from_plugin, _written_out, _from_working_folder):
        for route in kind(subject):
            first.setdefault(route.path, route)
            if len(first) == MOST_OF_A_KIND:
                return tuple(first.values())
    return tuple(first.values())


def _matches(subject: Subject, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    return islice(pattern.finditer(subject.text, subject.body_start), MOST_EXAMINED)


def _fills(subject: Subject, variable: str) -> bool:
    return variable in subject.rules.runner.variables(subject.survey, subject.skill)


def _advice(subject: Subject, file: str) -> str:
    if _fills(subject, _SKILL_DIR):
        return f"Write ${{{_SKILL_DIR}}}/{file}."
    return f"Write {file}, and say that it is in the skill's folder."


def _from_plugin(subject: Subject) -> Iterator[CommandPath]:
    plugin = subject.skill.root.plugin_dir
    # A skill about writing plugins names the files that its reader might make.
    if plugin is None or "plugin.json" in subject.text or "hooks.json" in subject.text:
        return
    for match in _matches(subject, _FROM_PLUGIN):
        file = match["file"]
        if _fills(subject, "CLAUDE_PLUGIN_ROOT") and is_expected(subject, file, match.start()):
            message = f"It points to {file} in its plugin, which is not there."
            finding = subject.finding(Cause.MISSING_FILE, message, match.span("file"))
            yield CommandPath(finding, f"{plugin}/{file}")


def _written_out(subject: Subject) -> Iterator[CommandPath]:
    """The place where the author had the skill, which is not where this copy is."""
    world = subject.survey.world
    names = (subject.header.name, subject.folder.name if subject.folder else "")
    for match in _matches(subject, _IN_SKILLS):
        if match["skill"] not in names:
            continue
        folder = _AGENTS_FOLDER.search(subject.markdown.before(match.start()))
        file = match["file"]
        if folder is None or not is_expected(subject, file, match.start()):
            continue
        base = world.home if folder["home"] else world.cwd
        message = f"It points to {folder['start']}{match[0]}, but the skill is not installed there."
        where = (match.start() - len(folder["start"]), match.end())
        finding = subject.finding(Cause.MISSING_FILE, message, where, advice=_advice(subject, file))
        if _has_its_place(subject) and not _tries_several_places(subject, match[0]):
            yield CommandPath(
                finding, f"{base}/{folder['agent']}{match[0]}", f"{subject.folder}/{file}"
            )


def _has_its_place(subject: Subject) -> bool:
    """Any other skill may yet be installed where its text says."""
    root = subject.skill.root
    if root.plugin_dir or root.tier is not Tier.PROJECT:
        return True
    return root.path is not None and root.path.parent.name.startswith(".")


def _tries_several_places(subject: Subject, tail: str) -> bool:
    openings = subject.text.split(tail)[:-1]
    folders = (_AGENTS_FOLDER.search(opening[-100:]) for opening in openings)
    return len({folder["start"] for folder in folders if folder}) > 1


def _from_working_folder(subject: Subject) -> Iterator[CommandPath]:
    if "scripts/" not in subject.text:
        return
    if any(command.search(subject.text) for command in _CHANGES_FOLDER):
        return
    markdown = subject.markdown
    for match in _matches(subject, _SCRIPT):
        block = markdown.block_at(match.start())
        if block and block.language not in _SHELLS:
            continue
        if not _INTERPRETER.search(markdown.before(match.start())):
            continue
        file = match[0]
        message = f"It runs {file} from the working folder, but that file is in the skill's."
        advice = _advice(subject, file)
        finding = subject.finding(Cause.RELATIVE_SCRIPT, message, match.span(), advice=advice)
        if not subject.in_snippet(match.start()):
            effect = "Unless the model corrects the path, its first try fails."
            finding = finding._replace(severity=Severity.HINT, effect=effect)
        path = f"{subject.survey.world.cwd}/{file}"
        yield CommandPath(finding, path, f"{subject.folder}/{file}", shared=file)
