"""What the two official SDKs share: a connection that finds nothing by itself, and its faults."""

import os
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, Protocol

import httpx2
import pydantic

from skill_studio.core.progress import ProgressTracker
from skill_studio.engine.chooser import Failure, ModelChoice, Reply, Usage, failure_for
from skill_studio.engine.trace_tools import Tool
from skill_studio.sources.json_files import as_dict, as_text, parse_object
from skill_studio.triggers.live import route
from skill_studio.triggers.live.sender import AT_ONCE

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.05
_SECONDS_FOR_USAGE = 10

Event = dict[str, Any]


class Stream(Protocol):
    response: httpx2.Response

    def __iter__(self) -> Iterator[object]: ...

    def close(self) -> None: ...


class ReplyReader(Protocol):
    """One reply in one format, as far as it has come."""

    usage: Usage

    def take(self, event: Event) -> None: ...

    def reply(self) -> Reply | None:
        """What the model has chosen or written; `None` while that is open."""


class ApiConnection(Protocol):
    def start(self, request: dict[str, Any]) -> Stream:
        """The stream that answers a request, which is given in the Messages format."""

    def reading(self, tool: Tool | None) -> ReplyReader:
        """A reader of one reply: for a call of `tool`, or without one for its text."""

    def close(self) -> None: ...


class NotAStream(Exception):
    pass


def http_client() -> httpx2.Client:
    return httpx2.Client(follow_redirects=False, trust_env=False)


def socket_timeout() -> httpx2.Timeout:
    """The wait of the last in the queue. It only frees the socket of a request that is given up."""
    return httpx2.Timeout(route.PATIENCE_SECONDS * (AT_ONCE + 1), connect=_CONNECT_SECONDS)


@contextmanager
def without_variables(prefix: str) -> Iterator[None]:
    """Hide an SDK's variables. No argument keeps it from sending all that it finds in them."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(prefix)}
    try:
        yield
    finally:
        os.environ.update(hidden)


def read(
    start: Callable[[], Stream],
    reading: ReplyReader,
    way: route.ModelRoute,
    tracker: ProgressTracker,
) -> Exception | None:
    """Hand a stream's events to `reading`, and give the error that ended it early, if one did.

    It reads on after a choice, since the true number of input tokens may come last.
    """
    arrived: queue.SimpleQueue[Event | Exception | None] = queue.SimpleQueue()
    given_up = threading.Event()
    threading.Thread(target=_receive, args=(start, arrived, given_up), daemon=True).start()
    ended = way.ended
    began = heard = time.monotonic()
    try:
        while True:
            tracker.check()
            with suppress(queue.Empty):
                event = arrived.get(timeout=_POLL_SECONDS)
                if not isinstance(event, dict):
                    return event
                reading.take(event)
                heard = time.monotonic()
            now = time.monotonic()
            if ended != way.ended:
                ended, began = way.ended, now
            if now - began > route.PATIENCE_SECONDS:
                return TimeoutError()
            if now - heard > _SECONDS_FOR_USAGE and reading.reply():
                return None
    finally:
        given_up.set()


def _receive(
    start: Callable[[], Stream],
    arrived: queue.SimpleQueue[Event | Exception | None],
    given_up: threading.Event,
) -> None:
    try:
        stream = start()
        try:
            for event in _plain_events(stream):
                if given_up.is_set():
                    break
                arrived.put(event)
        finally:
            stream.close()
    except Exception as error:
        arrived.put(error)
    else:
        arrived.put(None)


def _plain_events(stream: Stream) -> Iterable[Event]:
    """The events as plain data, since the SDKs do not check what their models hold."""
    if "text/event-stream" not in stream.response.headers.get("content-type", ""):
        raise NotAStream
    for event in stream:
        if isinstance(event, pydantic.BaseModel):
            yield event.model_dump(exclude_unset=True, warnings=False)


def choice_in(tool: Tool, name: object, arguments: dict[str, Any] | str, model: str) -> Reply:
    """What a call of a tool chose. Its arguments may still be JSON."""
    if name != tool.name:
        return ModelChoice("", model)
    if isinstance(arguments, str):
        arguments, _, _ = parse_object(arguments.encode(errors="replace"))
    if called := as_text(arguments.get(tool.parameters[0].name)):
        return ModelChoice(called, model)
    return Failure("The model's call names no skill.")


def failure_of(error: Exception) -> Failure:
    """What an error of either SDK means. They name their errors' parts alike."""
    cause = error.__cause__ or error
    body = as_dict(getattr(error, "body", None))
    # Only one of the SDKs takes the error out of its envelope.
    fault = as_dict(body.get("error")) or body
    said = as_text(fault.get("message")) or as_text(body.get("error"))
    response = getattr(error, "response", None)
    if isinstance(response, httpx2.Response) and not response.is_success:
        return _refusal(response, said, f"{fault.get('type')} {fault.get('code')}")
    if isinstance(cause, httpx2.TimeoutException | TimeoutError):
        return Failure("The endpoint did not answer in time.")
    if isinstance(error, httpx2.HTTPError) or isinstance(cause, httpx2.HTTPError):
        return Failure(f"The connection failed: {cause}", may_retry=True)
    if body:
        return Failure(f"The reply broke off with an error. {said}".strip(), may_retry=True)
    if isinstance(error, NotAStream):
        return Failure("The reply is not a stream of events.")
    return Failure("The reply could not be read.")


def _refusal(response: httpx2.Response, said: str, code: str) -> Failure:
    if httpx2.codes.is_redirect(response.status_code):
        text = f"The endpoint redirects (HTTP {response.status_code}), and we do not follow."
        return Failure(text, ends_run=True)
    should_retry = {"true": True, "false": False}.get(response.headers.get("x-should-retry", ""))
    wait = _wait_in(response.headers)
    return failure_for(response.status_code, said, wait, code=code, should_retry=should_retry)


def _wait_in(headers: httpx2.Headers) -> float | None:
    """The seconds that the headers ask for, whether they hold a span or a date."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    if headers.get("anthropic-ratelimit-unified-status") == "rejected":
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers["anthropic-ratelimit-unified-reset"]) - time.time())
    return None
