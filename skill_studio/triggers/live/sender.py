"""Making requests within one limit: the count, the retries, and the reason to stop."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from skill_studio.core.progress import Cancelled, ProgressTracker
from skill_studio.core.text import plural
from skill_studio.engine.chooser import Failure, Reply
from skill_studio.triggers.live.route import Ask

AT_ONCE = 4
MOST_RETRIES = 2
FIRST_WAIT_SECONDS = 0.5
_POLL_SECONDS = 0.05
_WINDING_DOWN_SECONDS = 1


class Sender:
    def __init__(self, most_requests: int, unseen_retries: int = 0) -> None:
        self.requests = 0
        """The number of requests made so far, retries too."""
        self.stopped = ""
        """Why no more requests were made."""
        self._most_requests = most_requests
        self._unseen_retries = unseen_retries
        self._under_way = 0
        self._lock = threading.Lock()
        self._resume_at = 0.0

    def ask_one(self, ask: Ask, prompt: str, tracker: ProgressTracker, label: str) -> Reply:
        replies: dict[int, Reply] = {}
        self.ask_all(ask, [prompt], replies.__setitem__, lambda: self.report(tracker, label))
        return replies[0]

    def ask_all(
        self,
        ask: Ask,
        prompts: Sequence[str],
        take: Callable[[int, Reply], None],
        report: Callable[[], None],
    ) -> None:
        """Ask a few at a time, in daemon threads: a silent server must not hold up a cancel.

        `take` gets each prompt's place and reply. `report` is called often, and may cancel.
        """
        waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
        for place in range(len(prompts)):
            waiting.put(place)
        faults: list[Exception] = []
        own = ProgressTracker()
        reply_to = partial(self._with_retries, ask, own)

        def work() -> None:
            try:
                while True:
                    place = waiting.get_nowait()
                    take(place, reply_to(prompts[place]))
            except (queue.Empty, Cancelled):
                return
            except Exception as fault:
                faults.append(fault)

        workers = [threading.Thread(target=work, daemon=True) for _ in prompts[:AT_ONCE]]
        try:
            for worker in workers:
                worker.start()
            for worker in workers:
                while worker.is_alive() and not faults:
                    report()
                    worker.join(_POLL_SECONDS)
        finally:
            own.cancel()
            deadline = time.monotonic() + _WINDING_DOWN_SECONDS
            for worker in filter(threading.Thread.is_alive, workers):
                worker.join(max(deadline - time.monotonic(), 0))
        if faults:
            raise faults[0]

    def report(self, tracker: ProgressTracker, text: str, fraction: float = 0) -> None:
        if (pause := self._resume_at - time.monotonic()) > 1:
            text += f"; the server asks us to wait {pause:.0f} s"
        tracker.report(text, fraction)

    def _with_retries(self, ask: Ask, tracker: ProgressTracker, prompt: str) -> Reply:
        failure = None
        for attempt in range(MOST_RETRIES + 1):
            if not self._take_turn(tracker):
                break
            reply = ask(prompt, tracker)
            with self._lock:
                self._under_way -= 1
                if isinstance(reply, Failure) and reply.ends_run:
                    self.stopped = self.stopped or reply.text
            if not isinstance(reply, Failure):
                return reply
            failure = reply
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
            self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def _take_turn(self, tracker: ProgressTracker) -> bool:
        while True:
            tracker.check()
            with self._lock:
                if self.requests >= self._most_requests and not self.stopped:
                    self.stopped = f"The limit of {plural(self.requests, 'request')} was reached."
                if self.stopped:
                    return False
                if time.monotonic() >= self._resume_at and self._has_room():
                    self.requests += 1
                    self._under_way += 1
                    return True
            time.sleep(_POLL_SECONDS)

    def _has_room(self) -> bool:
        """Whether one more may go at once, if the limit is to hold when all are refused."""
        at_worst = self.requests + 1 + (self._under_way + 1) * self._unseen_retries
        return not self._under_way or at_worst <= self._most_requests
