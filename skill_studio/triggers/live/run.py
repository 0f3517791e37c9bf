"""Asking many prompts within a limit: what it will cost, and then the requests."""

import hashlib
import json
import queue
import threading
import time
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from skill_studio.core.errors import StudioError
from skill_studio.core.progress import Cancelled, ProgressTracker
from skill_studio.core.skill import Tier
from skill_studio.core.text import estimate_tokens, plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.chooser import Failure, ModelChoice, Reply
from skill_studio.triggers.live.route import Ask, ModelRoute

AT_ONCE = 4
MOST_RETRIES = 2
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120
_POLL_SECONDS = 0.05
_WINDING_DOWN_SECONDS = 1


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
        prompts: Iterable[str],
        *,
        runs: int = 1,
        most_requests: int,
        is_fresh: bool = False,
    ) -> None:
        self.route = route
        self.runs = runs
        self.requests = 0
        """The number of requests made so far, retries too."""
        self.stopped = ""
        """Why no more requests were made."""
        self._store = store
        self._most_requests = most_requests
        self._identity = _digest(list(route.identity))
        self._lock = threading.Lock()
        self._resume_at = 0.0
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
        self._control: LiveQuestion | None = None
        if self._due:
            control = LiveQuestion(_control_prompt(catalog), -1)
            if is_fresh or not store.get(self._key(control)):
                self._control = control
        if self.planned > most_requests:
            raise StudioError(
                f"This takes {plural(self.planned, 'request')}, and the limit is "
                f"{most_requests:,}. Nothing was sent. Ask for less, or raise --max-requests."
            )

    @property
    def planned(self) -> int:
        """The number of requests that have no saved answer."""
        return len(self._due) + bool(self._control)

    @property
    def tokens(self) -> int:
        prompts = sum(estimate_tokens(question.prompt) for question in self._due)
        return self.planned * self.route.prefix_tokens + prompts

    @property
    def has_control(self) -> bool:
        """Whether the first request is a prompt that names a skill outright."""
        return self._control is not None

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
                first = self._control or self._due[0]
                self._ask_all([first], ask, tracker)
                if self._control:
                    self._check_control(self._replies.pop(first))
                self._ask_all([each for each in self._due if each != first], ask, tracker)
        except Cancelled:
            raise Cancelled("Cancelled. The answers that had come are saved.") from None

    def _check_control(self, reply: Reply) -> None:
        if isinstance(reply, Failure):
            self.stopped = f"The control request failed. {reply.text}"
        elif not reply.called:
            self.stopped = (
                "The model called no skill for the control request, which names one outright, "
                "so its other answers would mean nothing."
            )

    def _ask_all(self, questions: list[LiveQuestion], ask: Ask, tracker: ProgressTracker) -> None:
        """Ask a few at a time, in daemon threads: a silent server must not hold up a cancel."""
        waiting: queue.SimpleQueue[LiveQuestion] = queue.SimpleQueue()
        for question in questions:
            waiting.put(question)
        faults: list[Exception] = []
        own = ProgressTracker()
        arguments = (waiting, ask, own, faults)
        workers = [
            threading.Thread(target=self._work, args=arguments, daemon=True)
            for _ in questions[:AT_ONCE]
        ]
        try:
            for worker in workers:
                worker.start()
            for worker in workers:
                while worker.is_alive() and not faults:
                    self._report(tracker)
                    worker.join(_POLL_SECONDS)
        finally:
            own.cancel()
            deadline = time.monotonic() + _WINDING_DOWN_SECONDS
            for worker in filter(threading.Thread.is_alive, workers):
                worker.join(max(deadline - time.monotonic(), 0))
        if faults:
            raise faults[0]

    def _report(self, tracker: ProgressTracker) -> None:
        answered = sum(question in self._replies for question in self._due)
        text = f"{answered:,} of {len(self._due):,} answered"
        if (pause := self._resume_at - time.monotonic()) > 1:
            text += f"; the server asks us to wait {pause:.0f} s"
        tracker.report(text, answered / len(self._due))

    def _work(
        self,
        waiting: queue.SimpleQueue[LiveQuestion],
        ask: Ask,
        tracker: ProgressTracker,
        faults: list[Exception],
    ) -> None:
        try:
            while True:
                question = waiting.get_nowait()
                reply = self._with_retries(question.prompt, ask, tracker)
                self._replies[question] = reply
                # A failed control is not kept, or it would fail for ever.
                if isinstance(reply, ModelChoice) and (reply.called or question != self._control):
                    self._store.put(self._key(question), reply)
        except (queue.Empty, Cancelled):
            return
        except Exception as fault:
            faults.append(fault)

    def _with_retries(self, prompt: str, ask: Ask, tracker: ProgressTracker) -> Reply:
        failure = None
        for attempt in range(MOST_RETRIES + 1):
            if not self._take_turn(tracker):
                break
            reply = self.route.without_secrets(ask(prompt, tracker))
            if isinstance(reply, ModelChoice):
                return reply
            failure = reply
            if failure.ends_run:
                self.stopped = failure.text
            if not failure.may_retry:
                break
            if failure.wait is not None:
                self._pause(failure.wait)
            elif attempt < MOST_RETRIES:
                self._pause(FIRST_WAIT_SECONDS * 2**attempt)
        return failure or Failure(self.stopped)

    def _pause(self, seconds: float) -> None:
        """Hold back all requests for a while, since they share one limit."""
        with self._lock:
            if seconds > LONGEST_WAIT_SECONDS:
                self.stopped = f"The server asks us to wait {seconds:,.0f} seconds. Try again then."
            else:
                self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def _take_turn(self, tracker: ProgressTracker) -> bool:
        while True:
            tracker.check()
            with self._lock:
                if self.requests >= self._most_requests and not self.stopped:
                    self.stopped = f"The limit of {plural(self.requests, 'request')} was reached."
                if self.stopped:
                    return False
                if time.monotonic() >= self._resume_at:
                    self.requests += 1
                    return True
            time.sleep(_POLL_SECONDS)

    def _key(self, question: LiveQuestion) -> str:
        return _digest([self._identity, *question])


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _control_prompt(catalog: Catalog) -> str:
    """A prompt that names a skill: one with a file if possible, as that is surer to be listed."""
    listed = [catalog.by_id[entry.skill_id] for entry in catalog.listing.entries]
    own = [skill for skill in listed if skill.path and skill.tier is not Tier.BUNDLED]
    return f"Use the {(own or listed)[0].name} skill now."
