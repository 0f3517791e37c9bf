"""Runs inside record.py's jail: offers a case's sources, and runs its shell commands.

Each `remote/OWNER/NAME.git` becomes a repository, which stands for GitHub's and for those of
git.example.com. `site/` is served on loopback, where each `npm/NAME` is a package too.
"""

import json
import subprocess
import sys
import tarfile
import threading
from base64 import b64encode
from functools import partial
from hashlib import sha512
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from scripted_model import environment, serve

BOX = Path("/box")
PORT = 8765
GIT_CONFIG = """\
[url "file:///box/remote/"]
insteadOf = https://github.com/
insteadOf = git@github.com:
insteadOf = https://git.example.com/
[user]
name = Example
email = example@example.com
"""
# The same files then always make the same commit.
DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-12-01T00:00:00Z")


class Site(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def publish(package):
    manifest = {"name": package.name, "version": "1.0.0"}
    (package / "package.json").write_text(json.dumps(manifest))
    archive = BOX / f"site/{package.name}.tgz"
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(package, "package")
    dist = {
        "tarball": f"http://127.0.0.1:{PORT}/{archive.name}",
        "integrity": "sha512-" + b64encode(sha512(archive.read_bytes()).digest()).decode(),
    }
    versions = {"dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": manifest | {"dist": dist}}}
    (BOX / "site" / package.name).write_text(json.dumps(manifest | versions))


def main():
    env = environment(serve()) | DATES | {"HOME": str(BOX / "home")}
    # The client takes a registry without TLS only if it is the user's own.
    env["npm_config_registry"] = f"http://127.0.0.1:{PORT}"
    env["PATH"] += ":/usr/local/bin:/opt"
    (BOX / "home/.gitconfig").write_text(GIT_CONFIG)
    (BOX / "site").mkdir(exist_ok=True)
    run = partial(subprocess.run, shell=True, env=env, capture_output=True, input=b"")
    for repository in BOX.glob("remote/*/*.git"):
        run("git init -qb main && git add -A && git commit -qm First", cwd=repository, check=True)
    for package in BOX.glob("npm/*"):
        publish(package)
    site = ThreadingHTTPServer(("127.0.0.1", PORT), partial(Site, directory=BOX / "site"))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    codes = [run(command, cwd=BOX / "project").returncode for command in json.load(sys.stdin)]
    json.dump(codes, sys.stdout)


main()
