"""`not-found` is certain only if we looked everywhere that the agent does."""

import os
from pathlib import Path

import pytest

from skill_studio.core import limits
from tests.machine import skill_text

IDEAS = skill_text("name: ideas\ndescription: Collects ideas.")
CONFIG = "home/.config/opencode"
CACHE = "home/.cache/opencode"
DENIAL = "cannot offer"


def why(machine, agent, name="ideas"):
    return machine.run("why", name, "--agent", agent, "--json").json


def assert_open(machine, agent, source, name="ideas"):
    answer = why(machine, agent, name)
    assert (answer["state"], answer["blocked_by"]) == ("unknown", "not-found")
    assert answer["chain"][0]["status"] == "not-checked"
    assert source in answer["verdict"]
    assert DENIAL not in str(answer)
    assert "does not read" not in str(answer)
    return answer["verdict"]


def plugin(*entries):
    return {f"{CONFIG}/opencode.json": {"plugin": list(entries)}}


SOURCES = [
    ("opencode", plugin("kit@1.0.0"), f"{CACHE}/packages/kit@1.0.0/node_modules/kit", "kit"),
    ("opencode", plugin("kit"), f"{CACHE}/packages/kit@latest/node_modules/kit", "kit"),
    ("opencode", plugin("kit"), f"{CACHE}/node_modules/kit", "kit"),
    (
        "opencode",
        plugin(["@acme/kit", {"quiet": True}]),
        f"{CACHE}/packages/@acme/kit@latest/node_modules/@acme/kit/dist",
        "the package @acme/kit",
    ),
    (
        "opencode",
        plugin("github:acme/kit")
        | {f"{CACHE}/packages/github:acme/kit/package.json": {"dependencies": {"kit": "*"}}},
        f"{CACHE}/packages/github:acme/kit/node_modules/kit",
        "the package github:acme/kit",
    ),
    (
        "opencode",
        plugin("kit@git+https://example.invalid/kit.git#v2"),
        f"{CACHE}/packages/kit@git+https:/example.invalid/kit.git#v2/node_modules/kit",
        "the package kit",
    ),
    (
        "opencode",
        plugin("../../工具 箱/src/index.ts") | {"home/工具 箱/package.json": {}},
        "home/工具 箱",
        "index.ts",
    ),
    ("opencode", {"project/.opencode/plugins/kit.js": ""}, "project/.opencode/plugins", "kit.js"),
    (
        "opencode",
        {"project/opencode.json": {"skills": {"urls": ["https://example.invalid/"]}}},
        CACHE,
        "skills.urls",
    ),
    (
        "vscode",
        {"project/.vscode/settings.json": {"chat.pluginLocations": {"~/kit": True}}},
        "home/kit",
        "the plugin ~",
    ),
    (
        "vscode",
        {"home/.vscode/agent-plugins/installed.json": {}},
        "home/.vscode/agent-plugins/example.invalid/acme/kit",
        "agent-plugins",
    ),
    ("cursor", {}, "home/.cursor/plugins/cache/shop/kit/1", "a plugin of Cursor"),
    (
        "kimi",
        {"home/.kimi-code/plugins/managed/kit/kimi.plugin.json": {}},
        "home/.kimi-code/plugins/managed/kit",
        "the plugin kit",
    ),
]


@pytest.mark.parametrize(("agent", "files", "holder", "source"), SOURCES)
def test_an_unread_source_is_named_and_searched(machine, agent, files, holder, source):
    for path, content in files.items():
        machine.write(path, content)
    assert "SKILL.md" not in assert_open(machine, agent, source)
    machine.write(f"{holder}/skills/think/SKILL.md", IDEAS)
    for name in ("ideas", "think", "kit:ideas"):
        assert os.path.join("think", "SKILL.md") in assert_open(machine, agent, source, name)
    assert "that we can see" in machine.run("show", "ideas", "--agent", agent).err


