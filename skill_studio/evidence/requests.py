"""The user's own requests in the logs, each with what the model called and what it missed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from skill_studio.core.phrases import minute_text
from skill_studio.core.secrets import redact_text
from skill_studio.core.skill import Skill
from skill_studio.core.steps import Caller
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.per_catalog import per_catalog
from skill_studio.evidence.naming import AskedSkill, NameFinder
from skill_studio.evidence.past_conversation import PastConversation, runnable_by_name
from skill_studio.sources.logs.log import (
    MOST_REQUESTS,
    LoggedEntry,
    LoggedListing,
    LoggedRequest,
    LoggedRun,
    LoggedTouch,
)

_Entries = Mapping[str, LoggedEntry]


class MissSign(Enum):
    """How a miss is known, the surest first."""

    TYPED = "you typed it afterwards"
    ASKED = "you asked for it afterwards"
    NAMED = "the request named it"
    ESTIMATE = "it fits well, by an estimate"


class Miss(NamedTuple):
    """A skill that the model could have called for a request, and did not."""

    name: str
    sign: MissSign


class PastRequest(NamedTuple):
    conversation: PastConversation
    logged: LoggedRequest
    listed: _Entries | None
    """What the model had been told of by the end of its answer; `None` if the log does not say."""
    called: tuple[str, ...]
    """What the model called, up to the user's next request."""
    rivals: tuple[str, ...]
    """Of those, what it called before the user typed a skill."""
    refused: tuple[str, ...]
    """Its calls that did not run."""
    mentioned: tuple[str, ...]
    """What the request itself ran, with no choice by the model."""
    missed: tuple[Miss, ...]
    is_unserved: bool
    """The model answered it with no skill, and the user showed no sign of wanting one."""
    loaded: frozenset[str]
    """The skills that had run before it, and that the model had no need to call again."""

    @property
    def when(self) -> float:
        return self.logged.when

    @property
    def text(self) -> str:
        """The request, with what looks like a secret hidden. Nothing else may be shown or sent."""
        return _redacted(self.logged.text)

    @property
    def key(self) -> tuple[str, float, str]:
        """What is the same in every log that a resumed conversation copied it to."""
        return self.logged.key or self.conversation.id, self.when, self.logged.text

    @property
    def title(self) -> str:
        return minute_text(self.when)

    @property
    def skill_names(self) -> tuple[str, ...]:
        """The skills that had a part in it, the missed first."""
        missed = (miss.name for miss in self.missed)
        return tuple(dict.fromkeys((*missed, *self.called, *self.mentioned, *self.refused)))

    @property
    def is_surely_missed(self) -> bool:
        return any(miss.sign is not MissSign.ESTIMATE for miss in self.missed)

    def miss_of(self, name: str) -> Miss | None:
        return next((miss for miss in self.missed if miss.name == name), None)

    def entry(self, name: str) -> LoggedEntry | None:
        return self.listed.get(name) if self.listed else None

    def could_call(self, skill: Skill) -> bool:
        """Whether the model was told of it. Where the log has no listing, today's files decide."""
        return skill.state.is_listed if self.listed is None else skill.name in self.listed


_redacted = lru_cache(MOST_REQUESTS)(redact_text)


def requests_in(catalog: Catalog, conversations: Iterable[PastConversation]) -> list[PastRequest]:
    """The newest requests, newest first and each once."""
    return _reader(catalog).newest(conversations)


@dataclass
class _Exchange:
    """A request, and all that followed it up to the next."""

    request: LoggedRequest
    loaded: frozenset[str]
    listed: _Entries | None
    mentioned: list[str] = field(default_factory=list)
    """The skills that the request itself ran, where the agent runs a name inside a sentence."""
    runs: list[LoggedRun] = field(default_factory=list)
    touched: list[str] = field(default_factory=list)

    @property
    def answer(self) -> list[LoggedRun]:
        """The model's calls before the user's next message, which may be a typed skill."""
        return list(takewhile(lambda run: run.caller is Caller.MODEL, self.runs))

    @property
    def typed_next(self) -> LoggedRun | None:
        """The skill that the user's next message typed, if it did."""
        return next((run for run in self.runs if run.caller is Caller.USER), None)

    def add(self, run: LoggedRun) -> None:
        if run.caller is Caller.USER and run.key and run.key == self.request.key:
            self.mentioned.append(run.name)
        else:
            self.runs.append(run)


