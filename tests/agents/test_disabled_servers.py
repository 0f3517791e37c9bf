"""A server that the settings disable is never started, and the refusal names the setting."""

import pytest

CLAUDE = "home/.claude/settings.json"
MANAGED = "managed/managed-settings.json"
SERVERS = {
    "tool": {"command": "no-such-program", "args": ["${FLAG:--y}"]},
    "web": {"type": "http", "url": "https://Mcp.Example.test/api"},
}
TOOL = {"mcpServers": {"tool": SERVERS["tool"]}}


def switched_off(machine):
    machine.write("home/.claude.json", {"mcpServers": SERVERS})
    return {name for name, state in machine.states().items() if state == "off"}


@pytest.mark.parametrize(
    ("entry", "matched"),
    [
        ({"serverName": "tool"}, {"tool"}),
        ({"serverName": "*"}, set()),
        ({"serverCommand": ["no-such-program", "-y"]}, {"tool"}),
        ({"serverCommand": ["no-such-program"]}, set()),
        ({"serverUrl": "https://mcp.example.test"}, {"web"}),
        ({"serverUrl": "*://*.example.test./*"}, {"web"}),
        ({"serverUrl": "*"}, {"web"}),
        ({"serverUrl": "https://mcp.example.test/API"}, set()),
        ({"serverUrl": "https://mcp.example.tes?/*"}, set()),
        ("tool", set()),
    ],
)
def test_what_an_entry_denies_and_allows(machine, entry, matched):
    machine.write(CLAUDE, {"deniedMcpServers": [entry]})
    assert switched_off(machine) == matched
    machine.write(CLAUDE, {"allowedMcpServers": [entry]})
    assert switched_off(machine) == SERVERS.keys() - matched


def test_how_claudes_lists_combine(machine):
    machine.write(MANAGED, {"allowedMcpServers": []})
    assert switched_off(machine) == {"tool", "web"}
    names = [{"serverName": "tool"}, {"serverName": "web"}]
    machine.write(CLAUDE, {"allowedMcpServers": names})
    assert switched_off(machine) == set()
    machine.write(MANAGED, {"allowedMcpServers": [{"serverCommand": ["other"]}]})
    assert switched_off(machine) == {"tool"}
    machine.write(MANAGED, {"allowedMcpServers": names[:1], "allowManagedMcpServersOnly": True})
    assert switched_off(machine) == {"web"}


@pytest.mark.parametrize(
    ("agent", "setting", "files"),
    [
        (
            "claude",
            "deniedMcpServers",
            {"project/.mcp.json": TOOL, MANAGED: {"deniedMcpServers": [{"serverName": "tool"}]}},
        ),
        (
            "codex",
            "mcp_servers.tool.enabled",
            {"home/.codex/config.toml": '[mcp_servers.tool]\ncommand = "none"\nenabled = false'},
        ),
        (
            "opencode",
            "mcp.tool.enabled",
            {
                "home/.config/opencode/opencode.json": {"mcp": {"tool": {"enabled": False}}},
                "project/opencode.json": {"mcp": {"tool": {"command": ["no-such-program"]}}},
            },
        ),
        (
            "gemini",
            "mcp.excluded",
            {"home/.gemini/settings.json": TOOL | {"mcp": {"excluded": ["tool"]}}},
        ),
        (
            "gemini",
            "mcp.allowed",
            {"home/.gemini/settings.json": TOOL | {"mcp": {"allowed": ["other"]}}},
        ),
        (
            "copilot",
            "disabledMcpServers",
            {
                "home/.copilot/mcp-config.json": TOOL,
                "home/.copilot/settings.json": {"disabledMcpServers": ["tool"]},
            },
        ),
    ],
)
def test_connect_refuses_and_names_the_setting(machine, agent, setting, files):
    for name, content in files.items():
        machine.write(name, content)
    result = machine.run("list", "--agent", agent, "--connect", "tool")
    assert result.code == 1
    assert f"({setting})" in result.err
    assert "Connecting" not in result.err
