"""A Messages and a chat API on loopback. A prompt says how to answer it: "[call notes]"."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import NamedTuple

_CONTROL = re.compile(r"Use the (\S+) skill now")
_ORDER = re.compile(r"\[(call|status|once|stop|cut|garbage|overloaded|hang)(?: ([^\]]*))?\]")
_LONGEST_HANG_SECONDS = 30


class Request(NamedTuple):
    headers: dict
    body: dict


class ScriptedApi(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests = []
        self.always = ""
        """An order that outranks every prompt."""
        self.after_control = ""
        """An order that outranks every prompt but the control."""
        self.error_headers = {}
        self.error = {}
        """What an error's body says, in place of the usual."""
        self.first_usage = {"input_tokens": 1}
        self.last_usage = {"input_tokens": 1}
        self.refused_once = set()
        self.closing = threading.Event()
        self.words = "Well."
        """The text of every reply."""
        self.order_for = lambda body: ""
        """Gives an order from the whole request, for a model that heeds the listing."""

    def handle_error(self, request, client_address):
        """Clients hang up at their first choice."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Request(headers, body))
        asked = self.server.after_control + json.dumps(body["messages"], ensure_ascii=False)
        text = self.server.always or self.server.order_for(body) + asked
        verb, argument = order_in(text)
        if verb == "once":
            status, skill = argument.split()
            if text not in self.server.refused_once:
                self.server.refused_once.add(text)
                return self._refuse(int(status))
            verb = "call"
            argument = skill
        if verb == "status":
            return self._refuse(int(argument))
        if verb == "hang":
            return self.server.closing.wait(_LONGEST_HANG_SECONDS)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        if verb == "garbage":
            return self.wfile.write(b"event: message_start\ndata: {oops\n\n")
        if self.path.endswith("/chat/completions"):
            for chunk in _chunks(body, verb, argument, self.server.last_usage):
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
            return None
        for event in _events(body, verb, argument, self.server):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        return None

    def _refuse(self, status):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        for name, value in self.server.error_headers.items():
            self.send_header(name, value)
        self.end_headers()
        key = self.headers.get("authorization") or self.headers.get("x-api-key")
        error = {"type": "api_error", "message": f"Not for {str(key).split()[-1]} today"}
        error |= self.server.error
        self.wfile.write(json.dumps({"type": "error", "error": error}).encode())


def order_in(text):
    if control := _CONTROL.search(text):
        return "call", control[1]
    order = _ORDER.search(text)
    return order.groups() if order else ("stop", "end_turn")


def _chunks(body, verb, argument, usage):
    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {"object": "chat.completion.chunk", "model": body["model"], "choices": [choice]}

    if verb == "overloaded":
        yield {"error": {"message": "Overloaded"}}
    yield chunk({"role": "assistant", "content": "Well."})
    if verb == "cut":
        return
    reason = {"end_turn": "stop", "max_tokens": "length"}.get(argument, argument)
    if verb == "call":
        reason = "tool_calls"
        tool = body["tools"][-1]["function"]
        given = json.dumps({next(iter(tool["parameters"]["properties"])): argument})
        for index, text in enumerate((given, '{"skill": "second"}')):
            opening = {"name": tool["name"], "arguments": text[:5]}
            yield chunk({"tool_calls": [{"index": index, "id": f"c{index}", "function": opening}]})
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": text[5:]}}]})
    yield chunk({}, reason)
    yield {"choices": [], "usage": {"prompt_tokens": sum(usage.values())}}


def _events(body, verb, argument, server):
    usage = {**server.first_usage, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": usage}
    yield {"type": "message_start", "message": {**message, "model": body["model"]}}
    if verb == "overloaded":
        yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
        return
    yield from _block(0, {"type": "text", "text": ""}, {"type": "text_delta", "text": server.words})
    if verb == "cut":
        return
    reason = argument
    if verb == "call":
        reason = "tool_use"
        tool = body["tools"][-1]
        given = json.dumps({next(iter(tool["input_schema"]["properties"])): argument})
        block = {"type": "tool_use", "id": "toolu_1", "name": tool["name"], "input": {}}
        yield from _block(1, block, {"type": "input_json_delta", "partial_json": given})
    usage = {**server.last_usage, "output_tokens": 1}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _block(index, block, delta):
    yield {"type": "content_block_start", "index": index, "content_block": block}
    yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


@contextmanager
def scripted_api():
    with ScriptedApi() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