class _RequestReader:
    """Finds the requests and the misses in conversations, given the skills that names mean."""

    def __init__(self, skills: Mapping[str, Skill]) -> None:
        self._skills = skills
        self._naming = NameFinder({written: skill.name for written, skill in skills.items()})
        self._entries: dict[str, _Entries] = {}

    def newest(self, conversations: Iterable[PastConversation]) -> list[PastRequest]:
        found: dict[object, PastRequest] = {}
        oldest_kept = 0.0
        for past in sorted(conversations, key=lambda each: -each.ended):
            if past.ended < oldest_kept:
                break
            for request in self._in(past):
                # Of two copies, the later log knows more of what followed.
                found.setdefault(request.key, request)
            if len(found) > MOST_REQUESTS:
                oldest_kept = sorted(each.when for each in found.values())[-MOST_REQUESTS]
        return sorted(found.values(), key=lambda each: -each.when)[:MOST_REQUESTS]

    def _in(self, past: PastConversation) -> list[PastRequest]:
        pairs = pairwise([*self._exchanges(past), None])
        return [self._judged(past, own, following) for own, following in pairs if own][::-1]

    def _exchanges(self, past: PastConversation) -> Iterator[_Exchange]:
        listed: _Entries | None = None
        loaded = frozenset[str]()
        exchange = None
        for event in past.events:
            if isinstance(event, LoggedRequest):
                if exchange:
                    yield exchange
                exchange = _Exchange(event, loaded, listed)
            elif isinstance(event, LoggedListing):
                listed = self._after(listed, event)
                # A listing is logged after the message that it went with.
                if exchange and not exchange.typed_next:
                    exchange.listed = listed
            elif isinstance(event, LoggedRun):
                if not (event.failed or event.name in loaded):
                    loaded |= {event.name}
                if exchange:
                    exchange.add(event)
            elif isinstance(event, LoggedTouch) and exchange:
                exchange.touched.append(event.path)
        if exchange:
            yield exchange

    def _after(self, listed: _Entries | None, listing: LoggedListing) -> _Entries:
        """What the model knows after one more listing. Most conversations share their first."""
        if listing.content not in self._entries:
            self._entries[listing.content] = {each.name: each for each in listing.entries[::-1]}
        entries = self._entries[listing.content]
        return {**listed, **entries} if listed and not listing.is_initial else entries

    def _judged(
        self, past: PastConversation, exchange: _Exchange, following: _Exchange | None
    ) -> PastRequest:
        by_model = [run for run in exchange.runs if run.caller is Caller.MODEL]
        request = PastRequest(
            past,
            exchange.request,
            exchange.listed,
            called=_names(run for run in by_model if not run.failed),
            rivals=_names(run for run in exchange.answer if not run.failed),
            refused=_names(run for run in by_model if run.failed),
            mentioned=tuple(dict.fromkeys(exchange.mentioned)),
            missed=(),
            is_unserved=False,
            loaded=exchange.loaded,
        )
        if not exchange.request.was_answered:
            return request
        typed = exchange.typed_next
        tried = (*_names(exchange.answer), *request.mentioned)
        signs = {}
        if typed:
            signs[typed.name] = MissSign.TYPED
        elif following:
            asked = self._asked_for(following)
            signs = dict.fromkeys((each.name for each in asked), MissSign.ASKED)
            signs |= dict.fromkeys(following.mentioned, MissSign.TYPED)
            for mention in self._naming.asked_for(following.request.text):
                if mention.is_new_task:
                    signs.pop(mention.name, None)
        for mention in self._asked_for(exchange):
            signs.setdefault(mention.name, MissSign.NAMED)
        missed = tuple(
            Miss(name, sign)
            for name, sign in signs.items()
            if name not in tried and self._could_call(request, name)
        )
        return request._replace(missed=missed, is_unserved=not (tried or signs))

    def _asked_for(self, exchange: _Exchange) -> Iterator[AskedSkill]:
        """The skills that a request names, but for those already loaded, or being worked on."""
        for mention in self._naming.asked_for(exchange.request.text):
            folder = f"/{mention.name.rpartition(':')[2]}/"
            is_worked_on = any(folder in path and "skills/" in path for path in exchange.touched)
            if mention.name not in exchange.loaded and not is_worked_on:
                yield mention

    def _could_call(self, request: PastRequest, name: str) -> bool:
        if skill := self._skills.get(name):
            return request.could_call(skill)
        return request.entry(name) is not None


@per_catalog
def _reader(catalog: Catalog) -> "_RequestReader":
    return _RequestReader(runnable_by_name(catalog))


def _names(runs: Iterable[LoggedRun]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(run.name for run in runs))
