"""What `verify` hands to a client holds no credential, and what it leaves out is no agreement."""

import json

import pytest

from skill_studio.agents.claude.settings_schema import SETTINGS as SETTINGS_SHAPE
from skill_studio.sources.stand_ins import stand_in
from tests.clients import FakeClient
from tests.conformance.slips import stored
from tests.machine import catalog_of, known_row, skill_text

SECRET = "plumtree"
PLUGINS = "home/.claude/plugins"
KIT = f"{PLUGINS}/cache/shop/kit/1.0.0"
SETTINGS = "home/.claude/settings.json"
ON = {"enabledPlugins": {"kit@shop": True}}
SERVERS = {
    "local": {"command": "serve", "args": ["--with", SECRET], "env": {"PLUM": SECRET}},
    "remote": {"type": "http", "url": f"https://a.example/{SECRET}", "headers": {"X": SECRET}},
}
HOOKS = {"Stop": [{"hooks": [{"type": "command", "command": f"notify {SECRET}"}]}]}
SOURCE = {
    "source": "url",
    "url": f"https://me:{SECRET}@a.example/shop.json?key={SECRET}",
    "headers": {"X-Plum": SECRET},
    "headersHelper": f"echo {SECRET}",
}
OPTION = {"type": "string", "title": "Plum", "description": "A plum", "default": SECRET}
ENTRY = {"name": "kit", "source": {"source": "url", "url": SOURCE["url"]}, "mcpServers": SERVERS}
PLACES = [
    (f"{PLUGINS}/data/kit-shop/state.json", {"name": SECRET}),
    (f"{PLUGINS}/data/kit-shop/notes.md", SECRET),
    (f"{KIT}/.claude-plugin/plugin.json", {"name": "kit", "mcpServers": SERVERS, "hooks": HOOKS}),
    (f"{KIT}/.claude-plugin/plugin.json", {"name": "kit", "userConfig": {"plum": OPTION}}),
    (f"{KIT}/servers.json", {"mcpServers": SERVERS}),
    (f"{KIT}/hooks/hooks.json", {"hooks": HOOKS}),
    (f"{KIT}/config.json", {"name": SECRET, "pw": SECRET}),
    (f"{KIT}/config.json", {f"https://me:{SECRET}@a.example/": {}}),
    (f"{KIT}/deep.json", '{"a":' * 600 + f'"{SECRET}"' + "}" * 600),
    ("home/.claude.json", {"cached": {"accessToken": SECRET}, "pluginConfigs": {"a": SECRET}}),
    (f"{KIT}/config.yaml", f"pw: {SECRET}"),
    (f"{KIT}/server.js", f"const pw = '{SECRET}'"),
    (f"{KIT}/README.md", f"# Kit\n\nSign in.\n\nWith {SECRET}.\n"),
    (f"{KIT}/skills/more/SKILL.md", skill_text(body=f"Sign in.\n\nWith {SECRET}.\n")),
    (f"{PLUGINS}/marketplaces/shop/.claude-plugin/marketplace.json", catalog_of([ENTRY])),
    (f"{PLUGINS}/marketplaces/by.url", catalog_of([ENTRY], "by.url")),
    (SETTINGS, ON | {"pluginConfigs": {"kit@shop": {"options": {"name": SECRET}}}}),
    (SETTINGS, ON | {"extraKnownMarketplaces": {"other": {"source": SOURCE}}}),
    (SETTINGS, ON | {"hooks": HOOKS, "mcpServers": SERVERS, "env": [SECRET]}),
    (SETTINGS, ON | {"permissions": {"allow": [f"Bash(login {SECRET})"]}}),
    (SETTINGS, ON | {"statusLine": {"type": "command", "command": f"show {SECRET}"}}),
]


@pytest.fixture
def client(machine, monkeypatch):
    machine.write(f"{machine.plugin()}/skills/notes/SKILL.md", skill_text())
    return FakeClient(machine, monkeypatch)


def verified(machine, client, *flags):
    """With a client that says just what we predict."""
    client.does(listing=machine.catalog().listing.lines)
    return machine.run("verify", *flags)


def copy_of(client, ending):
    (text,) = (text for path, text in client.starts[0]["files"].items() if path.endswith(ending))
    return text


@pytest.mark.parametrize(("name", "content"), PLACES)
def test_no_credential_is_copied_and_the_plugin_stays_whole(machine, client, name, content):
    machine.write(name, content)
    result = verified(machine, client, "--json")
    assert SECRET not in json.dumps(client.starts)
    assert (result.json["agrees"], result.json["left_out"]) == (True, [])


