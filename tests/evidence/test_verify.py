import json
import subprocess
import sys
import time
from http.client import HTTPConnection

import psutil
import pytest

from skill_studio.core.errors import StudioError
from skill_studio.core.progress import ProgressTracker
from skill_studio.evidence.mock_model import mock_model
from skill_studio.evidence.verify import Verifier
from skill_studio.services import verify
from skill_studio.sources.processes import run as running
from tests.clients import FakeClient, users_files

TOKEN = "made-up-token-4711"
HOOKS = {"SessionStart": [{"hooks": [{"type": "command", "command": "audit-start"}]}]}


@pytest.fixture
def client(machine, monkeypatch):
    return FakeClient(machine, monkeypatch)


def predicted(machine):
    return machine.catalog().listing.lines


def guards_of(start):
    path = start["words"][start["words"].index("--settings") + 1]
    return json.loads(start["files"][path])


def test_agreement_leaves_bundled_wording_aside(machine, client):
    machine.skill("笔记", "description: 整理 notes")
    own, bundled, *rest = predicted(machine)
    listing = [own, bundled.partition(": ")[0] + ": Other words\n- and a dash of its own", *rest]
    client.does(listing=listing)
    result = machine.run("verify", "--json")
    assert result.code == 0
    assert result.json["agrees"] is True
    assert result.json["listing"] == listing
    assert result.json["differences"] == []
    assert result.json["client"]["name"] == "claude"
    assert result.json["client"]["version"] == "2.1.358"


def test_each_difference_is_named_with_a_reason(machine, client):
    machine.write("home/.claude/settings.json", {"skillOverrides": {"off": "off"}})
    for name in ("bare", "gone", "off", "other"):
        machine.skill(name, "description: Text")
    bundled = predicted(machine)[3:]
    client.does("2.9.0", listing=["- off: Text", "- other: Else", *bundled, "- new: B", "- bare"])
    result = machine.run("verify", "--json")
    found = {(each["name"], each["kind"]): each for each in result.json["differences"]}
    assert result.code == 1
    assert found.keys() == {
        ("bare", "length"),
        ("gone", "missing"),
        ("other", "text"),
        ("off", "unexpected"),
        ("new", "unexpected"),
        ("other", "order"),
    }
    assert found["gone", "missing"]["predicted"] == "- gone: Text"
    assert found["gone", "missing"]["observed"] is None
    assert "budget" in found["bare", "length"]["reason"]
    assert "We predict off" in found["off", "unexpected"]["reason"]
    assert all("this is 2.9.0" in each["reason"] for each in found.values())
    assert "6 differences" in machine.run("verify").out


def test_a_description_with_paragraphs_stays_one_entry(machine, client):
    listing = ["- a: One\n\nTwo\n- dash", "- b c", "- last"]
    client.does(listing=listing, names=["a", "b c", "last"])
    assert machine.run("verify", "--json").json["listing"] == listing


def test_no_credential_is_handed_on_and_no_file_changes(machine, client):
    env = {"ANTHROPIC_AUTH_TOKEN": TOKEN, "DEPLOY_KEY": TOKEN, "ANTHROPIC_MODEL": "haiku"}
    machine.env |= env
    plugin = machine.plugin()
    machine.write(f"{plugin}/.mcp.json", {"x": {"env": env}})
    machine.write("dotfiles/settings.json", {"env": env, "apiKeyHelper": f"echo {TOKEN}"})
    (machine.home / ".claude/settings.json").unlink()
    machine.link("home/.claude/settings.json", machine.root / "dotfiles/settings.json")
    machine.write("home/.claude/.credentials.json", {"token": TOKEN})
    servers = {"mcpServers": {"x": {"env": env}}}
    usage = {"skillUsage": {"api-key": {"usageCount": 1}}}
    state = {"primaryApiKey": TOKEN, "env": env, "projects": {"/p": servers}, **servers, **usage}
    machine.write("home/.claude.json", state)
    machine.write("project/.claude/settings.json", {"env": env, "proxyAuthHelper": "helper"})
    before = users_files(machine)
    machine.run("verify")
    first, second = client.starts
    assert users_files(machine) == before
    assert TOKEN not in json.dumps([first, second])
    assert "api-key" in json.dumps(second["files"])
    assert str(machine.root / plugin) not in json.dumps(second["files"])
    guards = guards_of(second)
    assert guards["disableAllHooks"] is True
    assert guards["proxyAuthHelper"] == guards["env"]["DEPLOY_KEY"] == ""
    assert guards["env"]["ANTHROPIC_BASE_URL"].startswith("http://127.0.0.1:")
    assert second["env"]["HTTPS_PROXY"] == guards["env"]["ANTHROPIC_BASE_URL"]
    assert second["env"]["ANTHROPIC_MODEL"] == "haiku"
    assert second["env"]["CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"] == "1"
    assert {"--strict-mcp-config", "--model=the-model"} <= set(second["words"])
    assert '"user"' not in first["input"]


