"""Talking to a server, old or new, under a deadline. This is where the SDK is loaded.

The SDK would open with `server/discover`, at which older servers exit, hang, or stop serving their
other clients. So we open with `initialize`, which a server of any age answers or refuses, and
connect a second time, with `server/discover`, only where that could bring more.
"""

import logging
from dataclasses import replace
from threading import Event
from typing import Any, NamedTuple

import anyio
import httpx2
from mcp import Client, MCPError
from mcp.extensions.skills.client import SkillsClientExtension
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types.version import is_version_at_least
from pydantic import ValidationError

from skill_studio.sources.mcp.fetch import ServerReader, explain, offers_skills
from skill_studio.sources.mcp.report import Limits, ServerFailure, ServerReport
from skill_studio.sources.mcp.transports import Connection

# Every release of the Python SDK that breaks at an unknown method speaks an earlier version.
_SAFE_TO_PROBE = "2025-06-18"
_PROBE_SECONDS = 3
_POLL_SECONDS = 0.05

# The SDK logs what a server sends, and with no handler Python would print that over the screen.
for _name in ("mcp", "client", "httpx2"):
    logging.getLogger(_name).addHandler(logging.NullHandler())
    logging.getLogger(_name).propagate = False


class _Greeting(NamedTuple):
    """How a server took the opening request."""

    version: str
    seconds: float


def fetch_report(connection: Connection, limits: Limits, cancel: Event) -> ServerReport:
    """What the server serves, in whichever protocol gives more. It may still hold secrets."""
    first = _Session(replace(connection), limits, cancel)
    report = first.run("legacy")
    # The newest protocol has no SSE transport.
    if report.is_cancelled or connection.server.transport == "sse" or not first.may_serve_more():
        return report
    second = _Session(replace(connection), limits, cancel, first.greeting)
    newer = second.run("auto")
    if newer.is_cancelled or second.is_fetching:
        return newer
    return report


class _Session:
    """One connection from start to end.

    With `earlier`, the greeting of a connection that worked, this one only looks for skills that
    the server keeps for the newest protocol, as FastMCP does.
    """

    def __init__(
        self,
        connection: Connection,
        limits: Limits,
        cancel: Event,
        earlier: _Greeting | None = None,
    ) -> None:
        self._connection = connection
        self._reader = ServerReader(limits)
        self._cancel = cancel
        self._earlier = earlier
        self._is_done = False
        self._error: BaseException | None = None
        self.greeting: _Greeting | None = None
        self.is_fetching = False

    def run(self, mode: str) -> ServerReport:
        connection = self._connection
        reader = self._reader
        failure = ""
        try:
            anyio.run(self._talk, mode)
            if not self._is_done:
                seconds = reader.limits.seconds
                failure = connection.fault or f"did not answer in full within {seconds:g} s"
        # Whatever a server manages to make the SDK raise costs only this report.
        except Exception as error:
            self._error = _innermost(error)
            failure = _failure(error, connection)
        if failure and self._cancel.is_set():
            return ServerReport.cancelled(connection.server)
        if failure and connection.last_words:
            failure += f": {connection.last_words}"
        served = tuple(reader.skills.values()), tuple(reader.prompts.values())
        return ServerReport(
            connection.server, *served, failure, wants_sign_in=connection.wants_sign_in
        )

    def may_serve_more(self) -> bool:
        """Whether the server could speak the newest protocol, and have more to give in it."""
        was_refused = isinstance(self._error, MCPError) and not self._connection.is_turned_away
        if self.greeting is None:
            return was_refused
        if self._reader.has_listed_skills:
            return False
        is_recent = is_version_at_least(self.greeting.version, _SAFE_TO_PROBE)
        return is_recent and (self._is_done or was_refused)

    async def _talk(self, mode: str) -> None:
        started = anyio.current_time()
        deadline = started + self._reader.limits.seconds
        client = Client(
            self._connection.open(),
            mode=mode,
            extensions=[SkillsClientExtension()],
            middleware=[_refuse_handshake] if self._earlier else None,
            cache=None,
        )
        async with anyio.create_task_group() as group:
            scope = group.cancel_scope
            scope.deadline = deadline
            if self._earlier:
                # Silence is one way to say no, so it is not waited out.
                scope.deadline = min(deadline, started + 2 * self._earlier.seconds + _PROBE_SECONDS)
            group.start_soon(_watch, self._connection, self._cancel, scope)
            async with client:
                scope.deadline = deadline
                seconds = anyio.current_time() - started
                self.greeting = _Greeting(client.protocol_version, seconds)
                self.is_fetching = offers_skills(client) or not self._earlier
                if self.is_fetching:
                    await self._reader.run(client)
                self._is_done = True
            scope.cancel()


async def _refuse_handshake(message: Any, call_next: Any) -> Any:
    """Keeps the SDK from falling back to `initialize`, which would open one more session."""
    if message.method == "initialize":
        raise ServerFailure("does not speak the newest protocol")
    return await call_next(message)


async def _watch(connection: Connection, cancel: Event, scope: anyio.CancelScope) -> None:
    while not cancel.is_set() and not connection.is_lost:
        await anyio.sleep(_POLL_SECONDS)
    scope.cancel()


def _innermost(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def _failure(error: BaseException, connection: Connection) -> str:
    error = _innermost(error)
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
