"""Patterns in `paths` that no file can match."""

import os
import re
from collections.abc import Iterator

from skill_studio.core import limits
from skill_studio.core.cause import Cause
from skill_studio.core.patterns import split_at_commas
from skill_studio.core.phrases import brief
from skill_studio.core.skill import Skill, Tier
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.checks.subject import MOST_OF_A_KIND, Change, Subject
from skill_studio.diagnosis.finding import Finding
from skill_studio.sources.world import World

_SYSTEM_FOLDERS = re.compile(
    r"/(?:Users|home|root|mnt|Volumes|private|tmp|var|opt|srv|usr|etc|workspaces?)/"
)
_LOOKS_LIKE_PATTERN = re.compile(r"\*|\.\w{1,5}$|/$")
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


def dead_patterns(subject: Subject) -> Iterator[Finding]:
    condition = subject.header.condition if "paths" in subject.rules.about.fields else None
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
    value = subject.values["paths"]
    items = [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]
    written = dict.fromkeys(part for item in items for part in split_at_commas(item))
    dead = [(each, *flaw) for each in written if (flaw := _fault(each, subject.survey.world))][
        :MOST_OF_A_KIND
    ]
    ranges, taken = [], start
    for pattern, _, _ in dead:
        at = subject.text.find(pattern, taken, subject.frontmatter.end)
        ranges.append((at, taken := at + len(pattern)) if at >= 0 else None)
    changes = [
        Change(*where, better)
        for where, (_, _, better) in zip(ranges, dead, strict=True)
        if where and better
    ]
    is_whole = changes and len(changes) == len(dead) and subject.changed(changes).header.condition
    fix = subject.fix(changes) if is_whole else None
    for where, (pattern, fault, better) in zip(ranges, dead, strict=True):
        advice = f"Write {brief(better, 100)}." if better else ""
        yield subject.finding(
            Cause.PATHS_NEVER_MATCH,
            f"The pattern {brief(pattern)} {fault}.",
            where or (start, end),
            fix,
            advice,
        )


def ignored_here(skill: Skill) -> Finding:
    whose = (
        "a plugin's skill"
        if skill.tier is Tier.PLUGIN
        else "a nested skill"
        if skill.root.is_nested
        else "a command"
    )
    found = finding_of(
        Cause.IGNORED_KEY,
        f"paths has no effect in {whose}, so it does not wait for a file.",
        skill.id,
    )
    return found._replace(path=skill.path, line=skill.header.line_of("paths"), width=len("paths"))


def _fault(pattern: str, world: World) -> tuple[str, str] | None:
    """What is wrong with a pattern, and a better one if that is plain."""
    if pattern.startswith("!"):
        return None
    parts = re.split(r"[\s;；，、]+", re.sub(r"\s*,\s*", ",", pattern))
    if sum(bool(_LOOKS_LIKE_PATTERN.search(part)) for part in parts) > 1:
        better = ", ".join(part.removeprefix("./") for part in parts if part)
        return "is several patterns, and only commas separate them", better
    if pattern.startswith("./"):
        rest = pattern[2:]
        return "starts with ./, which no path does", rest if "/" in rest.removesuffix(
            "/**"
        ) else f"/{rest}"
    if pattern.startswith(inside := f"{world.cwd.as_posix()}/"):
        return "is an absolute path, and patterns start from the working folder", pattern[
            len(inside) - 1 :
        ]
    if _is_absolute(pattern, world):
        return "is an absolute path, and patterns start from the working folder", ""
    if fault := next((fault for syntax, fault in _FOREIGN_SYNTAX if syntax.search(pattern)), None):
        return fault, ""
    if re.search(r"[\w*]\\+[\w*]", pattern):
        return "has backslashes, and only / separates folders", re.sub(
            r"\\+", "/", pattern.removeprefix(".\\")
        )
    return None


def _is_absolute(pattern: str, world: World) -> bool:
    """A leading / alone only anchors a pattern to the working folder."""
    if re.match(r"~/|[A-Za-z]:[\\/]|\$\{?[A-Z_]+\}?/", pattern) or pattern.startswith(
        f"{world.home.as_posix()}/"
    ):
        return True
    top = "/".join(pattern.split("/")[1:2])
    return (
        bool(_SYSTEM_FOLDERS.match(pattern))
        and pattern.count("/") > 2
        and not os.path.isdir(world.cwd / top)
    )
