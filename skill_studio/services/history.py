"""Reading the agent's logs into a history: once, or again and again as they grow."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.counts import keeps_counts
from skill_studio.evidence.history import History, tally_uses
from skill_studio.evidence.log_differences import differences
from skill_studio.evidence.past_conversation import (
    PastConversation,
    conversation_in,
    runnable_by_name,
)
from skill_studio.sources.folders import unreadable_reason
from skill_studio.sources.logs.followed import FollowedLogs
from skill_studio.sources.logs.log import Stop
from skill_studio.sources.logs.tail import Stamp

_RECENT_CONVERSATIONS = 50


def read_history(
    catalog: Catalog,
    *,
    limit: int | None = None,
    should_stop: Stop = bool,
    everywhere: bool = False,
) -> History:
    """The history in the newest `limit` logs, or all. `should_stop` is asked before each line."""
    if catalog.rules.log_index is None:
        return History(note=f"The logs of {catalog.rules.title} are not modelled.")
    index = catalog.rules.log_index(catalog.world)
    paths = index.find(None if everywhere else catalog.world.cwd, should_stop)
    names = runnable_by_name(catalog)
    known_texts: dict[str, str] = {}
    found = []
    for log in index.read_all(paths[:limit], should_stop):
        if past := conversation_in(catalog, log, names, known_texts):
            found.append(past)
    history = _history_of(catalog, found, everywhere=everywhere)
    if len(paths[:limit]) == len(paths) and not should_stop():
        return history
    note = f"Reading stopped after {plural(len(found), 'conversation')}."
    return replace(history, is_complete=False, note=note)


def _history_of(
    catalog: Catalog, conversations: Iterable[PastConversation], *, everywhere: bool
) -> History:
    found = sorted(conversations, key=lambda each: -each.started)
    compared = next((each for each in found if each.folder == "." and each.opening), None)
    drift = []
    if compared and compared.opening:
        drift = differences(catalog, compared.opening, compared.model)
    note = "" if found else _why_none(catalog, everywhere)
    uses = tally_uses(catalog, found, everywhere)
    return History(
        tuple(found),
        uses,
        tuple(drift),
        compared,
        note=note,
        is_everywhere=everywhere,
        has_counts=keeps_counts(catalog),
    )


def read_conversation(
    catalog: Catalog, start: str, *, everywhere: bool = False
) -> PastConversation:
    """One conversation, named as for `History.find`. Of other logs only the start is read."""
    if catalog.rules.log_index is None:
        return History().find(start)
    index = catalog.rules.log_index(catalog.world)
    paths = index.find(None if everywhere else catalog.world.cwd)
    if start == "last":
        # A resumed conversation has the newest file, yet did not start last.
        paths.sort(key=index.start_time, reverse=True)
    else:
        exact = [path for path in paths if index.id_of(path) == start]
        paths = exact or [path for path in paths if index.id_of(path).startswith(start)]
    names = runnable_by_name(catalog)
    read = (conversation_in(catalog, index.read(path), names, {}) for path in paths)
    # A second one shows that the start of an id is not enough.
    wanted = islice(filter(None, read), 1 if start == "last" else 2)
    return History(tuple(wanted)).find(start)


def used_names(catalog: Catalog) -> list[str]:
    """The names of the skills that ran in this project lately."""
    history = read_history(catalog, limit=_RECENT_CONVERSATIONS)
    return [use.name for use in history.uses if use.runs]


class _Kept(NamedTuple):
    stamps: dict[Path, Stamp]
    conversation: PastConversation | None


class FollowedHistory:
    """A history that is kept up to date at the cost of what the agent appends."""

    def __init__(self, *, everywhere: bool = False) -> None:
        self.everywhere = everywhere
        self._logs: FollowedLogs | None = None
        self._place: tuple[Path, Path] | None = None
        self._meanings: dict[str, str] = {}
        self._kept: dict[Path, _Kept] = {}
        self._known_texts: dict[str, str] = {}

    def is_behind(self) -> bool:
        """Whether a log has changed since `read`. It is cheap enough to ask often."""
        return self._logs is not None and self._logs.is_behind()

    def read(self, catalog: Catalog, should_stop: Stop = bool) -> History:
        logs = self._logs_for(catalog)
        if logs is None:
            return read_history(catalog)
        names = runnable_by_name(catalog)
        meanings = {name: skill.name for name, skill in names.items()}
        known = self._kept if meanings == self._meanings else {}
        self._meanings = meanings
        self._kept = {}
        for thread in logs.catch_up(should_stop):
            kept = known.get(thread.main.path)
            if kept is None or kept.stamps != thread.stamps:
                past = conversation_in(catalog, thread.log, names, self._known_texts)
                kept = _Kept(thread.stamps, past)
            self._kept[thread.main.path] = kept
        found = [kept.conversation for kept in self._kept.values() if kept.conversation]
        return _history_of(catalog, found, everywhere=self.everywhere)

    def _logs_for(self, catalog: Catalog) -> FollowedLogs | None:
        if catalog.rules.log_index is None:
            self._logs = None
            return None
        index = catalog.rules.log_index(catalog.world)
        cwd = catalog.world.cwd
        if self._logs is None or self._place != (index.folder, cwd):
            self._logs = FollowedLogs(index, None if self.everywhere else cwd)
            self._place = (index.folder, cwd)
            self._kept = {}
        return self._logs


def _why_none(catalog: Catalog, everywhere: bool) -> str:
    assert catalog.rules.log_index
    world = catalog.world
    index = catalog.rules.log_index(world)
    folder = index.folder
    if miss := unreadable_reason(folder) or unreadable_reason(index.folder_for(world.cwd)):
        return miss.text
    where = "" if everywhere else " in this project"
    return f"No conversation{where} is logged in {world.pretty(folder)}."
