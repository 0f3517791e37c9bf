"""The user's latest requests, read from the ends of the newest logs, and what they missed."""

import threading
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from skill_studio.core.secrets import redact_text
from skill_studio.core.skill import Kind, Skill
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.misses import RECENT_SECONDS, last_misses, passed_over
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.past_conversation import (
    PastConversation,
    conversation_in,
    runnable_by_name,
)
from skill_studio.evidence.requests import Miss, MissSign, PastRequest, requests_in
from skill_studio.sources.logs.log import Log
from skill_studio.sources.logs.tail import Stamp, stamp_of
from skill_studio.triggers.lexical.ranking import Index

_MOST_LOGS = 200
_BYTES_OF_A_LOG = 12_000_000
_BYTES_IN_ALL = 36_000_000
# A longer request is mostly pasted text, for which the estimate was never measured.
_LONGEST_ESTIMATED = 300
_MOST_ESTIMATED = 500


class RecentLogs:
    """The ends of a project's newest logs. Kept, it reads again only those that changed."""

    def __init__(self, since: float = 0) -> None:
        """A log that was last written before `since` is left unread."""
        self._since = since
        self._read: dict[Path, tuple[Stamp, Log]] = {}
        self._reading = threading.Lock()

    def is_behind(self, catalog: Catalog) -> bool:
        return self._due(catalog) != {path: stamp for path, (stamp, _) in self._read.items()}

    def conversations(
        self, catalog: Catalog, left_out: Container[Path] = ()
    ) -> list[PastConversation]:
        if catalog.rules.log_index is None:
            return []
        index = catalog.rules.log_index(catalog.world)
        with self._reading:
            read = {}
            for path, stamp in self._due(catalog).items():
                if path in left_out:
                    continue
                known = self._read.get(path)
                if known is None or known[0] != stamp:
                    known = stamp, index.read_recent(path, _BYTES_OF_A_LOG)
                read[path] = known
            self._read = read
        names = runnable_by_name(catalog)
        known_texts: dict[str, str] = {}
        found = (conversation_in(catalog, log, names, known_texts) for _, log in read.values())
        return list(filter(None, found))

    def misses(self, catalog: Catalog, whole: Sequence[PastConversation] = ()) -> list[Finding]:
        """Each skill's last miss. `whole` are conversations that were read from end to end."""
        ends = self.conversations(catalog, left_out={past.path for past in whole})
        return last_misses(catalog, requests_in(catalog, [*whole, *ends]))

    def has_left_unread(self, catalog: Catalog) -> bool:
        """Whether a recent miss could lie in what the last reading left out."""
        oldest = catalog.world.now - RECENT_SECONDS
        read = self._read
        return any(
            path not in read or read[path][1].has_gap for path, _ in _logs_since(catalog, oldest)
        )

    def _due(self, catalog: Catalog) -> dict[Path, Stamp]:
        due = {}
        spent = 0
        for path, stamp in islice(_logs_since(catalog, self._since), _MOST_LOGS):
            if spent >= _BYTES_IN_ALL:
                break
            due[path] = stamp
            spent += min(stamp.size, _BYTES_OF_A_LOG)
        return due


def _logs_since(catalog: Catalog, when: float) -> Iterator[tuple[Path, Stamp]]:
    """The project's logs that were written since then, newest first."""
    index = catalog.rules.log_index
    for path in index(catalog.world).find(catalog.world.cwd) if index else ():
        stamp = stamp_of(path)
        if stamp.modified_ns < when * 1e9:
            return
        yield path, stamp


def missed_requests(catalog: Catalog, skill: Skill) -> list[str]:
    """The text of the latest requests that a skill missed, newest first and without secrets."""
    requests = requests_in(catalog, RecentLogs().conversations(catalog))
    return list(dict.fromkeys(each.text for each in requests if each.miss_of(skill.name)))


def finding_for_request(skill: Skill, message: str, request: str, rival: str) -> Finding:
    """The finding for a request that the user says should have reached a skill."""
    return passed_over(skill, message, redact_text(request), rival)


def candidates_for(catalog: Catalog, request: PastRequest) -> list[Skill]:
    """The skills that a request may have been meant for: its own, those that fit, and the rest."""
    skills = runnable_by_name(catalog)
    ranking = Index(catalog).match(request.text)
    fitting = (each.skill.name for each in (*ranking.matches, *ranking.blocked))
    rest = sorted(skill.name for skill in skills.values() if skill.kind is not Kind.SERVER)
    names = dict.fromkeys((*request.skill_names, *fitting, *rest))
    return [skills[name] for name in names if name in skills]


class RequestFinder:
    """Finds requests with estimated misses too. Kept, it judges a text once for a catalog."""

    def __init__(self) -> None:
        self._index: Index | None = None
        self._matches: dict[str, Skill | None] = {}

    def in_conversations(
        self, catalog: Catalog, conversations: Iterable[PastConversation]
    ) -> list[PastRequest]:
        requests = requests_in(catalog, conversations)
        newest = [self._with_estimate(catalog, each) for each in requests[:_MOST_ESTIMATED]]
        return newest + requests[_MOST_ESTIMATED:]

    def _with_estimate(self, catalog: Catalog, request: PastRequest) -> PastRequest:
        # Another project had other skills to choose from.
        if not (request.is_unserved and request.conversation.folder):
            return request
        text = request.logged.text
        skill = self._match(catalog, text) if len(text) <= _LONGEST_ESTIMATED else None
        if skill is None or skill.name in request.loaded or not request.could_call(skill):
            return request
        return request._replace(missed=(Miss(skill.name, MissSign.ESTIMATE),))

    def _match(self, catalog: Catalog, text: str) -> Skill | None:
        if self._index is None or self._index.catalog is not catalog:
            self._index = Index(catalog)
            self._matches = {}
        if text not in self._matches:
            self._matches[text] = self._index.strong_match(text)
        return self._matches[text]
