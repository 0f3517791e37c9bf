"""Patterns in `paths` that no file can match."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skill_studio.core import limits
from skill_studio.core.cause import Cause
from skill_studio.core.patterns import split_at_commas
from skill_studio.core.phrases import brief
from skill_studio.core.skill import Skill, Tier
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.rules.subject import MOST_OF_A_KIND, Subject, TextChange
from skill_studio.sources.world import World

_SYSTEM_FOLDERS = re.compile(
    r"/(?:Users|home|root|mnt|Volumes|private|tmp|var|opt|srv|usr|etc|workspaces?)/"
)
_LOOKS_LIKE_PATTERN = re.compile(r"\*|\.\w{1,5}$|/$")
_WHOLE_PATTERN = re.compile(r"(?:\*[^/]*\.(?:\w+|\{[^}]*\}|\*)|/\*\*|/\*\*/\*|/)$")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,4}$|/\*$")
_FOREIGN_SYNTAX = (
    (re.compile(r"[+@!?*]\([^)]*\|"), "uses an extended glob, and only braces offer a choice"),
    (re.compile(r"\{\w+\.\.\w+\}"), "uses a range in braces, which is not expanded"),
    (re.compile(r"^\^|\\\.\w+\$$"), "is a regular expression, not a gitignore pattern"),
    (re.compile(r"^#"), "starts with #, which makes it a comment"),
    (re.compile(r"^\.\./|/\.\.?/|//"), "has an empty, . or .. part, which no path has"),
    (re.compile(r"(?<!\\)\[[^\]]*$|\{[^}]*$"), "opens a bracket and never closes it"),
    (
        re.compile(r"^(['\"]).*\1$"),
        "has quotes inside its quotes, and they count as part of the name",
    ),
)


class _Flaw(NamedTuple):
    clause: str
    better: str = ""
    """The pattern that was meant, if that is plain."""


def dead_patterns(subject: Subject) -> Iterator[Finding]:
    if "paths" not in subject.rules.about.fields:
        return
    condition = subject.header.condition
    if condition is None:
        return
    start, end = subject.value_range("paths")
    if condition.is_over_limit:
        message = f"paths is too long, or expands to more than {limits.PATTERNS:,} patterns."
        yield subject.finding(
            Cause.PATHS_NEVER_MATCH, message, (start, end), advice="Use fewer and wider patterns."
        )
        return
    if all(pattern.startswith("!") for pattern in condition.patterns):
        message = "paths has only negations, which take files out and never put one in."
        yield subject.finding(
            Cause.PATHS_NEVER_MATCH, message, (start, end), advice='Put "**/*" before them.'
        )
        return
    flaws = _flaws(subject)
    places = {}
    changes = []
    taken = start
    for pattern, flaw in flaws.items():
        at = subject.text.find(pattern, taken, subject.frontmatter.end)
        if at < 0:
            continue
        taken = at + len(pattern)
        places[pattern] = at, taken
        if flaw.better:
            changes.append(TextChange(at, taken, flaw.better))
    is_whole = changes and len(changes) == len(flaws) and subject.changed(changes).header.condition
    fix = subject.fix(changes) if is_whole else None
    for pattern, flaw in flaws.items():
        message = f"The pattern {brief(pattern)} {flaw.clause}."
        advice = f"Write {brief(flaw.better, 100)}." if flaw.better else ""
        where = places.get(pattern, (start, end))
        yield subject.finding(Cause.PATHS_NEVER_MATCH, message, where, fix, advice)
        if (sign := re.search("[，、；]", pattern)) and _joined(pattern):
            message = f'paths is split by "{sign[0]}", which separates nothing.'
            yield subject.finding(Cause.FULL_WIDTH_SEPARATOR, message, where)


def ignored_here(skill: Skill) -> Finding:
    if skill.tier is Tier.PLUGIN:
        whose = "a plugin's skill"
    elif skill.root.is_nested:
        whose = "a nested skill"
    else:
        whose = "a command"
    message = f"paths has no effect in {whose}, so it does not wait for a file."
    found = finding_of(Cause.IGNORED_KEY, message, skill.id, skill.path)
    return found._replace(line=skill.header.line_of("paths"), width=len("paths"))


def _flaws(subject: Subject) -> dict[str, _Flaw]:
    """By pattern, as it is written."""
    value = subject.values["paths"]
    items = value if isinstance(value, list) else [value]
    patterns: list[str] = []
    for item in items:
        if isinstance(item, str):
            patterns += split_at_commas(item)
    flaws = {}
    for pattern in dict.fromkeys(patterns):
        if flaw := _flaw(pattern, subject.survey.world, _project_of(subject)):
            flaws[pattern] = flaw
        if len(flaws) == MOST_OF_A_KIND:
            break
    return flaws


def _project_of(subject: Subject) -> Path:
    """The folder that the patterns start from, when the skill is used where it lies."""
    root = subject.skill.root
    if root.tier is Tier.PROJECT and root.path and root.path.parent.name.startswith("."):
        return root.path.parent.parent
    return subject.survey.world.cwd


def _joined(pattern: str) -> _Flaw | None:
    """A name may hold a space, so only a gap after a finished pattern separates two."""
    spaced = re.split(r"([\s;；，、]+)", re.sub(r"\s*,\s*", ",", pattern))
    parts = [spaced[0]]
    is_certain = True
    for gap, part in zip(spaced[1::2], spaced[2::2], strict=True):
        is_whole = bool(_WHOLE_PATTERN.search(parts[-1]))
        # As in **/Node.js Guides/*.md
        may_be_folder = gap == " " and "/" in part and "/" in parts[-1]
        if is_whole or (_FILE_NAME.search(parts[-1]) and not may_be_folder):
            parts.append(part)
            is_certain = is_certain and (is_whole or gap != " ")
        else:
            parts[-1] += gap + part
    if sum(bool(_LOOKS_LIKE_PATTERN.search(part)) for part in parts) <= 1:
        return None
    better = ", ".join(part.removeprefix("./") for part in parts if part)
    return _Flaw("is several patterns, and only commas separate them", better if is_certain else "")


def _flaw(pattern: str, world: World, project: Path) -> _Flaw | None:
    if pattern.startswith("!"):
        return None
    if joined := _joined(pattern):
        return joined
    if pattern.startswith("./"):
        better = pattern.removeprefix("./")
        if "/" not in better.removesuffix("/**"):
            better = f"/{better}"
        return _Flaw("starts with ./, which no path does", better)
    absolute = "is an absolute path, and patterns start from the working folder"
    cwd = project.as_posix()
    if pattern.startswith(f"{cwd}/"):
        return _Flaw(absolute, pattern.removeprefix(cwd))
    if _is_absolute(pattern, world, project):
        return _Flaw(absolute)
    for syntax, clause in _FOREIGN_SYNTAX:
        if syntax.search(pattern):
            return _Flaw(clause)
    if re.search(r"[\w*]\\+[\w*]", pattern):
        better = re.sub(r"\\+", "/", pattern.removeprefix(".\\"))
        return _Flaw("has backslashes, and only / separates folders", better)
    return None


def _is_absolute(pattern: str, world: World, project: Path) -> bool:
    """A leading / alone only anchors a pattern to the working folder."""
    if re.match(r"~/|[A-Za-z]:[\\/]|\$\{?[A-Z_]+\}?/", pattern):
        return True
    if pattern.startswith(f"{world.home.as_posix()}/"):
        return True
    if not _SYSTEM_FOLDERS.match(pattern) or pattern.count("/") <= 2:
        return False
    top = pattern.split("/")[1]
    return not os.path.isdir(project / top)
