"""Against the SDK's server and FastMCP's, on stdio and on loopback."""

import gzip
import socket
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skill_studio.sources.mcp.connect import connect
from skill_studio.sources.mcp.report import Limits
from skill_studio.sources.servers import read_servers
from tests.mcp_servers import SECRET, skill_file

FASTMCP = """
from fastmcp import FastMCP
from {module} import SkillsDirectoryProvider

server = FastMCP("shop", providers=[SkillsDirectoryProvider({folder!r})], list_page_size=2)

@server.prompt
def greet(name: str) -> str:
    return f"Greet {{name}}"

@server.prompt
def count(times: int) -> str:
    return "x" * times

if __name__ == "__main__":
    server.run()
"""


@pytest.fixture(autouse=True)
def stay_on_this_machine(machine, monkeypatch):
    machine.env["FASTMCP_CHECK_FOR_UPDATES"] = "off"
    monkeypatch.setenv("FASTMCP_CHECK_FOR_UPDATES", "off")
    monkeypatch.setenv("no_proxy", "*")


def report_of(machine, config, **limits):
    [server] = read_servers({"s": config}, "user", machine.home / ".claude.json")
    return connect(server, machine.world, limits=Limits(**limits))


@contextmanager
def on_loopback(app):
    import uvicorn

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1)
        )
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.parametrize("transport", ["stdio", "http", "sse"])
def test_the_demo_server(machine, transport):
    from skill_studio.demo.server import server

    if transport == "stdio":
        report = report_of(
            machine, {"command": sys.executable, "args": ["-m", "skill_studio.demo.server"]}
        )
    else:
        app, path = (
            (server.sse_app(), "/sse")
            if transport == "sse"
            else (server.streamable_http_app(), "/mcp")
        )
        with on_loopback(app) as address:
            report = report_of(machine, {"type": transport, "url": address + path})
    assert report.failure == ""
    assert [(skill.name, skill.files, skill.fault) for skill in report.skills] == [
        ("order-lookup", ("SKILL.md", "references/statuses.md"), ""),
        ("refund-policy", ("SKILL.md",), ""),
    ]
    assert "退款" in report.skills[1].content.decode()
    assert "order $order, which is $days days late" in report.prompts[0].text


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("module", ["fastmcp.skills.provider", "fastmcp.server.providers.skills"])
def test_fastmcp(machine, module, transport):
    texts = {name: skill_file(name, "退款\n") for name in ("a", "b", "c")}
    for name, text in texts.items():
        machine.write(f"served/{name}/SKILL.md", text)
    source = FASTMCP.format(module=module, folder=str(machine.root / "served"))
    if transport == "stdio":
        report = report_of(
            machine, {"command": sys.executable, "args": [str(machine.write("server.py", source))]}
        )
    else:
        exec(source, names := {"__name__": "shop"})
        with on_loopback(names["server"].http_app()) as address:
            report = report_of(machine, {"url": f"{address}/mcp"})
    assert report.failure == ""
    assert {
        skill.name: skill.content.decode() for skill in report.skills if not skill.fault
    } == texts
    assert {skill.files for skill in report.skills} == {("SKILL.md",)}
    assert {prompt.name: prompt.text for prompt in report.prompts} == {
        "greet": "Greet $name",
        "count": None,
    }


class Misbehaving(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        act = self.path[1:].partition("?")[0]
        if act == "hang":
            self.rfile.read(1)
            return
        self.send_response(401 if act == "locked" else 200)
        self.send_header(
            "Content-Type", "text/event-stream" if act == "events" else "application/json"
        )
        if act == "packed":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        said = f"{self.headers['Authorization']} {self.path}"
        error = f'{{"code": 1, "message": "{said}"}}'
        echo = f'{{"jsonrpc": "2.0", "id": null, "error": {error}}}'.encode()
        with suppress(OSError):
            self.wfile.write({"echo": echo, "packed": gzip.compress(b"{}")}.get(act, b""))
            while act in ("flood", "events"):
                self.wfile.write(b"x" * 65_536)

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("act", "failure"),
    [
        ("hang", "did not answer in full within 0.5 s"),
        ("locked", "answered HTTP 401; only its configured headers are sent"),
        ("flood", "sent more than 200,000 bytes"),
        ("events", "sent more than 200,000 bytes"),
        ("packed", "sent a compressed answer"),
        ("echo", "answered with an error (••• /echo?k=•••)"),
    ],
)
def test_a_bad_http_server(machine, capfd, act, failure):
    machine.env["MINE"] = SECRET
    with ThreadingHTTPServer(("127.0.0.1", 0), Misbehaving) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/{act}?k=url-token"
        config = {"url": url, "headers": {"Authorization": "Bearer ${MINE}"}}
        report = report_of(machine, config, size=200_000, seconds=0.5 if act == "hang" else 30)
        server.shutdown()
    assert report.failure.startswith(failure)
    assert capfd.readouterr() == ("", "")


def test_a_port_where_nothing_listens(machine):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        report = report_of(machine, {"url": f"http://127.0.0.1:{reserved.getsockname()[1]}/mcp"})
    assert report.failure.startswith("could not be reached")
