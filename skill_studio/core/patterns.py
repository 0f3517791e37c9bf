"""The `paths` field: commas and braces, then gitignore rules that ignore case."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from skill_studio.core import limits

_BRACES = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True, slots=True)
class Condition:
    patterns: tuple[str, ...]
    is_over_limit: bool = False
    """There were too many patterns to expand, so none is kept."""

    def deciding_pattern(self, path: str) -> str | None:
        """The pattern that settles a relative POSIX path, which may be a `!negation`."""
        parts, decided = path.split("/"), None
        for length in range(1, len(parts) + 1):
            prefix, is_folder = "/".join(parts[:length]), length < len(parts)
            last = next(
                (each for each in reversed(self.patterns) if _matcher(each)(prefix, is_folder)),
                None,
            )
            # As in git, nothing below a matched folder can be taken back.
            if last is not None and not last.startswith("!"):
                return last
            decided = last or decided
        return decided

    def match(self, path: str) -> str | None:
        """The pattern that matches the path, if any does."""
        pattern = self.deciding_pattern(path)
        return None if pattern is None or pattern.startswith("!") else pattern


def read_condition(value: object) -> Condition | None:
    """`None` means that the skill is not conditional."""
    if value is None:
        return None
    items = value if isinstance(value, list) else [value]
    return _condition(tuple(item for item in items if isinstance(item, str)))


@lru_cache(maxsize=4_096)
def _condition(items: tuple[str, ...]) -> Condition | None:
    pending = [part for item in items for part in split_at_commas(item)][::-1]
    expanded: dict[str, None] = {}
    steps = 0
    while pending:
        pattern = pending.pop()
        steps += 1
        if (
            len(expanded) >= limits.PATTERNS
            or steps > 4 * limits.PATTERNS
            or len(pattern) > limits.PATTERN_LENGTH
        ):
            return Condition((), is_over_limit=True)
        if braces := _BRACES.search(pattern):
            before, after = pattern[: braces.start()], pattern[braces.end() :]
            pending += [
                before + choice.strip() + after for choice in reversed(braces[1].split(","))
            ]
        elif pattern := pattern.removesuffix("/**"):
            # A repeated pattern counts at its last place, after any negation.
            expanded.pop(pattern, None)
            expanded[pattern] = None
    if sum(map(len, expanded)) > limits.ALL_PATTERNS_LENGTH:
        return Condition((), is_over_limit=True)
    return None if set(expanded) <= {"**"} else Condition(tuple(expanded))


def split_at_commas(text: str) -> Iterator[str]:
    depth = start = 0
    for sign in re.finditer(r"[{},]|\Z", text):
        depth += (sign[0] == "{") - (sign[0] == "}")
        if not sign[0] or (sign[0] == "," and depth <= 0):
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
    ends_open = anchored.endswith("/**") and only_folders
    return lambda path, is_folder: (
        (is_folder or not only_folders) and compiled.match(path + "/" * ends_open)
    )


def _matches_nothing(_path: str, _is_folder: bool) -> bool:
    return False
