"""One request through the official SDK, which is kept from all that it would find by itself."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import anthropic
import httpx2

from skill_studio.core.progress import ProgressTracker
from skill_studio.engine.chooser import (
    BROKEN_OFF,
    Failure,
    ModelChoice,
    Reply,
    failure_for,
    reply_without_call,
)
from skill_studio.engine.trace_tools import Tool
from skill_studio.sources.json_files import as_dict, as_text, parse_object
from skill_studio.triggers.live import route

_CONNECT_SECONDS = 10


def connected(url: str, key: str) -> anthropic.Anthropic:
    """A client for the address.

    Any `api_key`, even an empty one, ends the SDK's search for variables and profiles.
    """
    omitted: dict[str, Any] = {}
    if not key:
        omitted = {"Authorization": anthropic.omit}
    # No argument keeps the SDK from adding these headers, which often hold a gateway's key.
    with _unset("ANTHROPIC_CUSTOM_HEADERS"):
        return anthropic.Anthropic(
            base_url=url,
            api_key=key,
            default_headers=omitted,
            max_retries=0,
            timeout=httpx2.Timeout(route.PATIENCE_SECONDS, connect=_CONNECT_SECONDS),
            open_telemetry=False,
            http_client=httpx2.Client(follow_redirects=False, trust_env=False),
        )


@contextmanager
def _unset(variable: str) -> Iterator[None]:
    value = os.environ.pop(variable, None)
    try:
        yield
    finally:
        if value is not None:
            os.environ[variable] = value


def ask(
    client: anthropic.Anthropic,
    request: dict[str, Any],
    tool: Tool | None,
    tracker: ProgressTracker,
) -> Reply:
    try:
        with client.messages.create(**request, stream=True) as stream:
            if "text/event-stream" not in stream.response.headers.get("content-type", ""):
                return Failure("The reply is not a stream of the Messages API.")
            return _first_reply(_events(stream, tracker), tool)
    except anthropic.APIStatusError as error:
        return _refusal(error)
    except (anthropic.APITimeoutError, httpx2.TimeoutException, TimeoutError):
        return Failure("The endpoint did not answer in time.")
    except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
        return Failure(f"The connection failed: {error.__cause__ or error}", may_retry=True)
    except (anthropic.AnthropicError, ValueError):
        return Failure("The reply could not be read.")


def _events(stream: Iterable[object], tracker: ProgressTracker) -> Iterator[dict[str, Any]]:
    """The stream's events as plain data, since the SDK does not check what its models hold."""
    deadline = time.monotonic() + route.PATIENCE_SECONDS
    for event in stream:
        tracker.check()
        if time.monotonic() > deadline:
            raise TimeoutError
        if isinstance(event, anthropic.BaseModel):
            yield event.to_dict(warnings=False)


def _first_reply(events: Iterable[dict[str, Any]], tool: Tool | None) -> Reply:
    model = ""
    call: dict[str, Any] = {}
    pieces = []
    text = ""
    for event in events:
        match event:
            case {"type": "message_start", "message": {"model": str(named)}}:
                model = named
            case {"type": "content_block_start", "content_block": {"type": "tool_use"} as block}:
                call = dict(block)
            case {"type": "content_block_delta", "delta": {"partial_json": str(piece)}}:
                pieces.append(piece)
            case {"content_block": {"text": str(piece)}} | {"delta": {"text": str(piece)}}:
                text += piece
            case {"type": "content_block_stop"} if call and tool:
                return _choice(call, "".join(pieces), tool, model)
            case {"type": "message_delta", "delta": {"stop_reason": str(reason)}} if not (
                call and tool
            ):
                return reply_without_call(reason, model, None if tool else text)
    return BROKEN_OFF


def _choice(call: dict[str, Any], streamed: str, tool: Tool, model: str) -> Reply:
    if call.get("name") != tool.name:
        return ModelChoice("", model)
    arguments = as_dict(call.get("input"))
    if streamed:
        arguments, _, _ = parse_object(streamed.encode(errors="replace"))
    if called := as_text(arguments.get(tool.parameters[0].name)):
        return ModelChoice(called, model)
    return Failure("The model's call names no skill.")


def _refusal(error: anthropic.APIStatusError) -> Failure:
    response = error.response
    if httpx2.codes.is_redirect(response.status_code):
        text = f"The endpoint redirects (HTTP {response.status_code}), and we do not follow."
        return Failure(text, ends_run=True)
    said = as_text(as_dict(as_dict(error.body).get("error")).get("message"))
    if response.is_success:
        return Failure(f"The reply broke off with an error. {said}".strip(), may_retry=True)
    return failure_for(response.status_code, said, _seconds(response.headers.get("retry-after")))


def _seconds(retry_after: str | None) -> float | None:
    """The wait that a Retry-After header asks for, whether it holds seconds or a date."""
    if retry_after is None:
        return None
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
