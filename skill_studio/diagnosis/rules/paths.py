"""Patterns in `paths` that no file can match."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from skill_studio.core import limits
from skill_studio.core.cause import Cause
from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.lookalikes import ASCII_COMMA, lookalike_name
from skill_studio.core.patterns import split_at_commas
from skill_studio.core.phrases import brief
from skill_studio.core.skill import Skill, Tier
from skill_studio.diagnosis.causes import Stage
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.names import FULL_WIDTH_SEPARATOR
from skill_studio.diagnosis.rules.rule import Example, FilePart, LintRule, check
from skill_studio.diagnosis.rules.subject import MOST_OF_A_KIND, Deferred, Subject, TextChange
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.scan import own_project
from skill_studio.sources.json_files import as_texts
from skill_studio.sources.repository import repository_root
from skill_studio.sources.world import World

PATHS_NEVER_MATCH = LintRule(
    Cause.PATHS_NEVER_MATCH,
    Severity.ERROR,
    Stage.ACTIVATED,
    when="A pattern in `paths` can match no file: `./src/**`, an absolute path, backslashes, "
    "patterns joined by spaces, or only negations.",
    effect="No file wakes the skill through that pattern.",
    advice="Write gitignore patterns, relative to the working folder, "
    "as a list or joined by ASCII commas.",
    fires=[Example(fields="paths: ./src/**/*.ts")],
    passes=[Example(fields="paths: ['*.py', '!t/**']")],
    is_moot=lambda catalog, skill, found: not waits_for_a_file(catalog, skill),
)

_ABSOLUTE = "is an absolute path, and patterns start from the working folder"
_WIDE_SEPARATOR = lazy_pattern("[，、；]")
_SYSTEM_FOLDERS = lazy_pattern(
    r"/(?:Users|home|root|mnt|Volumes|private|tmp|var|opt|srv|usr|etc|workspaces?)/"
)
_LOOKS_LIKE_PATTERN = lazy_pattern(r"\*|\.\w{1,5}$|/$")
_WHOLE_PATTERN = lazy_pattern(r"(?:\*[^/]*\.(?:\w+|\{[^}]*\}|\*)|/\*\*|/\*\*/\*|/)$")
_FILE_NAME = lazy_pattern(r"\.[A-Za-z]\w{0,4}$|/\*$")
_FOREIGN_SYNTAX = (
    (lazy_pattern(r"[+@!?*]\([^)]*\|"), "uses an extended glob, and only braces offer a choice"),
    (lazy_pattern(r"\{\w+\.\.\w+\}"), "uses a range in braces, which is not expanded"),
    (lazy_pattern(r"^\^|\\\.\w+\$$"), "is a regular expression, not a gitignore pattern"),
    (lazy_pattern(r"^#"), "starts with #, which makes it a comment"),
    (lazy_pattern(r"^\.\./|/\.\.?/|//"), "has an empty, . or .. part, which no path has"),
    (lazy_pattern(r"(?<!\\)\[[^\]]*$|\{[^}]*$"), "opens a bracket and never closes it"),
    (
        lazy_pattern(r"^(['\"]).*\1$"),
        "has quotes inside its quotes, and they count as part of the name",
    ),
)


class _Flaw(NamedTuple):
    clause: str
    better: str = ""
    """The pattern that was meant, if that is plain."""

    def message(self, pattern: str) -> str:
        return f"The pattern {brief(pattern)} {self.clause}."

    @property
    def advice(self) -> str:
        return f"Write {brief(self.better, 100)}." if self.better else ""


def waits_for_a_file(catalog: Catalog, skill: Skill) -> bool:
    """Whether the agent holds the skill back for its `paths`, or did until a file woke it."""
    return skill.has_cause(Cause.STANDBY) or skill.id in catalog.progress.woken


@check(FilePart.FIELDS, order=50)
def dead_patterns(subject: Subject) -> Iterator[Finding | Deferred]:
    if "paths" not in subject.rules.about.fields:
        return
    condition = subject.header.condition
    if condition is None:
        return
    where = subject.value_range("paths")
    if condition.is_over_limit:
        message = f"paths is too long, or expands to more than {limits.PATTERNS:,} patterns."
        advice = "Use fewer and wider patterns."
        yield subject.finding(PATHS_NEVER_MATCH, message, where, advice=advice)
        return
    if all(pattern.startswith("!") for pattern in condition.patterns):
        message = "paths has only negations, which take files out and never put one in."
        yield subject.finding(PATHS_NEVER_MATCH, message, where, advice='Put "**/*" before them.')
        return
    patterns = _written_patterns(subject)
    project = _project_of(subject)
    findings = tuple(_findings(subject, _flaws(patterns, subject.survey.world, project)))
    doubtful = []
    for pattern in patterns:
        if _may_be_absolute(pattern, subject.survey.world, project):
            [found] = _findings(subject, {pattern: _Flaw(_ABSOLUTE)})
            doubtful.append((project / pattern.split("/")[1], found))
        if len(doubtful) == MOST_OF_A_KIND:
            break
    if doubtful:
        yield _MaybeAbsolute(findings, tuple(doubtful))
    else:
        yield from findings


class _MaybeAbsolute(NamedTuple):
    """Patterns such as `/home/me/**`, which are sound if the project has a folder `home`."""

    findings: tuple[Finding, ...]
    """What holds if it has every such folder."""
    doubtful: tuple[tuple[Path, Finding], ...]
    """Each folder, and the finding if it is not there."""

    def resolve(self, catalog: Catalog, skill: Skill) -> Iterable[Finding]:
        absolute = [found for folder, found in self.doubtful if not os.path.isdir(folder)]
        if not absolute:
            return self.findings
        places = {(found.line, found.column) for found in absolute}
        others = [found for found in self.findings if (found.line, found.column) not in places]
        # A fix is offered only where it mends every pattern.
        unfixed = [found._replace(fix=None) for found in others]
        return sorted(unfixed + absolute, key=lambda found: (found.line, found.column))


def _findings(subject: Subject, flaws: dict[str, _Flaw]) -> Iterator[Finding]:
    start, end = subject.value_range("paths")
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
        where = places.get(pattern, (start, end))
        yield subject.finding(PATHS_NEVER_MATCH, flaw.message(pattern), where, fix, flaw.advice)
        if (sign := _WIDE_SEPARATOR.search(pattern)) and _joined(pattern):
            message = f"paths has {lookalike_name(sign[0])}, which separates nothing."
            yield subject.finding(FULL_WIDTH_SEPARATOR, message, where)


def _written_patterns(subject: Subject) -> list[str]:
    patterns: list[str] = []
    for item in as_texts(subject.values["paths"]):
        patterns += split_at_commas(item)
    return list(dict.fromkeys(patterns))


def _flaws(patterns: list[str], world: World, project: Path) -> dict[str, _Flaw]:
    """The flaw of each pattern that has one."""
    flaws = {}
    for pattern in patterns:
        if flaw := _flaw(pattern, world, project):
            flaws[pattern] = flaw
        if len(flaws) == MOST_OF_A_KIND:
            break
    return flaws


def _project_of(subject: Subject) -> Path:
    """The folder that the patterns start from, when the skill is used where it lies."""
    skill = subject.skill
    project = own_project(skill)
    if project is None and skill.tier is Tier.PROJECT and skill.path:
        project = repository_root(skill.path.parent)
    return project or subject.survey.world.cwd


def _joined(pattern: str) -> _Flaw | None:
    """The flaw of several patterns in one. A name may hold a space, so not every gap counts."""
    names = re.split(r"\s*[；，、]\s*", pattern)
    # A full-width mark is at home only in a name that has other such characters.
    if len(names) > 1 and all(name.isascii() and " " not in name for name in names):
        return _Flaw(
            _several(pattern), ", ".join(name.removeprefix("./") for name in names if name)
        )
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
    return _Flaw(_several(pattern), better if is_certain else "")


def _several(pattern: str) -> str:
    """The clause for several patterns in one. It names a sign that looks like a separator."""
    sign = _WIDE_SEPARATOR.search(pattern) or re.search("\u3000", pattern)
    if sign is None:
        return "is several patterns, and only commas separate them"
    return f"is several patterns: {lookalike_name(sign[0])} stands where {ASCII_COMMA} is needed"


def pattern_fault(pattern: str, world: World) -> str:
    """Why no file of the working folder can match a pattern, and what to write; or empty."""
    flaw = _flaw(pattern, world, world.cwd)
    return f"{flaw.message(pattern)} {flaw.advice}".strip() if flaw else ""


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
    cwd = project.as_posix()
    if pattern.startswith(f"{cwd}/"):
        return _Flaw(_ABSOLUTE, pattern.removeprefix(cwd))
    if _is_absolute(pattern, world):
        return _Flaw(_ABSOLUTE)
    for syntax, clause in _FOREIGN_SYNTAX:
        if syntax.search(pattern):
            return _Flaw(clause)
    if re.search(r"[\w*]\\+[\w*]", pattern):
        better = re.sub(r"\\+", "/", pattern.removeprefix(".\\"))
        return _Flaw("has backslashes, and only / separates folders", better)
    return None


def _is_absolute(pattern: str, world: World) -> bool:
    """Whether it certainly is. A leading / alone only anchors a pattern to the working folder."""
    if re.match(r"~/|[A-Za-z]:[\\/]|\$\{?[A-Z_]+\}?/", pattern):
        return True
    return pattern.startswith(f"{world.home.as_posix()}/")


def _may_be_absolute(pattern: str, world: World, project: Path) -> bool:
    """Whether it starts at a system's folder, and no graver flaw settles the matter."""
    if not _SYSTEM_FOLDERS.match(pattern) or pattern.count("/") <= 2 or _joined(pattern):
        return False
    return not pattern.startswith(f"{project.as_posix()}/") and not _is_absolute(pattern, world)
