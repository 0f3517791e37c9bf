"""The SDK's transports, each with a cap on what a server may send and an account of faults."""

import json
import os
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from skill_studio.sources.mcp.report import ServerFailure
from skill_studio.sources.servers import Server

_KEEPER = Path(__file__).parents[1] / "processes" / "keeper.py"
_OTHER_NAMES = {"local": "stdio", "streamable-http": "http"}
_SIGN_IN = (401, 403)


@dataclass
class Connection:
    """A connection to a server, with why it failed: the SDK says only that it was closed."""

    server: Server
    environment: Mapping[str, str]
    folder: Path
    most_bytes: int
    fault: str = ""
    last_words: str = ""
    received: int = 0
    status: int = 200
    """The status of the last HTTP response that was to carry an answer."""

    @property
    def wants_sign_in(self) -> bool:
        return self.status in _SIGN_IN

    @property
    def is_turned_away(self) -> bool:
        """Whether it was refused by an HTTP status that says nothing of the protocol."""
        return self.wants_sign_in or httpx2.codes.is_server_error(self.status)

    @property
    def is_lost(self) -> bool:
        """Whether no answer can come. Over SSE, the SDK would wait on after a refused request."""
        is_refused = self.server.transport == "sse" and bool(self.fault)
        return is_refused or self.received > self.most_bytes

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        transports = {"stdio": self._stdio, "http": self._http, "sse": self._sse}
        kind = _OTHER_NAMES.get(self.server.transport, self.server.transport)
        if kind not in transports:
            raise ServerFailure(
                f'has the type "{kind}", and only stdio, http and sse are supported'
            )
        if kind == "stdio" and not self.server.command:
            raise ServerFailure("has no command in its configuration")
        if kind != "stdio" and not self.server.url:
            raise ServerFailure("has no url in its configuration")
        async with transports[kind]() as streams:
            yield streams

    @asynccontextmanager
    async def _stdio(self) -> AsyncIterator[Any]:
        keeper = StdioServerParameters(
            command=sys.executable,
            args=["-I", "-S", str(_KEEPER), str(self.most_bytes), *self.server.command],
            env={**self.environment, **self.server.env},
            cwd=self.folder,
        )
        reading, writing = os.pipe()
        with open(reading, "rb") as verdict:
            try:
                with open(writing, "w", encoding="utf-8") as log:
                    async with stdio_client(keeper, log) as streams:
                        yield streams
            finally:
                with suppress(ValueError):
                    self.fault, self.last_words = json.loads(verdict.read())

    @asynccontextmanager
    async def _http(self) -> AsyncIterator[Any]:
        """The HTTP streams. The session is left for the server to end, as Claude Code leaves it.

        On the Python SDK before 1.10, a `DELETE` closes streams that the session's task still
        reads. That brings down the task group of all sessions, and every later request gets 500.
        """
        async with (
            self._client() as client,
            streamable_http_client(
                self.server.url,
                http_client=client,
                terminate_on_close=False,
                max_sse_event_size=None,
            ) as streams,
        ):
            yield streams

    def _sse(self) -> AbstractAsyncContextManager[Any]:
        url = self.server.url
        return sse_client(url, httpx_client_factory=self._client, max_sse_event_size=None)

    def _client(
        self, headers: object = None, timeout: object = None, auth: object = None
    ) -> httpx2.AsyncClient:
        """An HTTP client without the SDK's defaults: one deadline covers the whole connection."""
        client = httpx2.AsyncClient(
            headers=self.server.headers, timeout=None, event_hooks={"response": [self._watch]}
        )
        client.headers["Accept-Encoding"] = "identity"
        return client

    async def _watch(self, response: httpx2.Response) -> None:
        # Compressed bytes could grow past any cap.
        if response.headers.get("Content-Encoding", "identity") != "identity":
            raise self._failure("sent a compressed answer, which was not asked for")
        carries_answers = response.request.method == "POST" or self.server.transport == "sse"
        if carries_answers and not self.is_lost:
            self.fault = _http_fault(response, self.server)
            self.status = response.status_code
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Counted(response.stream, self)

    def count(self, size: int) -> None:
        self.received += size
        if self.received > self.most_bytes:
            raise self._failure(f"sent more than {self.most_bytes:,} bytes")

    def _failure(self, fault: str) -> ServerFailure:
        self.fault = fault
        return ServerFailure(fault)


def _http_fault(response: httpx2.Response, server: Server) -> str:
    if not response.is_error:
        return ""
    fault = f"answered HTTP {response.status_code}"
    # A helper is the likelier cause, and is named with every outcome.
    if response.status_code in _SIGN_IN and not server.headers_helper:
        fault += "; only its configured headers are sent, not the agent's sign-in"
    return fault


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, connection: Connection) -> None:
        self._stream = stream
        self._connection = connection

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._connection.count(len(chunk))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