@pytest.mark.parametrize(
    "agent", ["claude", "classic", "copilot", "codex", "gemini", "opencode", "qwen", "kimi"]
)
def test_with_no_such_source_it_is_certain(machine, agent):
    answer = why(machine, agent)
    assert (answer["state"], answer["chain"][0]["status"]) == ("not-loaded", "blocked")
    assert answer["verdict"].startswith('No skill is named "ideas".')
    assert DENIAL in str(answer)


def test_a_linked_script_leads_to_its_package(machine):
    script = machine.write("home/code/kit/.opencode/plugins/kit.js", "")
    machine.write("home/code/kit/package.json", {})
    machine.write("home/code/kit/skills/ideas/SKILL.md", IDEAS)
    machine.link(f"{CONFIG}/plugins/kit.js", str(script))
    assert "SKILL.md" in assert_open(machine, "opencode", "kit.js")


def test_a_password_in_a_packages_address_is_not_shown(machine):
    address = "git+https://ana:hunter2@example.invalid/kit.git"
    machine.write(f"{CONFIG}/opencode.json", {"plugin": [address, f"kit@{address}"]})
    machine.write(f"{CACHE}/packages/kit@{address}/node_modules/kit/ideas/SKILL.md", IDEAS)
    assert_open(machine, "opencode", "kit")
    assert "hunter2" not in str(why(machine, "opencode"))


def test_a_near_miss_does_not_hide_the_copy_in_a_package(machine):
    machine.write("home/.codex/skills/ideas/SKILL.md", IDEAS)
    machine.write(f"{CONFIG}/opencode.json", {"plugin": ["kit"]})
    assert why(machine, "opencode")["state"] == "not-loaded"
    machine.write(f"{CACHE}/packages/kit@latest/node_modules/kit/ideas/SKILL.md", IDEAS)
    answer = why(machine, "opencode")
    assert answer["state"] == "unknown"
    assert "the package kit" in answer["verdict"]


def test_a_server_counts_until_it_is_switched_off(machine):
    machine.write("home/.codex/config.toml", '[mcp_servers.shop]\ncommand = "run"\n')
    assert_open(machine, "codex", "the MCP server shop (not connected)")
    assert "--connect shop" in str(why(machine, "codex"))
    machine.write("home/.codex/config.toml", '[mcp_servers.shop]\ncommand = "x"\nenabled = false\n')
    assert why(machine, "codex")["state"] == "not-loaded"


@pytest.mark.parametrize(
    ("agent", "folder"),
    [
        ("claude", "project/.claude/skills"),
        ("claude", "project/.claude/commands"),
        ("opencode", "project/.opencode/skills/team/private"),
    ],
)
def test_a_folder_that_we_may_not_read_is_named(machine, monkeypatch, agent, folder):
    locked = machine.write(f"{folder}/.keep", "").parent
    access = os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: Path(path) != locked and access(path, mode)
    )
    assert_open(machine, agent, f"{locked.name}, which we may not read")


def test_a_project_too_large_to_search_is_named(machine, monkeypatch):
    machine.write("project/a/b/c/.claude/skills/ideas/SKILL.md", IDEAS)
    monkeypatch.setattr(limits, "WALKED_FOLDERS", 2)
    assert_open(machine, "claude", "too large")


@pytest.mark.parametrize("root", [f"{CONFIG}/skills", "project/.agents/skills/team/more"])
@pytest.mark.parametrize("name", ["pack/think", "pack:think", "pack\\think", "pack/think/SKILL.md"])
def test_a_file_that_loads_is_given_its_name(machine, root, name):
    machine.write(f"{root}/pack/think/SKILL.md", IDEAS)
    answer = why(machine, "opencode", name)
    assert answer["state"] == "active"
    assert answer["verdict"].startswith(f"{name} goes by the name ideas.")


def test_the_target_of_a_link_is_not_called_unread(machine):
    file = machine.write("project/lib/think/SKILL.md", skill_text("description: Collects ideas."))
    machine.link("project/.claude/skills/ideas", str(file.parent))
    assert why(machine, "claude", "think")["verdict"].startswith("think goes by the name ideas.")
