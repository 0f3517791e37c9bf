"""The `paths` field: commas and braces, then gitignore rules that ignore case."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from skill_studio.core import limits
from skill_studio.core.phrases import first_few

_BRACES = re.compile(r"\{([^{}]+)\}")
_MOST_NAMED = 6
_MOST_STEPS = 4 * limits.PATTERNS


class Condition(NamedTuple):
    patterns: tuple[str, ...]
    is_over_limit: bool = False
    """Whether there were too many patterns to expand, so none is kept."""
    sources: tuple[str, ...] = ()
    """For each pattern, the one that its author wrote, with its braces and its final `/**`."""

    @property
    def written(self) -> tuple[str, ...]:
        """The patterns as their author wrote them. Show these, and never `patterns`."""
        return tuple(dict.fromkeys(self.sources or self.patterns))

    @property
    def summary(self) -> str:
        """The first few patterns as written, to stand in a sentence."""
        return first_few(self.written, _MOST_NAMED) or "its paths"

    def deciding_pattern(self, path: str) -> str | None:
        """The pattern, as written, that settles a relative POSIX path. It may be a `!negation`."""
        pattern = self._deciding(path)
        return pattern and self._as_written(pattern)

    def _as_written(self, pattern: str) -> str:
        return self.sources[self.patterns.index(pattern)] if self.sources else pattern

    def _deciding(self, path: str) -> str | None:
        parts = path.split("/")
        decided = None
        for length in range(1, len(parts) + 1):
            prefix = "/".join(parts[:length])
            last = self._last_matching(prefix, is_folder=length < len(parts))
            # As in git, nothing below a matched folder can be taken back.
            if last is not None and not last.startswith("!"):
                return last
            decided = last or decided
        return decided

    def sparing(self, path: str) -> "Condition":
        """The condition without the patterns that match a path by themselves."""
        kept = (each for each in self.patterns if not Condition((each,)).match(path))
        return Condition(tuple(kept))

    def _last_matching(self, path: str, *, is_folder: bool) -> str | None:
        for pattern in reversed(self.patterns):
            if _matcher(pattern)(path, is_folder):
                return pattern
        return None

    def match(self, path: str) -> str | None:
        """The pattern, as written, that matches the path, if any does."""
        pattern = self._deciding(path)
        if pattern is None or pattern.startswith("!"):
            return None
        return self._as_written(pattern)


def read_condition(value: object) -> Condition | None:
    """What a `paths` field asks for; `None` if the skill is not conditional."""
    if value is None:
        return None
    items = value if isinstance(value, list) else [value]
    return _condition(tuple(item for item in items if isinstance(item, str)))


@lru_cache(maxsize=4_096)
def _condition(items: tuple[str, ...]) -> Condition | None:
    pending = [(part, part) for item in items for part in split_at_commas(item)][::-1]
    expanded: dict[str, str] = {}
    steps = 0
    while pending:
        pattern, source = pending.pop()
        steps += 1
        is_too_many = len(expanded) >= limits.PATTERNS or steps > _MOST_STEPS
        if is_too_many or len(pattern) > limits.PATTERN_LENGTH:
            return Condition((), is_over_limit=True)
        if braces := _BRACES.search(pattern):
            before = pattern[: braces.start()]
            after = pattern[braces.end() :]
            choices = reversed(braces[1].split(","))
            pending += [(before + choice.strip() + after, source) for choice in choices]
        elif pattern := pattern.removesuffix("/**"):
            # A repeated pattern counts at its last place, after any negation.
            expanded.pop(pattern, None)
            expanded[pattern] = source
    if sum(map(len, expanded)) > limits.ALL_PATTERNS_LENGTH:
        return Condition((), is_over_limit=True)
    if set(expanded) <= {"**"}:
        return None
    return Condition(tuple(expanded), sources=tuple(expanded.values()))


def split_at_commas(text: str) -> Iterator[str]:
    depth = start = 0
    for sign in re.finditer(r"[{},]|\Z", text):
        if sign[0] == "{":
            depth += 1
        elif sign[0] == "}":
            depth -= 1
        elif not sign[0] or depth <= 0:
            if part := text[start : sign.start()].strip():
                yield part
            start = sign.end()


@lru_cache(maxsize=16_384)
def _matcher(pattern: str) -> Callable[[str, bool], bool]:
    from wcmatch import glob

    body = pattern.removeprefix("!")
    only_folders = body.endswith("/")
    if pattern.startswith("#") or "//" in body or "." in body.split("/") or not body.strip("/"):
        return _matches_nothing
    body = body.removesuffix("/")
    anchored = body.removeprefix("/") if "/" in body else f"**/{body}"
    # Unlike git, the agent does not negate a class: [!a] is "!" or "a".
    literal_classes = re.sub(r"(?<!\\)\[([!^])", r"[\\\1", anchored)
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.IGNORECASE | glob.FORCEUNIX
    # wcmatch passes a range that ends in "[" on to `re`, which warns of it or refuses it.
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            compiled = glob.compile(literal_classes, flags=flags)
    except re.error:
        return _matches_nothing
    ending = "/" if only_folders and anchored.endswith("/**") else ""

    def matches(path: str, is_folder: bool) -> bool:
        if only_folders and not is_folder:
            return False
        return compiled.match(path + ending)

    return matches


def _matches_nothing(_path: str, _is_folder: bool) -> bool:
    return False
