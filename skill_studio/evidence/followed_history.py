"""A history that is kept up to date at the cost of what the agent appends."""

from pathlib import Path
from typing import NamedTuple

from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.history import History, history_of, read_history
from skill_studio.evidence.past_conversation import (
    PastConversation,
    conversation_in,
    runnable_by_name,
)
from skill_studio.sources.logs.followed import FollowedLogs
from skill_studio.sources.logs.log import Stop
from skill_studio.sources.logs.tail import Stamp


class _Kept(NamedTuple):
    stamps: dict[Path, Stamp]
    conversation: PastConversation | None


class FollowedHistory:
    def __init__(self, *, everywhere: bool = False) -> None:
        self.everywhere = everywhere
        self._logs: FollowedLogs | None = None
        self._place: tuple[Path, Path] | None = None
        self._meanings: dict[str, str] = {}
        self._kept: dict[Path, _Kept] = {}
        self._known_texts: dict[str, str] = {}

    def is_behind(self) -> bool:
        """Cheap enough to ask a few times a second."""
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
        return history_of(catalog, found, everywhere=self.everywhere)

    def _logs_for(self, catalog: Catalog) -> FollowedLogs | None:
        if catalog.rules.logs is None:
            self._logs = None
            return None
        folder = catalog.rules.logs(catalog.world)
        cwd = catalog.world.cwd
        if self._logs is None or self._place != (folder, cwd):
            self._logs = FollowedLogs(folder, None if self.everywhere else cwd)
            self._place = (folder, cwd)
            self._kept = {}
        return self._logs