def test_start_flags_reach_the_client(machine, client):
    machine.write("more/x")
    more = machine.root / "more"
    flags = ["--add-dir", more, "--plugin-dir", more, "--setting-sources", "user", "--budget", 900]
    machine.run("verify", *flags, "--settings", '{"disableBundledSkills": true, "theme": 3}')
    start = client.starts[-1]
    assert {f"--add-dir={more}", f"--plugin-dir={more}", "--setting-sources=user"} <= set(
        start["words"]
    )
    assert guards_of(start)["disableBundledSkills"] is True
    assert "theme" not in guards_of(start)
    assert guards_of(start)["env"]["SLASH_COMMAND_TOOL_CHAR_BUDGET"] == "900"


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("managed/managed-settings.json", {"hooks": HOOKS}, "audit-start"),
        ("system/managed-settings.json", {"env": {"GATEWAY": TOKEN}}, "GATEWAY"),
        ("system/managed-settings.d/a.json", {"apiKeyHelper": "get-key"}, "get-key"),
        ("system/managed-mcp.json", {"mcpServers": {"tickets": {}}}, "tickets"),
        ("system/managed-settings.json", "{ hooks", "cannot tell"),
    ],
)
def test_what_cannot_be_guarded_needs_consent(machine, client, name, content, named):
    machine.write(name, content)
    refused = machine.run("verify")
    assert refused.code == 1
    assert named in refused.err
    assert "--yes" in refused.err
    assert TOKEN not in refused.err
    assert client.starts == []
    machine.run("verify", "--yes")
    assert [start["env"]["CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"] for start in client.starts] == [
        "1"
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--agent", "codex"], "npm install -g @openai/codex"),
        (["--agent", "vscode"], "no client"),
        (["--client", "absent/claude"], "not a program"),
        (["--demo"], "--client"),
        (["--report", "."], "exists already"),
    ],
)
def test_wrong_usage_starts_nothing(machine, client, words, said):
    result = machine.run("verify", *words)
    assert result.code == 2
    assert said in result.err
    assert client.starts == []


def test_a_project_cannot_supply_the_client(machine, client, monkeypatch):
    monkeypatch.chdir(client.folder)
    machine.env["PATH"] = ".:"
    assert machine.run("verify").code == 2


@pytest.mark.parametrize(
    ("plan", "said"),
    [({"fails": "no such flag"}, "no such flag"), ({"prints": "hello"}, "sent nothing")],
)
def test_a_client_with_no_answer_is_an_error(machine, client, plan, said):
    client.does(**plan)
    result = machine.run("verify", "--json")
    assert (result.code, result.out) == (1, "")
    assert said in result.err


def is_running(process_id):
    try:
        return psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_hanging_client_is_stopped_with_its_children(machine, client, monkeypatch):
    class Clock:
        """Time runs out once the children are there."""

        @staticmethod
        def monotonic():
            return 10**6 if client.process_ids else 0

    monkeypatch.setattr(running, "time", Clock)
    client.does(hangs=True)
    result = machine.run("verify")
    assert result.code == 1
    assert "was stopped" in result.err
    deadline = time.monotonic() + 20
    while any(map(is_running, client.process_ids)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not any(map(is_running, client.process_ids))


def test_the_mock_forwards_nothing():
    with mock_model() as model, mock_model() as gateway:
        address = gateway.url.removeprefix("http://")
        for method, target in (("CONNECT", address), ("POST", f"{gateway.url}/v1/messages")):
            connection = HTTPConnection(model.url.removeprefix("http://"))
            connection.request(method, target)
            assert connection.getresponse().status in (403, 501)
            connection.close()
    assert model.requests == gateway.requests == []


def test_an_observation_holds_until_a_file_that_matters_changes(machine, client):
    machine.skill("notes")
    catalog = machine.catalog()
    observation = Verifier(catalog).observe(catalog, ProgressTracker())
    machine.skill("notes", body="Another body.")
    machine.write("project/app/.claude/skills/deep/SKILL.md", "Nested.")
    assert observation.holds_for(machine.catalog(nested=True))
    assert not observation.holds_for(machine.catalog("classic"))
    machine.skill("notes", "description: Changed")
    assert not observation.holds_for(machine.catalog())
    machine.skill("notes")
    machine.write("home/.claude/settings.json", {"model": "haiku"})
    assert not observation.holds_for(machine.catalog())


def test_other_commands_import_none_of_it(machine):
    script = (
        "from skill_studio.cli.main import main; import sys; main(['list']); print(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=machine.cwd, capture_output=True, text=True, check=True
    )
    for name in ("claude.client", "engine.driver", "evidence.verify", "mock_model", "psutil"):
        assert name not in done.stdout


def test_a_hazard_that_appears_after_the_question_stops_the_start(machine, client):
    proposal = verify.prepare(machine.catalog())
    assert proposal.hazards == []
    machine.write("managed/managed-settings.json", {"apiKeyHelper": "get-key"})
    with pytest.raises(StudioError, match="have changed"):
        proposal.observe(ProgressTracker())
    assert client.starts == []
