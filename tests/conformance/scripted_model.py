"""Runs inside record.py's jail: a scripted model on loopback, and the real client talking to it."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

requests: list[dict] = []
pending_calls: list[dict] = []


def reply_events(model: str, call: dict | None) -> list[dict]:
    serial = len(requests)
    if call:
        block = {"type": "tool_use", "id": f"toolu_{serial:04}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "ok"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{serial:04}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


class Model(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = None
        if body.get("tools") and "count_tokens" not in self.path:
            requests.append(body)
            call = pending_calls.pop(0) if pending_calls else None
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in reply_events(body["model"], call):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


def main() -> None:
    job = json.load(sys.stdin)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    env = {
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        "ANTHROPIC_API_KEY": "made-up",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        **job["env"],
    }
    streaming = [
        "-p",
        "--input-format",
        "stream-json",
        "--output-format",
        "stream-json",
        "--verbose",
    ]
    client = subprocess.Popen(
        ["/opt/claude", *streaming, *job["flags"]],
        env=env,
        cwd=job["cwd"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    turns, version = [], None
    for turn in job["turns"]:
        pending_calls[:] = turn["calls"]
        first, result = len(requests), ""
        print(
            json.dumps({"type": "user", "message": {"role": "user", "content": turn["say"]}}),
            file=client.stdin,
            flush=True,
        )
        for line in client.stdout:
            event = json.loads(line)
            version = event.get("claude_code_version", version)
            if event["type"] == "result":
                result = event.get("result", "")
                break
        turns.append({"requests": [r["messages"] for r in requests[first:]], "result": result})
    client.stdin.close()
    client.wait()
    json.dump({"version": version, "turns": turns}, sys.stdout)


main()
