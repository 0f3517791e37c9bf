"""Servers of every age. The stand-ins fail as the real releases that they are named for do."""

import json
import queue
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skill_studio.sources.mcp import session
from skill_studio.sources.mcp.connect import connect
from skill_studio.sources.servers import read_servers
from tests.mcp_servers import SECRET, configure, result_for, scripted, skill_file

SERVED = {"skills": {"one": skill_file("one")}, "prompts": [{"name": "p"}], "says": "Hello."}
NEWEST = "2026-07-28"
NOT_FOUND = {"error": {"code": -32601, "message": "Not found"}}
UNSUPPORTED = {"error": {"code": -32022, "message": "Unsupported", "data": {"supported": [NEWEST]}}}

# The demo's server with the handshake taken out: `initialize` never reaches it.
NEWEST_ONLY = """
import json, subprocess, sys
inner = subprocess.Popen([sys.executable, "-m", "skill_studio.demo.server"], stdin=subprocess.PIPE)
for line in sys.stdin.buffer:
    request = json.loads(line)
    if request["method"] == "initialize":
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **json.loads(sys.argv[1])}))
        sys.stdout.flush()
    else:
        inner.stdin.write(line)
        inner.stdin.flush()
"""


@pytest.fixture(autouse=True)
def quick_and_local(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(session, "_PROBE_SECONDS", 1)


def served(machine, config):
    [server] = read_servers({"s": config}, "user", machine.home / ".claude.json")
    report = connect(server, machine.world)
    skills = [skill.name for skill in report.skills if not skill.fault]
    return report.failure, skills, [prompt.name for prompt in report.prompts]


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
@pytest.mark.parametrize("act", ["die", "hang", "refuse", "nonsense"])
def test_a_stdio_server_that_cannot_take_the_probe(machine, version, act):
    config = scripted(is_old=True, version=version, at="server/discover", act=act, **SERVED)
    assert served(machine, config) == ("", ["one"], ["p"])


@pytest.mark.parametrize("refusal", [UNSUPPORTED, NOT_FOUND])
def test_a_stdio_server_that_speaks_only_the_newest_protocol(machine, refusal):
    program = machine.write("newest.py", NEWEST_ONLY)
    config = {"command": sys.executable, "args": [str(program), json.dumps(refusal)]}
    assert served(machine, config) == ("", ["order-lookup", "refund-policy"], ["delay-apology"])


class Web(BaseHTTPRequestHandler):
    """Streamable HTTP, and SSE at `/sse`. Once it is broken, everyone gets 500."""

    def do_GET(self):
        if self.path != "/sse":
            self.reply(405)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(b"event: endpoint\ndata: /messages\n\n")
            for message in iter(self.server.events.get, None):
                self.wfile.write(f"event: message\ndata: {json.dumps(message)}\n\n".encode())

    def do_DELETE(self):
        self.hear("DELETE")
        self.reply(200)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.hear(request["method"])
        if self.server.status:
            return self.reply(self.server.status)
        if "id" not in request:
            return self.reply(202)
        answer = self.server.answer(request["method"], request.get("params") or {})
        message = {"jsonrpc": "2.0", "id": request["id"], **answer}
        if self.path == "/messages":
            self.server.events.put(message)
            return self.reply(202)
        return self.reply(400 if "error" in answer else 200, json.dumps(message).encode())

    def hear(self, method):
        self.server.heard.append(method)
        if method in self.server.breaks_at:
            self.server.status = 500

    def reply(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Mcp-Session-Id", "one")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def web(answer, breaks_at=(), status=0):
    with ThreadingHTTPServer(("127.0.0.1", 0), Web) as server:
        server.answer, server.breaks_at, server.status = answer, breaks_at, status
        server.heard, server.events = [], queue.SimpleQueue()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.events.put(None)
            server.shutdown()


def older(version, **script):
    def answer(method, params):
        result = result_for(method, params, {"is_old": True, "version": version, **SERVED} | script)
        return {"result": result} if result else NOT_FOUND

    return answer


def declaring_only(method, params):
    if method == "skills/list":
        return NOT_FOUND
    return older("2025-06-18", is_old=False)(method, params)


def newest(otherwise):
    def answer(method, params):
        if "io.modelcontextprotocol/protocolVersion" not in params.get("_meta", {}):
            return otherwise(method, params)
        result = result_for(method, params, SERVED)
        if method == "server/discover":
            offers = result_for("initialize", {}, {})["capabilities"]
            result = {"supportedVersions": [NEWEST], "capabilities": offers}
        return {"result": {**result, "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}}

    return answer


@pytest.mark.parametrize(
    ("version", "breaks_at"),
    [
        pytest.param("2025-03-26", {"server/discover", "DELETE"}, id="mcp 1.9.0"),
        pytest.param("2025-03-26", {"DELETE"}, id="mcp 1.9.4"),
        pytest.param("2025-11-25", set(), id="mcp 1.26.0"),
    ],
)
def test_an_older_http_server_is_left_working(machine, version, breaks_at):
    with web(older(version), breaks_at) as server:
        for _ in range(2):
            assert served(machine, {"url": server.url}) == ("", ["one"], ["p"])
    assert server.heard.count("initialize") == 2
    assert "DELETE" not in server.heard


@pytest.mark.parametrize("version", ["2024-11-05", "2025-11-25"])
def test_an_sse_server_is_never_probed(machine, version):
    with web(older(version), {"server/discover"}) as server:
        assert served(machine, {"type": "sse", "url": f"{server.url}/sse"}) == ("", ["one"], ["p"])
    assert "server/discover" not in server.heard


@pytest.mark.parametrize(
    "otherwise",
    [
        pytest.param(lambda *_: UNSUPPORTED, id="no handshake"),
        pytest.param(older("2025-11-25", skills={}), id="extension not declared"),
        pytest.param(declaring_only, id="declared, but skills/list is unknown"),
    ],
)
def test_skills_that_only_the_newest_protocol_gives(machine, otherwise):
    with web(newest(otherwise)) as server:
        assert served(machine, {"url": server.url}) == ("", ["one"], ["p"])


@pytest.mark.parametrize("status", [401, 403, 503])
def test_a_server_that_turns_us_away_is_asked_once(machine, status):
    with web(None, status=status) as server:
        failure, _, _ = served(machine, {"url": server.url})
    assert failure.startswith(f"answered HTTP {status}")
    assert server.heard == ["initialize"]


@pytest.mark.parametrize("status", [0, 400, 401, 403])
@pytest.mark.parametrize("transport", ["http", "sse"])
def test_a_headers_helper_is_named_and_never_run(machine, transport, status):
    helper = f"""touch ran; echo '{{"Authorization": "Bearer {SECRET}"}}'"""
    with web(older("2025-03-26"), status=status) as server:
        config = {"type": transport, "url": f"{server.url}/{transport}", "headersHelper": helper}
        configure(machine, shop=config)
        result = machine.run("list", "--json", "--connect", "shop")
    before, _, after = result.err.partition("are not sent.")
    assert "Not run: its headersHelper, touch …" in before
    assert "does not run its headersHelper" in after and "sign-in" not in after
    assert "headersHelper" in result.out
    assert SECRET not in result.out + result.err + repr(machine.catalog().survey.servers)
    assert not (machine.cwd / "ran").exists()


def test_a_helper_counts_only_for_a_server_with_a_url(machine):
    table = {
        "codex": {"url": "http://127.0.0.1/mcp", "http_headers_helper": "./token.sh"},
        "local": {"command": "serve", "headersHelper": "./token.sh"},
    }
    remote, local = read_servers(table, "user", machine.home)
    assert remote.headers_helper.setting == "http_headers_helper"
    assert remote.headers_helper.shown == "./token.sh"
    assert local.headers_helper is None
