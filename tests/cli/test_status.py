import time

import pytest

from skill_studio.sources.repository import Walk
from tests.logs import listing, write_log
from tests.machine import catalog_of

LONG = "description: " + "Explains one thing at length. Use when asked. " * 5


@pytest.fixture
def kit(machine):
    folder = machine.plugin()
    for name in ("alpha", "beta"):
        machine.write(f"{folder}/skills/{name}/SKILL.md", f"---\n{LONG}\n---\nBody.\n")
    return folder


def count_uses(machine, **projects):
    usage = {"kit:beta": {"usageCount": 3, "lastUsedAt": time.time() * 1000}}
    machine.write("home/.claude.json", {"skillUsage": usage, **projects})


def test_status_agrees_with_budget_and_list(machine, kit):
    status = machine.run("status", "--json", "--budget", 500).json
    budget = machine.run("budget", "--json", "--budget", 500).json
    for key in ("budget", "used", "wanted"):
        assert status[key] == budget[key]
    own = [skill["wanted"] for skill in budget["skills"] if skill["tier"] == "plugin"]
    (plugin,) = status["plugins"]
    assert plugin["wanted"] == sum(own) > 400
    assert plugin["skills"] == ["kit:alpha", "kit:beta"]
    assert (plugin["marketplace"], plugin["version"], plugin["enabled"]) == ("shop", "1.0.0", True)
    listed = machine.run("list", "--json", "--budget", 500).json
    assert listed["plugins"] == status["plugins"]
    assert sum(status["states"].values()) == len(listed["skills"])


def test_a_cut_skill_needs_a_look_only_if_it_is_used(machine, kit):
    count_uses(machine)
    machine.skill("team/deep")
    problems = machine.run("status", "--json", "--budget", 500).json["problems"]
    assert [(each["skill"], each["code"]) for each in problems] == [
        ("kit:beta", "over-budget"),
        ("team/deep", "nested-too-deep"),
    ]
    assert "kit:alpha" not in machine.run("status", "--budget", 500).out


def test_a_broken_settings_file_comes_first(machine):
    machine.skill("team/deep")
    machine.write("project/.claude/settings.json", "{")
    problems = machine.run("status", "--json").json["problems"]
    assert [each["skill"] for each in problems] == [None, "team/deep"]


def test_status_says_what_changed_since_the_last_conversation(machine):
    machine.skill("notes")
    write_log(machine, listing("- gone: Was here."))
    changes = machine.run("status", "--json").json["changes"]
    assert {"name": "notes", "change": "added"} in changes
    assert {"name": "gone", "change": "removed"} in changes


def test_an_agent_without_counts_calls_nothing_unused(machine):
    machine.write("project/.agents/skills/notes/SKILL.md", f"---\nname: notes\n{LONG}\n---\n")
    out = machine.run("status", "--agent", "codex").out
    assert "unknown" in out
    assert "never" not in out


def test_show_tells_what_a_plugin_brings_and_no_secret(machine, kit):
    machine.write(f"{kit}/commands/ship.md", "Ship it.")
    machine.write(f"{kit}/agents/checker.md", "Check it.")
    hook = {"command": "notify --token s3cret"}
    server = {"command": "db-server", "args": ["-ps3cret"], "env": {"PASSWORD": "s3cret"}}
    machine.write(f"{kit}/hooks/hooks.json", {"hooks": {"Stop": [hook]}})
    machine.write(f"{kit}/.mcp.json", {"mcpServers": {"db": server}})
    count_uses(machine)
    result = machine.run("show", "kit", "--json")
    assert result.json["brings"] == {
        "skills": ["alpha", "beta"],
        "commands": ["ship"],
        "workflows": [],
        "agents": ["checker"],
        "hooks": ["Stop"],
        "servers": ["db"],
    }
    out = machine.run("show", "kit@shop").out
    assert "3 in all projects, the last today" in out
    assert "notify" in out
    assert "db-server" in out
    assert "s3cret" not in out + result.out


def test_a_skill_keeps_its_name_unless_the_plugin_is_asked_for(machine, kit):
    machine.skill("kit")
    assert machine.run("show", "kit", "--json").json["tier"] == "project"
    assert machine.run("show", "kit", "--plugin", "--json").json["id"] == "kit@shop"
    assert machine.run("show", "nothing", "--plugin").code == 1


@pytest.mark.parametrize("is_enabled", [True, False])
def test_a_plugin_that_is_not_installed_comes_with_its_command(machine, kit, is_enabled):
    offers = catalog_of([{"name": "extra", "source": {"source": "github", "repo": "a/b"}}])
    machine.write("home/.claude/plugins/marketplaces/shop/.claude-plugin/marketplace.json", offers)
    if is_enabled:
        machine.write("home/.claude/settings.json", {"enabledPlugins": {"extra@shop": True}})
    shown = machine.run("show", "extra", "--json").json
    assert shown["install"] == "claude plugin install extra@shop"
    assert (shown["enabled"], shown["skills"]) == (False, [])


def test_show_says_in_which_projects_a_skill_reaches_the_model(machine, kit):
    machine.write("quiet/.claude/settings.json", {"enabledPlugins": {"kit@shop": False}})
    machine.write("logged/README.md")
    write_log(machine, listing(), cwd=machine.root / "logged")
    count_uses(machine, projects={str(machine.root / name): {} for name in ("quiet", "deleted")})
    machine.skill("notes")

    def states(name):
        projects = machine.run("show", name, "--json").json["projects"]
        return {
            each["path"].removeprefix(str(machine.root))[1:]: each["state"] for each in projects
        }

    assert states("kit:beta") == {"project": "active", "logged": "active", "quiet": "off"}
    assert states("notes") == {"project": "active", "logged": None, "quiet": None}


def test_status_says_when_it_has_not_seen_every_folder(machine, monkeypatch):
    assert "too large to walk" not in machine.run("status").err
    monkeypatch.setattr(
        "skill_studio.engine.workspace.walk_for", lambda *_: Walk(is_complete=False)
    )
    assert "too large to walk" in machine.run("status").err


def test_status_has_the_totals_of_budget(machine):
    status, budget = (machine.run(name, "--json").json for name in ("status", "budget"))
    for key in ("sent", "sent_tokens", "context_share", "wanted"):
        assert status[key] == budget[key]
