"""Remedies for `paths`: the nearest patterns that match a file, each with what else it matches."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from skill_studio.core.cause import Cause
from skill_studio.core.patterns import Condition, read_condition, split_at_commas
from skill_studio.core.phrases import brief, first_few
from skill_studio.core.text import plural
from skill_studio.engine.waking import FILES_TRIED
from skill_studio.services.remedies.groups import FindingGroup
from skill_studio.services.remedies.remedy import Remedy
from skill_studio.services.remedies.text import OwnFile
from skill_studio.sources.json_files import as_texts
from skill_studio.sources.repository import project_files

_KEY = "paths"
_MOST_PATTERNS = 4
_MOST_NAMED = 3
# These mean something in a pattern, and a comma parts two of them.
_SPECIAL = re.compile(r"[\[\]{}*?,\\!#]")


def nearest_patterns(group: FindingGroup) -> Iterator[Remedy]:
    text = OwnFile(group.catalog, group.skills[0])
    world = group.catalog.world
    files = list(islice(project_files(world), FILES_TRIED))
    written = [
        part for item in as_texts(text.fields.values.get(_KEY)) for part in split_at_commas(item)
    ]
    file = world.relative(world.path(group.file)) if group.file else None
    if group.cause is Cause.PATHS_NEVER_MATCH:
        yield from islice(_replacing_dead(text, written, files, file), _MOST_PATTERNS)
    elif file:
        yield from _adding(text, written, files, file)
    gain = "The skill no longer waits for a file, and takes room in every conversation."
    yield from text.remedy("Remove paths, and list it always", gain, text.with_field(_KEY, None))


def adding_paths(group: FindingGroup) -> Iterator[Remedy]:
    text = OwnFile(group.catalog, group.skills[0])
    pattern = group.lead.key
    files = list(islice(project_files(group.catalog.world), FILES_TRIED))
    gain = "It takes no room until such a file is touched. "
    gain += _reach(_matched([pattern], files), files)
    yield from text.remedy(f"Wait for {pattern}", gain, text.with_field(_KEY, pattern))


def _adding(
    text: OwnFile, written: Sequence[str], files: Sequence[str], file: str
) -> Iterator[Remedy]:
    """One more pattern. Of those that match the same files, only the nearest is offered."""
    known = {file, *_matched(written, files)}
    fresh = [each for each in files if each not in known]
    *wider, exact = _patterns_for(file, written)
    seen = []
    for pattern in (*wider[: _MOST_PATTERNS - 1], exact):
        others = _matched([pattern], fresh)
        if others not in seen or pattern == exact:
            seen.append(others)
            gain = f"Touching {file} wakes it. {_reach(others, files, 'other file')}"
            yield from text.remedy(f"Add {pattern}", gain, text.with_items(_KEY, [pattern]))


def _patterns_for(file: str, written: Sequence[str]) -> list[str]:
    """Patterns that match the file: those most like the written ones first, and last its path."""
    *folders, name = _SPECIAL.sub("?", file).split("/")
    ending = f"*{posixpath.splitext(name)[1]}" if "." in name[1:] else name
    exact = "/".join([*folders, name]) if folders else f"/{name}"
    positive = [each for each in written if not each.startswith("!")]
    found: list[str] = []
    for pattern in positive:
        folder, _, last = pattern.rpartition("/")
        # The same folders with this file's ending, and the same ending in more folders.
        found += posixpath.join(folder, ending), pattern.removeprefix("./")
        found.append(f"**/{pattern.removeprefix('./').removeprefix('/')}".replace("**/**/", "**/"))
        tail = ["**", last] if last.strip("*") else ["**"]
        found += ("/".join([*folders[:depth], *tail]) for depth in (len(folders), 1, 0))
    found += ("/".join([*folders[:depth], "**", ending]) for depth in (len(folders), 1, 0))

    def likeness(candidate: str) -> float:
        ratios = (SequenceMatcher(None, each, candidate).ratio() for each in positive)
        return max(ratios, default=0)

    matching = (each for each in dict.fromkeys(found) if each != exact and _matched([each], [file]))
    return [*sorted(matching, key=likeness, reverse=True), exact]


def _replacing_dead(
    text: OwnFile, written: Sequence[str], files: Sequence[str], file: str | None
) -> Iterator[Remedy]:
    """Another pattern in place of those that can match nothing."""
    dead = [each for each in written if not each.startswith("!") and _is_dead(text, each)]
    kept = [each for each in written if each not in dead]
    candidates = [] if dead else ["**/*"]
    if file and dead:
        candidates = _patterns_for(file, dead)
    elif dead:
        parts = re.split(r"[\\/]+", dead[0])
        tails = ("/".join(parts[at:]) for at in range(1, len(parts)))
        candidates = [tail for tail in tails if _matched([tail], files)][:2]
    for pattern in candidates:
        new = text.with_field(_KEY, [pattern, *kept])
        if new and not text.faults(new, Cause.PATHS_NEVER_MATCH):
            negations = (each for each in kept if each.startswith("!"))
            gain = _reach(_matched([pattern, *negations], files), files)
            if dead:
                gain += f" It takes the place of {brief(', '.join(dead))}."
            yield from text.remedy(f"Write {brief(pattern)}", gain, new)
    if dead and any(not each.startswith("!") for each in kept):
        gain = "The other patterns stay, and the same files wake the skill as now."
        yield from text.remedy(
            f"Take out {brief(', '.join(dead))}", gain, text.with_field(_KEY, kept)
        )


def _is_dead(text: OwnFile, pattern: str) -> bool:
    alone = text.with_field(_KEY, [pattern])
    return bool(alone and text.faults(alone, Cause.PATHS_NEVER_MATCH))


def _matched(patterns: Sequence[str], files: Sequence[str]) -> list[str]:
    condition = read_condition(list(patterns)) or Condition(())
    return list(filter(condition.match, files))


def _reach(matched: Sequence[str], files: Sequence[str], noun: str = "file") -> str:
    among = "the project"
    if len(files) == FILES_TRIED:
        among = f"the project's first {FILES_TRIED:,}"
    if not matched:
        return f"It matches no {noun} in {among}."
    return f"It matches {plural(len(matched), noun)} in {among}: {first_few(matched, _MOST_NAMED)}."
