"""One logged conversation, in the terms of today's catalog."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.phrases import first_few, minute_text
from skill_studio.core.skill import Skill, State
from skill_studio.core.steps import Caller
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.logs.index import modified, place_in
from skill_studio.sources.logs.log import (
    Event,
    Log,
    LoggedEntry,
    LoggedListing,
    LoggedRequest,
    LoggedRun,
    LoggedTouch,
)

_WOKEN_NAMED = 5


class Moment(NamedTuple):
    """One thing that happened in a conversation."""

    when: float
    summary: str
    lines: tuple[str, ...] = ()
    """For a listing, its entries exactly as sent."""


class Story(NamedTuple):
    """What one conversation's log says of one name."""

    entry: LoggedEntry | None
    """The entry by which the model first heard of it."""
    is_late: bool
    """It was not in the first listing."""
    woken_by: str
    """The file that was touched last before a late listing."""
    runs: tuple[LoggedRun, ...]

    @property
    def is_described(self) -> bool:
        return bool(self.entry and self.entry.text)

    @property
    def was_called(self) -> bool:
        return any(run.caller is Caller.MODEL and not run.failed for run in self.runs)

    @property
    def was_refused(self) -> bool:
        return not self.was_called and any(run.failed for run in self.runs)

    @property
    def was_typed(self) -> bool:
        return any(run.caller is Caller.USER for run in self.runs)

    @property
    def listed(self) -> str:
        """How it was listed, in words that follow "it was"."""
        if self.entry is None:
            return "not listed"
        how = "listed by name only"
        if self.is_described:
            how = "listed with its description"
        if self.woken_by:
            return f"{how} after {self.woken_by} was touched"
        return f"{how} part of the way through" if self.is_late else how

    @property
    def ran(self) -> str:
        """Who ran it, as a clause."""
        if self.was_called:
            return "the model called it"
        model = "the model never called it"
        if self.was_refused:
            model = "the model's call failed"
        return f"{model} (you typed it)" if self.was_typed else model

    @property
    def clause(self) -> str:
        return f"it was {self.listed}, and {self.ran}"


@dataclass(frozen=True)
class PastConversation:
    id: str
    path: Path
    started: float
    version: str
    model: str
    folder: str
    """Where it started: `.`, a folder below that, or nothing for another project."""
    events: tuple[Event, ...]
    """The events in order. A touch's path is from the working folder, and only inside it."""
    project: str = ""
    """Where it started, as the user would write it."""
    typed_prefix: str = "/"

    @property
    def short_id(self) -> str:
        """The start of its id. A UUID of version 7 starts with its time, and needs more."""
        return self.id[: 13 if self.id[13:15] == "-7" else 8]

    @property
    def ended(self) -> float:
        return self.events[-1].when if self.events else self.started

    @property
    def opening(self) -> LoggedListing | None:
        return next((listing for listing in self.listings if listing.is_initial), None)

    @property
    def listings(self) -> list[LoggedListing]:
        return [event for event in self.events if isinstance(event, LoggedListing)]

    @property
    def runs(self) -> list[LoggedRun]:
        return [event for event in self.events if isinstance(event, LoggedRun)]

    @property
    def steps(self) -> list[str]:
        """The first touch of each file, to replay. Later ones change nothing."""
        touches = (event for event in self.events if isinstance(event, LoggedTouch))
        return [f"{touch.verb} {touch.path}" for touch in touches]

    @cached_property
    def listed(self) -> frozenset[str]:
        return frozenset(entry.name for listing in self.listings for entry in listing.entries)

    @property
    def title(self) -> str:
        return minute_text(self.started)

    @property
    def timeline(self) -> list[Moment]:
        return [
            _moment(each, self.typed_prefix)
            for each in self.events
            if not isinstance(each, LoggedRequest)
        ]

    def story_of(self, name: str) -> Story:
        runs = tuple(run for run in self.runs if run.name == name)
        touched = ""
        for event in self.events:
            if isinstance(event, LoggedTouch):
                touched = event.path
            elif isinstance(event, LoggedListing):
                entry = next((each for each in event.entries if each.name == name), None)
                if entry and event.is_initial:
                    return Story(entry, False, "", runs)
                if entry:
                    return Story(entry, True, touched, runs)
        return Story(None, False, "", runs)


def runnable_by_name(catalog: Catalog) -> dict[str, Skill]:
    """The skill that each name or alias means, among those that could run."""
    # A skill's own name comes last, and so outranks another's alias.
    meanings = (*catalog.by_handle.items(), *catalog.furthest_copies.items())
    return {name: skill for name, skill in meanings if skill.state.distance <= State.OFF.distance}


def conversation_in(
    catalog: Catalog, log: Log, names: dict[str, Skill], known_texts: dict[str, str]
) -> PastConversation | None:
    """The conversation in a log, unless it says nothing. `names` is from `runnable_by_name`."""
    if not log.cwd and not log.events:
        return None
    cwd = catalog.world.cwd
    started = log.started or modified(log.path)
    listings = [each for each in log.events if isinstance(each, LoggedListing)]
    listed = {entry.name for listing in listings for entry in listing.entries}
    events: list[Event] = []
    touched: set[str] = set()
    for event in log.events:
        event = event._replace(when=event.when or started)
        if isinstance(event, LoggedListing):
            # Most conversations open with the same listing, so one copy serves them all.
            content = known_texts.setdefault(event.content, event.content)
            events.append(event._replace(content=content))
        elif isinstance(event, LoggedRun):
            skill = None if event.name in listed else names.get(event.name)
            if skill or event.name in listed or not event.may_be_built_in:
                events.append(event._replace(name=skill.name) if skill else event)
        elif isinstance(event, LoggedRequest):
            events.append(event)
        elif event.path not in touched:
            touched.add(event.path)
            if (path := place_in(cwd, str(cwd / event.path))) not in (None, "."):
                events.append(event._replace(path=path or ""))
    events.sort(key=lambda each: each.when)
    assert catalog.rules.log_index
    return PastConversation(
        catalog.rules.log_index(catalog.world).id_of(log.path),
        log.path,
        started,
        log.version,
        log.model,
        _start_folder(catalog, log),
        tuple(events),
        catalog.world.pretty(log.cwd) if log.cwd else log.path.parent.name,
        catalog.rules.about.typed_prefix,
    )


def _start_folder(catalog: Catalog, log: Log) -> str:
    cwd = catalog.world.cwd
    if log.cwd:
        return place_in(cwd, log.cwd) or ""
    assert catalog.rules.log_index
    return "." if log.path.parent == catalog.rules.log_index(catalog.world).folder_for(cwd) else ""


def _moment(event: LoggedListing | LoggedRun | LoggedTouch, typed_prefix: str) -> Moment:
    if isinstance(event, LoggedListing):
        entries = event.entries
        summary = f"listed {plural(len(entries), 'skill')}"
        if not event.is_initial:
            names = first_few([entry.name for entry in entries], _WOKEN_NAMED)
            summary = f"listed {plural(len(entries), 'more skill')}: {names}"
        return Moment(event.when, summary, tuple(entry.line for entry in entries))
    if isinstance(event, LoggedTouch):
        return Moment(event.when, f"{event.verb} {event.path}")
    who = "the model called " if event.caller is Caller.MODEL else f"you typed {typed_prefix}"
    outcome = ", which did not run" if event.failed else ""
    return Moment(event.when, f"{who}{event.name}{outcome}")
