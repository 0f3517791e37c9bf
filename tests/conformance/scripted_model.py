"""Runs inside record.py's jail: a scripted model on loopback, and the client that talks to it."""

import base64
import json
import struct
import subprocess
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STREAMING = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
requests: list[dict] = []
pending_calls: list[dict] = []


def reply_events(model: str, call: dict | None) -> list[dict]:
    serial = len(requests)
    if call:
        block = {"type": "tool_use", "id": f"toolu_{serial:04}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": "ok"}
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


def plain_frame(event: dict) -> bytes:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def bedrock_frame(event: dict) -> bytes:
    """One message of AWS's event stream: sizes, headers and payload, with two checksums."""
    headers = b""
    for name, value in ((b":event-type", b"chunk"), (b":message-type", b"event")):
        headers += bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
    encoded = base64.b64encode(json.dumps(event).encode()).decode()
    payload = json.dumps({"bytes": encoded}).encode()
    sizes = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = sizes + struct.pack(">I", zlib.crc32(sizes)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


class Model(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = None
        if body.get("tools") and "count_tokens" not in self.path:
            requests.append(body)
            call = pending_calls.pop(0) if pending_calls else None
        content_type = "text/event-stream"
        frame = plain_frame
        if self.path.endswith("/invoke-with-response-stream"):
            content_type = "application/vnd.amazon.eventstream"
            frame = bedrock_frame
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.end_headers()
        for event in reply_events(body.get("model", "scripted"), call):
            self.wfile.write(frame(event))


def environment(url: str) -> dict[str, str]:
    """Every provider that a case may choose is this server, and no credential is looked for."""
    env = {
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "made-up",
        "ANTHROPIC_FOUNDRY_API_KEY": "made-up",
        "ANTHROPIC_VERTEX_PROJECT_ID": "made-up",
        "AWS_ENDPOINT_URL": url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "METADATA_SERVER_DETECTION": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    for provider in ("BEDROCK", "VERTEX", "FOUNDRY"):
        env[f"ANTHROPIC_{provider}_BASE_URL"] = url
        env[f"CLAUDE_CODE_SKIP_{provider}_AUTH"] = "1"
    return env


def start(job: dict, env: dict[str, str], *flags: str) -> subprocess.Popen[str]:
    return subprocess.Popen(
        ["/opt/claude", *STREAMING, *flags, *job["flags"]],
        env=env,
        cwd=job["cwd"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def say(client: subprocess.Popen[str], text: str) -> list[dict]:
    """The client's events, up to the end of its turn."""
    message = {"type": "user", "message": {"role": "user", "content": text}}
    print(json.dumps(message), file=client.stdin, flush=True)
    events = []
    for line in client.stdout:
        events.append(json.loads(line))
        if events[-1]["type"] == "result":
            return events
    raise SystemExit("The client ended early.")


def serve() -> str:
    """The address of the scripted model, once it runs."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def main() -> None:
    job = json.load(sys.stdin)
    env = environment(serve()) | job["env"]
    client = start(job, env)
    turns = []
    version = None
    for turn in job["turns"]:
        if turn.get("first") == "resume":
            client.communicate()
            client = start(job, env, "--continue")
        elif "first" in turn:
            say(client, turn["first"])
        pending_calls[:] = turn["calls"]
        earlier = len(requests)
        events = say(client, turn["say"])
        for event in events:
            version = event.get("claude_code_version", version)
        sent = [request["messages"] for request in requests[earlier:]]
        turns.append({"requests": sent, "result": events[-1].get("result", "")})
    client.communicate()
    json.dump({"version": version, "turns": turns}, sys.stdout)


if __name__ == "__main__":
    main()