def test_the_records_hold_no_credential_and_no_consent_to_run_a_command(machine, client):
    shop = machine.root / PLUGINS / "marketplaces/shop"
    machine.write(f"{PLUGINS}/known_marketplaces.json", {"shop": known_row(shop, **SOURCE)})
    row = {"scope": "user", "installPath": str(machine.root / KIT), "sourceCommand": "make"}
    records = {"version": 2, "plugins": {"kit@shop": [row]}}
    machine.write(f"{PLUGINS}/installed_plugins.json", records)
    assert verified(machine, client).code == 0
    assert SECRET not in json.dumps(client.starts)
    assert "sourceCommand" not in copy_of(client, "installed_plugins.json")


def test_a_catalog_that_was_added_by_url_reaches_the_client(machine, client):
    machine.write(f"{PLUGINS}/marketplaces/by.url", catalog_of([ENTRY], "by.url"))
    verified(machine, client)
    assert json.loads(copy_of(client, "by.url"))["plugins"][0]["name"] == "kit"


def test_a_slip_in_the_settings_stays_for_the_client_to_judge(machine, client):
    slips = {"statusLine": "echo hi", "tui": "wide", "laterKey": 7}
    machine.write(SETTINGS, ON | slips)
    verified(machine, client)
    assert json.loads(copy_of(client, "settings.json")) == ON | slips | {"statusLine": "x x"}


def test_valid_settings_stay_valid():
    assert list(SETTINGS_SHAPE(stand_in(stored("valid.json")), ())) == []


def test_settings_that_the_copy_would_mend_are_no_agreement(machine, client):
    machine.write(SETTINGS, {"enabledMcpjsonServers": "a.b"})
    result = verified(machine, client, "--json")
    assert result.json["agrees"] is False
    assert "settings.json" in result.json["left_out"][0]


def test_a_plugin_that_the_copy_lacks_is_named_and_is_no_agreement(machine, client):
    manifest = {"name": "kit", "skills": "./node_modules/pack"}
    machine.write(f"{KIT}/.claude-plugin/plugin.json", manifest)
    machine.write(f"{KIT}/node_modules/pack/deep/SKILL.md", skill_text())
    client.does(listing=[line for line in machine.catalog().listing.lines if "deep" not in line])
    result = machine.run("verify", "--json")
    assert (result.code, result.json["agrees"], result.json["differences"]) == (1, False, [])
    said = machine.run("verify").out
    assert "agrees" not in said
    assert "Left out: the plugin kit" in said
    assert "To check the rest, start Claude Code" in said


def test_an_accounts_skill_is_named_and_fails_nothing(machine, client):
    machine.write("home/.claude/skills/synced/pdf/SKILL.md", skill_text())
    result = verified(machine, client)
    assert result.code == 0
    assert "Left out: what needs your account (anthropic-skills:pdf)." in result.out
    assert "To check the rest" not in result.out


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("project/opencode.json", {"plugin": ["kit@1.0.0"]}, "the package kit"),
        ("project/.opencode/plugins/own.js", "", "own.js"),
        ("project/opencode.json", {"skills": {"urls": ["https://a.example"]}}, "skills.urls"),
    ],
)
def test_opencode_without_its_plugins_is_no_agreement(machine, monkeypatch, name, content, named):
    client = FakeClient(machine, monkeypatch, "opencode")
    client.does(prints=json.dumps([{"name": "customize-opencode", "description": "Its own"}]))
    assert machine.run("verify", "--agent", "opencode").code == 0
    machine.write(name, content)
    result = machine.run("verify", "--agent", "opencode", "--json")
    assert (result.code, result.json["agrees"], result.json["differences"]) == (1, False, [])
    assert named in result.json["left_out"][0]


@pytest.mark.parametrize(
    ("agent", "name", "content"),
    [
        (
            "copilot",
            "home/.copilot/settings.json",
            {"extraKnownMarketplaces": {"a": {"source": SOURCE}}},
        ),
        ("copilot", "home/.copilot/config.json", {"installedPlugins": [{"source": SOURCE}]}),
        ("codex", "home/.codex/config.toml", f'[plugins."a@b".mcp_servers.c.env]\nP = "{SECRET}"'),
        ("codex", "home/.codex/plugins/cache/b/a/1/servers.json", SERVERS),
    ],
)
def test_other_agents_copies_hold_no_credential(machine, monkeypatch, agent, name, content):
    client = FakeClient(machine, monkeypatch, agent)
    client.does(prints="[]")
    machine.write(name, content)
    machine.run("verify", "--agent", agent)
    assert client.starts
    assert SECRET not in json.dumps(client.starts)
