"""A model on loopback that notes each request and answers "ok". As a proxy, it refuses all."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from skill_studio.sources.json_files import parse_object

LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 64_000_000
_POLL_SECONDS = 0.02


class MockModel(ThreadingTCPServer):
    """The server. It is no `HTTPServer`, which looks up this machine's name as it starts."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.url = f"http://{LOOPBACK}:{self.server_address[1]}"
        self.requests: list[dict[str, Any]] = []

    def handle_error(self, request: object, client_address: object) -> None:
        """Say nothing: a client that is stopped hangs up in mid-request."""


class _Handler(BaseHTTPRequestHandler):
    """Answers a POST. Any other method, such as a proxy's CONNECT, is refused."""

    server: MockModel

    def do_POST(self) -> None:
        size = int(self.headers.get("content-length", 0))
        is_for_elsewhere = not self.path.startswith(("/", f"{self.server.url}/"))
        if is_for_elsewhere or not 0 <= size <= _LARGEST_REQUEST:
            self.send_error(HTTPStatus.FORBIDDEN)
            return
        request, _, _ = parse_object(self.rfile.read(size))
        if "count_tokens" not in self.path:
            self.server.requests.append(request)
        self.send_response(HTTPStatus.OK)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in _reply(request.get("model")):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def _reply(model: object) -> list[dict[str, object]]:
    """A whole streamed message. An error would make the client retry, and try other models."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": "msg_0",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "ok"}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


@contextmanager
def mock_model() -> Iterator[MockModel]:
    with MockModel() as server:
        threading.Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
