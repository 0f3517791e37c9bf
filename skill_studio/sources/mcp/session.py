"""One connection from start to end, under a deadline. This is where the SDK is loaded."""

import logging
from threading import Event

import anyio
import httpx2
from mcp import Client, MCPError
from mcp.extensions.skills.client import SkillsClientExtension
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError

from skill_studio.sources.mcp.fetch import Fetch, explain
from skill_studio.sources.mcp.report import Limits, Report, ServerFailure
from skill_studio.sources.mcp.transports import Connection

_POLL_SECONDS = 0.05

# The SDK logs what a server sends, and with no handler Python would print that over the screen.
for _name in ("mcp", "client", "httpx2"):
    logging.getLogger(_name).addHandler(logging.NullHandler())
    logging.getLogger(_name).propagate = False


def fetch_report(connection: Connection, limits: Limits, cancel: Event) -> Report:
    """The report may still hold secrets."""
    fetch = Fetch(limits)
    try:
        is_done = anyio.run(_run, connection, fetch, cancel)
        failure = ""
        if not is_done:
            failure = connection.fault or f"did not answer in full within {limits.seconds:g} s"
    # Whatever a server manages to make the SDK raise costs only this report.
    except Exception as error:
        failure = _failure(error, connection)
    if failure and cancel.is_set():
        return Report.cancelled(connection.server)
    if failure and connection.last_words:
        failure += f": {connection.last_words}"
    return Report(
        connection.server, tuple(fetch.skills.values()), tuple(fetch.prompts.values()), failure
    )


async def _run(connection: Connection, fetch: Fetch, cancel: Event) -> bool:
    is_done = False
    async with anyio.create_task_group() as group:
        group.cancel_scope.deadline = anyio.current_time() + fetch.limits.seconds
        group.start_soon(_watch, connection, cancel, group.cancel_scope)
        async with Client(
            connection.open(), extensions=[SkillsClientExtension()], cache=None
        ) as client:
            await fetch.run(client)
            is_done = True
        group.cancel_scope.cancel()
    return is_done


async def _watch(connection: Connection, cancel: Event, scope: anyio.CancelScope) -> None:
    while not cancel.is_set() and connection.received <= connection.most_bytes:
        await anyio.sleep(_POLL_SECONDS)
    scope.cancel()


def _failure(error: BaseException, connection: Connection) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ServerFailure):
        return str(error)
    if connection.fault:
        return connection.fault
    if isinstance(error, ConnectionClosedError):
        if error.__cause__:
            return _failure(error.__cause__, connection)
        return "closed the connection"
    if isinstance(error, MCPError):
        return f"answered with an error ({explain(error)})"
    if isinstance(error, ValidationError):
        return f"sent an answer that is not valid MCP ({explain(error)})"
    if isinstance(error, httpx2.TransportError):
        return f"could not be reached ({explain(error)})"
    return f"could not be read ({explain(error)})"
