"""Sources to install from: real git repositories and archives on the scratch machine."""

import os
import subprocess
import threading
import zipfile
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.machine import skill_text

SKILL = skill_text()


class Upstream:
    def __init__(self, machine, name="upstream", object_format="sha1"):
        self.machine, self.name, self.path = machine, name, machine.root / name
        self.path.mkdir()
        self.git("init", "-q", "-b", "main", f"--object-format={object_format}")

    @property
    def url(self):
        return self.path.as_uri()

    def git(self, *words, given=""):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *words]
        done = subprocess.run(
            command, input=given, cwd=self.path, check=True, capture_output=True, text=True
        )
        return done.stdout.strip()

    def commit(self, files):
        """`None` deletes a file. Returns the commit."""
        for name, content in files.items():
            if content is None:
                self.git("rm", "-q", name)
            else:
                self.machine.write(f"{self.name}/{name}", content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")


class _Web(SimpleHTTPRequestHandler):
    """Hands out files, or passes each request to git's own CGI program."""

    def do_GET(self):
        if self.server.kind == "plain":
            with suppress(ConnectionError):
                super().do_GET()
        else:
            self.do_POST()

    def do_POST(self):
        path, _, query = self.path.partition("?")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": self.directory,
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        if self.server.kind != "old-protocol":
            env["GIT_PROTOCOL"] = self.headers.get("Git-Protocol", "")
        given = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        options = [word for each in SERVERS[self.server.kind] for word in ("-c", each)]
        command = ["git", *options, "http-backend"]
        answer = subprocess.run(command, input=given, env=env, capture_output=True).stdout
        self.server.sent.append(len(answer))
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

    def log_message(self, *_):
        pass


SERVERS = {
    "plain": [],
    "smart": [],
    "filtering": ["uploadpack.allowFilter=true"],
    "other-filters": ["uploadpack.allowFilter=true", "uploadpackfilter.blob:none.allow=false"],
    "old-protocol": ["uploadpack.allowFilter=true"],
}


@contextmanager
def served(upstream, kind):
    """A repository's address, and the size of each answer of a smart server.

    `kind` is one of `SERVERS`, `file` or `path`.
    """
    if kind not in SERVERS:
        yield upstream.url if kind == "file" else str(upstream.path / ".git"), []
        return
    upstream.machine.env["no_proxy"] = "*"
    handler = partial(_Web, directory=str(upstream.machine.root))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.kind, server.sent = kind, []
        upstream.git("update-server-info")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{upstream.name}/.git", server.sent
        finally:
            server.shutdown()


def archive(path, members):
    """A member's name may be a `ZipInfo`."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def member(name, mode):
    info = zipfile.ZipInfo(name)
    info.external_attr = mode << 16
    return info


def contents(machine):
    """Every entry of the home and the project with its mode, less the journal."""
    state, found = machine.world.state_dir, {}
    for path in (*machine.home.rglob("*"), *machine.cwd.rglob("*")):
        if not path.is_relative_to(machine.home / ".local") or path.parent == state / "installs":
            held = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            found[path] = held, path.lstat().st_mode
    return found
