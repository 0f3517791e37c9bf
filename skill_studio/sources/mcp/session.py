"""One connection from start to end, under a deadline. This is where the SDK is loaded."""

import logging
from threading import Event

import anyio
import httpx2
from mcp import Client, MCPError
from mcp.extensions.skills.client import SkillsClientExtension
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError

from skill_studio.sources.mcp.fetching import Fetch, explain
from skill_studio.sources.mcp.report import Limits, Report, ServerFailure
from skill_studio.sources.mcp.transports import Line

_POLL_SECONDS = 0.05

# The SDK logs what a server sends, and with no handler Python would print that over the screen.
for _name in ("mcp", "client", "httpx2"):
    logging.getLogger(_name).addHandler(logging.NullHandler())
    logging.getLogger(_name).propagate = False


def fetch_report(line: Line, limits: Limits, cancel: Event) -> Report:
    """The report may still hold secrets."""
    fetch = Fetch(limits)
    try:
        is_done = anyio.run(_run, line, fetch, cancel)
        failure = (
            "" if is_done else line.fault or f"did not answer in full within {limits.seconds:g} s"
        )
    # Whatever a server manages to make the SDK raise costs only this report.
    except Exception as error:
        failure = _failure(error, line)
    if failure and cancel.is_set():
        return Report.cancelled(line.server)
    if failure and line.last_words:
        failure += f": {line.last_words}"
    return Report(line.server, tuple(fetch.skills.values()), tuple(fetch.prompts.values()), failure)


async def _run(line: Line, fetch: Fetch, cancel: Event) -> bool:
    is_done = False
    async with anyio.create_task_group() as group:
        group.cancel_scope.deadline = anyio.current_time() + fetch.limits.seconds
        group.start_soon(_watch, line, cancel, group.cancel_scope)
        async with Client(line.open(), extensions=[SkillsClientExtension()], cache=None) as client:
            await fetch.run(client)
            is_done = True
        group.cancel_scope.cancel()
    return is_done


async def _watch(line: Line, cancel: Event, scope: anyio.CancelScope) -> None:
    while not cancel.is_set() and line.received <= line.most_bytes:
        await anyio.sleep(_POLL_SECONDS)
    scope.cancel()


def _failure(error: BaseException, line: Line) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ServerFailure):
        return str(error)
    if line.fault:
        return line.fault
    if isinstance(error, ConnectionClosedError):
        return _failure(error.__cause__, line) if error.__cause__ else "closed the connection"
    if isinstance(error, MCPError):
        return f"answered with an error ({explain(error)})"
    if isinstance(error, ValidationError):
        return f"sent an answer that is not valid MCP ({explain(error)})"
    return f"could not be {'reached' if isinstance(error, httpx2.TransportError) else 'read'} ({explain(error)})"
