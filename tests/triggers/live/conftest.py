import json
import sys
from pathlib import Path

import pytest

from skill_studio.triggers.live import sender
from tests.scripted_api import scripted_api


class Asker:
    """Two rival skills, and one way to a model."""

    def __init__(self, machine, flags, count):
        self.machine = machine
        self.flags = flags
        self.count = count
        machine.skill("notes", "description: Drafts release notes.")
        machine.skill("weekly", "description: 写周报。")

    def run(self, *words):
        return self.machine.run(*words, "--live", "--yes", *self.flags)

    def write_tests(self, should, should_not=()):
        tests = {"should_trigger": should, "should_not_trigger": list(should_not)}
        self.machine.write("project/.claude/skills/notes/evals/tests.json", tests)

    def tests(self, should, *flags, should_not=()):
        self.write_tests(should, should_not)
        return self.run("test", "--json", *flags)

    def outcomes(self, should, *flags):
        return [test["outcome"] for test in self.tests(should, *flags).json["skills"][0]["tests"]]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT_SECONDS", 0)


@pytest.fixture
def api():
    with scripted_api() as server:
        yield server


@pytest.fixture
def endpoint(machine, api):
    return Asker(machine, ["--endpoint", api.url], lambda: len(api.requests))


@pytest.fixture
def chat(machine, api):
    flags = ["--endpoint", f"{api.url}/v1/chat/completions"]
    return Asker(machine, flags, lambda: len(api.requests))


@pytest.fixture(params=["endpoint", "chat"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def starts(machine):
    folder = machine.root / "starts"
    folder.mkdir()
    machine.env["STARTS"] = str(folder)
    return lambda: [json.loads(file.read_text()) for file in sorted(folder.iterdir())]


@pytest.fixture
def agent(machine, starts):
    if sys.platform == "win32":
        pytest.skip("The fake client starts by its first line.")
    source = Path(__file__).with_name("fake_agent.py").read_text("utf-8")
    program = machine.write("bin/claude", f"#!{sys.executable} -IS\n{source}")
    program.chmod(0o755)
    machine.env["PATH"] = str(program.parent)
    return Asker(machine, [], lambda: len(starts()))


@pytest.fixture(params=["endpoint", "chat", "agent"])
def either(request):
    return request.getfixturevalue(request.param)
