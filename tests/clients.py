"""A made-up client on a scratch machine's PATH. No test starts a real one."""

import json
import shlex
import sys
from pathlib import Path

from skill_studio.agents.claude import client_setup
from skill_studio.agents.codex import client as codex_client

SCRIPT = Path(__file__).parent / "evidence/fake_client.py"


class FakeClient:
    def __init__(self, machine, monkeypatch, program="claude"):
        self.folder = machine.root / "bin 中"
        self.folder.mkdir()
        self.path = self.folder / program
        command = shlex.join([sys.executable, "-I", "-S", str(SCRIPT), str(self.folder)])
        self.path.write_text(f'#!/bin/sh\nexec {command} "$@"\n', "utf-8")
        self.path.chmod(0o755)
        machine.env["PATH"] = str(self.folder)
        monkeypatch.setattr(client_setup, "system_folder", lambda _: machine.root / "system")
        monkeypatch.setattr(codex_client, "SYSTEM_FOLDER", machine.root / "system")
        self.does()

    def does(self, version="2.1.358", **plan):
        (self.folder / "plan.json").write_text(json.dumps({"version": version, **plan}))

    @property
    def starts(self):
        log = self.folder / "starts.jsonl"
        return list(map(json.loads, log.read_text().splitlines())) if log.exists() else []

    @property
    def process_ids(self):
        """Of a client that hangs, and of its children; empty until they all run."""
        file = self.folder / "ids"
        return json.loads(file.read_text()) if file.exists() else []


def users_files(machine):
    paths = [*machine.home.rglob("*"), *machine.cwd.rglob("*")]
    return {path: path.read_bytes() if path.is_file() else None for path in paths}
