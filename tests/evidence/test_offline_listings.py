import json

import pytest

from skill_studio.core.progress import ProgressTracker
from skill_studio.sources import mirror
from tests.clients import FakeClient, users_files
from tests.machine import skill_text

TOKEN = "made-up-token-4711"
SERVERS = {"mcpServers": {"x": {"command": "server", "env": {"KEY": TOKEN}}}}
SETTINGS = {
    "codex": ("home/.codex/config.toml", f'[mcp_servers.x]\ncommand = "{TOKEN}"\n'),
    "copilot": ("home/.copilot/config.json", {"copilotTokens": TOKEN}),
    "gemini": ("project/.gemini/settings.json", SERVERS),
    "opencode": ("project/opencode.json", {"provider": {"apiKey": TOKEN}}),
}


def printed(agent, path, text):
    if agent == "gemini":
        return f"Found:\n\nnotes [Enabled]\n  Description: {text}\n  Location:    {path}\n"
    if agent == "codex":
        roots = f"- `r1` = `{path.parents[1]}`"
        listing = f"<skills_instructions>\n{roots}\n- notes: (file: r1/notes/SKILL.md)\n"
        return json.dumps([{"content": [{"text": listing}]}])
    rows = [{"name": "notes", "description": text, "path": str(path.parent)}]
    return f"A notice.\n{json.dumps(rows)}\nRefused files follow."


@pytest.mark.parametrize("agent", SETTINGS)
def test_a_list_is_read_from_a_client_that_sees_only_copies(machine, monkeypatch, agent):
    client = FakeClient(machine, monkeypatch, agent)
    machine.env["OPENAI_API_KEY"] = TOKEN
    machine.write(*SETTINGS[agent])
    path = machine.write(
        "project/.agents/skills/notes/SKILL.md", skill_text("name: notes\ndescription: 整理 notes")
    )
    machine.write("home/.agents/skills/gone/SKILL.md", skill_text("name: gone\ndescription: X"))
    client.does("1.2.3", prints=printed(agent, path, "整理\nnotes"))
    before = users_files(machine)
    result = machine.run("verify", "--agent", agent, "--json")
    kinds = {each["name"]: each["kind"] for each in result.json["differences"]}
    assert result.code == 1
    assert kinds["gone"] == "missing"
    assert "notes" not in kinds
    assert result.json["client"]["version"] == "1.2.3"
    assert result.json["is_what_is_sent"] is (agent == "codex")
    assert users_files(machine) == before
    assert TOKEN not in json.dumps(client.starts)


@pytest.mark.parametrize("agent", SETTINGS)
def test_another_program_is_not_taken_for_an_empty_list(machine, monkeypatch, agent):
    FakeClient(machine, monkeypatch, agent).does(prints="hello")
    result = machine.run("verify", "--agent", agent)
    assert result.code == 1
    assert "no list that we can read" in result.err


def test_codex_is_kept_from_a_projects_servers_and_addresses(machine, monkeypatch):
    client = FakeClient(machine, monkeypatch, "codex")
    client.does(prints="[]")
    machine.write("project/.codex/config.toml", '[mcp_servers."a.b"]\ncommand = "server"\n')
    machine.run("verify", "--agent", "codex")
    start = client.starts[0]
    assert 'mcp_servers={"a.b"={enabled=false,command="-"}}' in start["words"]
    assert f'openai_base_url="{start["env"]["HTTP_PROXY"]}"' in start["words"]


def test_no_write_to_a_copy_reaches_the_original(machine):
    outside = machine.write("outside/record.json", "{}")
    machine.link("source/file.json", outside)
    machine.link("source/folder", outside.parent)
    machine.link("outside/loop", machine.root / "source")
    copy = machine.root / "copy"
    mirror.copy(machine.root / "source", copy, ProgressTracker())
    for name in ("file.json", "folder/record.json"):
        assert (copy / name).read_text() == "{}"
        (copy / name).write_text("changed")
    assert outside.read_text() == "{}"
