"""Putting prompts to a model with one listing: what is saved, the cost, and the replies."""

import hashlib
import json
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from skill_studio.core.progress import Cancelled, ProgressTracker
from skill_studio.core.skill import Tier
from skill_studio.core.text import estimate_tokens, text_of
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import Failure, ModelChoice, Reply, chooser_of
from skill_studio.engine.instructions import instruction_files
from skill_studio.sources.reader import read_bytes
from skill_studio.triggers.live.outcomes import listed_name
from skill_studio.triggers.live.route import Ask, ModelRoute
from skill_studio.triggers.live.sender import Sender


class Store(Protocol):
    def get(self, key: str) -> ModelChoice | None: ...

    def put(self, key: str, choice: ModelChoice) -> None: ...


class LiveQuestion(NamedTuple):
    prompt: str
    run: int = 0


class LiveRun:
    """The requests for some prompts, and their replies. Nothing is sent until `run`."""

    def __init__(
        self,
        catalog: Catalog,
        route: ModelRoute,
        store: Store,
        sender: Sender,
        prompts: Iterable[str],
        *,
        runs: int = 1,
        is_fresh: bool = False,
        needs_control: bool = True,
    ) -> None:
        self.route = route
        self.sender = sender
        self.runs = runs
        self._catalog = catalog
        self._store = store
        self._identity = _digest([*route.identity, *_instructions(catalog)])
        self._replies: dict[LiveQuestion, Reply] = {}
        self.prompts = list(dict.fromkeys(prompts)) if catalog.listing.entries else []
        self._due = []
        for prompt in self.prompts:
            for run in range(runs):
                question = LiveQuestion(prompt, run)
                if not is_fresh and (saved := store.get(self._key(question))):
                    self._replies[question] = saved
                else:
                    self._due.append(question)
        self.saved = len(self._replies)
        self.has_control = False
        """Whether the first request is a prompt that names a skill outright."""
        if self._due and needs_control:
            saved = store.get(self._key(self._control))
            self.has_control = is_fresh or not saved or bool(self._control_fault(saved))

    @property
    def requests(self) -> int:
        return self.sender.requests

    @property
    def stopped(self) -> str:
        return self.sender.stopped

    @property
    def planned(self) -> int:
        """The number of requests that have no saved answer."""
        return len(self._due) + self.has_control

    @property
    def tokens(self) -> int:
        prompts = sum(estimate_tokens(question.prompt) for question in self._due)
        return self.planned * self.route.prefix_tokens + prompts

    @property
    def answering(self) -> set[str]:
        """The models that the replies name, which may not be the one that was asked for."""
        return {reply.model for reply in self._replies.values() if isinstance(reply, ModelChoice)}

    @property
    def model(self) -> str:
        return ", ".join(sorted(self.answering)) or self.route.model

    def replies(self, prompt: str) -> list[Reply]:
        unasked = Failure(self.stopped or "It was not asked.")
        return [self._replies.get(LiveQuestion(prompt, run), unasked) for run in range(self.runs)]

    def run(self, tracker: ProgressTracker) -> None:
        if not self._due:
            return
        try:
            tracker.report("Starting…", 0)
            with self.route.opened() as ask:
                # One goes alone: it finds a refused key, and fills the server's prefix cache.
                alone = 0 if self.has_control else 1
                if self.has_control:
                    self._ask_control(ask, tracker)
                self._ask_all(self._due[:alone], ask, tracker)
                self._ask_all(self._due[alone:], ask, tracker)
        except Cancelled:
            raise Cancelled("Cancelled. The answers that had come are saved.") from None

    @property
    def _control(self) -> LiveQuestion:
        return LiveQuestion(f"Use the {_control_name(self._catalog)} skill now.", -1)

    def _ask_control(self, ask: Ask, tracker: ProgressTracker) -> None:
        reply = self.sender.ask_one(ask, self._control.prompt, tracker, "The control request…")
        if fault := self._control_fault(reply):
            self.sender.stopped = fault
        elif isinstance(reply, ModelChoice):
            self._store.put(self._key(self._control), reply)

    def _control_fault(self, reply: Reply) -> str:
        """Why this reply fails the control; empty if the model called the skill that it names."""
        if not isinstance(reply, ModelChoice):
            return f"The control request failed. {reply.text}"
        if listed_name(self._catalog, reply.called) == _control_name(self._catalog):
            return ""
        called = f'"{reply.called}"' if reply.called else "no skill"
        return (
            f'The model called {called} for the control request, "{self._control.prompt}", '
            "so its other answers would mean nothing."
        )

    def _ask_all(self, questions: list[LiveQuestion], ask: Ask, tracker: ProgressTracker) -> None:
        def take(place: int, reply: Reply) -> None:
            if isinstance(reply, ModelChoice):
                self._store.put(self._key(questions[place]), reply)
            self._replies[questions[place]] = reply

        def report() -> None:
            answered = len(self._replies) - self.saved
            text = f"{answered:,} of {len(self._due):,} answered"
            self.sender.report(tracker, text, answered / len(self._due))

        self.sender.ask_all(ask, [question.prompt for question in questions], take, report)

    def _key(self, question: LiveQuestion) -> str:
        return _digest([self._identity, *question])


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _instructions(catalog: Catalog) -> list[str]:
    """The texts that the agent adds to each request, any of which may sway its model."""
    if chooser := chooser_of(catalog.rules.client):
        return chooser.instructions(catalog)
    cwd = catalog.world.cwd
    name = catalog.rules.about.instructions_file
    paths = [
        *(folder / name for folder in (cwd, *cwd.parents)),
        *instruction_files(catalog).values(),
    ]
    files = map(read_bytes, dict.fromkeys(paths))
    return [text_of(data) for data in files if isinstance(data, bytes)]


def _control_name(catalog: Catalog) -> str:
    """The skill that the control names: if possible one with a file, which is surely listed."""
    listed = [catalog.by_id[entry.skill_id] for entry in catalog.listing.entries]
    own = [skill for skill in listed if skill.path and skill.tier is not Tier.BUNDLED]
    return (own or listed)[0].name
