"""Telling the bundled skills in a logged listing from the rest. The log does not mark them."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path

from skill_studio.agents.about import CLAUDE_RELEASE
from skill_studio.agents.claude.bundled import BUNDLED, longest_text
from skill_studio.agents.claude.exclusions import bundled_off, workflows_off
from skill_studio.agents.claude.logs import ClaudeLogIndex
from skill_studio.agents.claude.places import skill_roots
from skill_studio.agents.claude.settings import read_settings
from skill_studio.core.text import cells, utf16_length
from skill_studio.sources.folders import list_folder
from skill_studio.sources.logs.index import modified
from skill_studio.sources.logs.log import Log, LoggedEntry
from skill_studio.sources.reader import Reader
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_WIDTHS = {name: each.width for name, each in BUNDLED.items() if each.width}
"""The listed names that we know, in order."""


def logged_texts(world: World, settings: Settings) -> dict[str, str] | None:
    """Every bundled name in listing order, with its text if the newest log has that."""
    log = ClaudeLogIndex(world).newest_listing()
    if log is None or not (entries := _bundled_entries(log, world)):
        return None
    # Cut by a limit that no longer applies, the log lacks the text that would be sent now.
    cuts = {utf16_length(entry.text) for entry in entries if entry.text.endswith("…")}
    is_whole = cuts <= {longest_text(settings)}
    texts = {each.name: each.text if is_whole else "" for each in entries}
    dropped = _dropped_names(log, world)
    names = list(texts)
    at = 0
    for name in BUNDLED:
        if name in texts:
            at = names.index(name) + 1
        elif name not in dropped:
            at = at if name in _WIDTHS else len(names)
            names.insert(at, name)
            at += 1
    return {name: texts.get(name, "") for name in names}


def _bundled_entries(log: Log, world: World) -> list[LoggedEntry]:
    """The bundled entries of a log's listing.

    Bundled skills stand together, after the user's own and the plugins'. So a new name counts only
    inside or after a stretch of known ones, and a known name only if it is not the user's own
    skill of that name.
    """
    entries = log.first_listing.entries if log.first_listing else []
    roots = [root.path for root in skill_roots(_world_of(log, world)) if root.path]
    folders = [folder for root in roots for folder in (root, root.with_name("commands"))]
    own = {entry.name.removesuffix(".md") for folder in folders for entry in list_folder(folder)}
    may_have_lost_one = any(modified(folder) > log.started for folder in folders)

    def is_foreign(entry: LoggedEntry) -> bool:
        is_named_so = entry.name in own or ":" in entry.name or entry.name.startswith("mcp__")
        return is_named_so and not _has_known_width(entry)

    found: list[LoggedEntry] = []
    for foreign, group in groupby(entries, is_foreign):
        if foreign:
            continue
        stretch = list(group)
        known = [at for at, entry in enumerate(stretch) if entry.name in _WIDTHS]
        for start in known:
            if _opens_the_block(stretch[start:], entries, may_have_lost_one):
                end = len(stretch) if stretch[-1] is entries[-1] else known[-1] + 1
                found += stretch[start:end]
                break
    return found


def _dropped_names(log: Log, world: World) -> set[str]:
    """The names that the release has dropped: the log lacks them, and no setting explains it."""
    entries = log.first_listing.entries if log.first_listing else []
    listed = {entry.name for entry in entries}
    missing = _WIDTHS.keys() - listed
    if not missing or log.version == CLAUDE_RELEASE:
        return set()
    then = _world_of(log, world)
    settings = read_settings(then, Reader())
    has_changed = any(modified(file.path) > log.started for file in settings.files)
    if has_changed or bundled_off(then, settings):
        return set()
    if workflows_off(then, settings):
        missing.discard("workflow-authoring")
    switched = " ".join(settings.table("enabledPlugins"))
    return {
        name
        for name in missing - settings.table("skillOverrides").keys()
        if f"-{name}@builtin" not in switched
    }


def _world_of(log: Log, world: World) -> World:
    if Path(log.cwd).is_absolute() and log.cwd.isprintable():
        return replace(world, cwd=Path(log.cwd))
    return world


def _has_known_width(entry: LoggedEntry) -> bool:
    return entry.name in _WIDTHS and cells(entry.line) == _WIDTHS[entry.name]


def _opens_the_block(
    rest: list[LoggedEntry], entries: list[LoggedEntry], may_have_lost_one: bool
) -> bool:
    """Whether the first of `rest` is the first bundled entry.

    A user's skill of a bundled name, now deleted, stands out of order or apart.
    """
    if _has_known_width(rest[0]):
        return True
    earlier = list(_WIDTHS)[: list(_WIDTHS).index(rest[0].name)]
    later = entries[entries.index(rest[0]) + 1 :]
    is_in_order = not any(entry.name in earlier for entry in later)
    has_company = not any(entry.name in _WIDTHS for entry in later) or later[0].name in _WIDTHS
    return is_in_order and (has_company or not may_have_lost_one)
