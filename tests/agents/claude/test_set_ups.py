"""What the commands make of workflows, synced skills, missing plugins and start flags."""

import pytest

from tests.machine import skill_text

SYNCED = "home/.claude/skills/synced/pdf/SKILL.md"


def workflow(machine, meta="{name: 'audit', description: 'Audits'}"):
    return machine.write("project/.claude/workflows/a.js", f"export const meta = {meta}\n")


def codes(machine, name):
    return [cause["code"] for cause in machine.run("why", name, "--json").json["causes"]]


@pytest.mark.parametrize(
    ("literal", "text"),
    [
        (r"'It\'s \u{1F600} \ud83d\ude00 \x41'", "It's 😀 😀 A"),
        ("/* a note */ `costs $5`", "costs $5"),
        ('"整理", "n": [-1.5e-3, null, {a: true},],', "整理"),
    ],
)
def test_a_workflow_is_described_by_plain_literals(machine, literal, text):
    workflow(machine, f"{{name: 'audit', description: {literal}}}")
    assert machine.catalog().find("audit").description == text


@pytest.mark.parametrize("literal", ["`${a}`", "a", "'open", "[" * 5_000, r"'\uZZZZ'", "/* open"])
def test_anything_else_makes_it_invalid(machine, literal):
    workflow(machine, f"{{name: 'audit', description: {literal}}}")
    assert codes(machine, "a") == ["workflow-invalid"]


def test_a_workflow_stays_one_when_it_moves(machine):
    workflow(machine)
    assert machine.run("move", "audit", "--to", "user", "--yes").code == 0
    assert (machine.home / ".claude/workflows/a.js").is_file()
    assert "meta" in machine.run("rename", "audit", "check", "--yes").err


def test_a_workflow_can_be_switched_off(machine):
    workflow(machine)
    machine.run("disable", "audit", "--yes")
    assert machine.states() == {"audit": "off"}


def test_fit_keeps_its_promise_beside_a_workflow(machine):
    machine.write("home/.claude/settings.json", {"disableBundledSkills": True})
    workflow(machine, f"{{name: 'audit', description: '{'word ' * 60}'}}")
    machine.skill("notes", "description: " + "text " * 60)
    machine.env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = "700"
    assert machine.states()["audit"] == "name-only"
    machine.run("fit", "audit", "--yes")
    assert machine.states()["audit"] == "active"


def test_a_synced_skill_is_neither_broken_nor_movable(machine):
    machine.write(SYNCED, skill_text())
    assert codes(machine, "pdf") == ["account-synced"]
    assert "? unknown" in machine.run("list").out
    assert "not-loaded" not in machine.run("list").out
    assert machine.run("lint").code == 0
    assert "synced" in machine.run("move", "pdf", "--to", "project", "--yes").err
    assert (machine.root / SYNCED).is_file()


def test_why_names_a_plugin_of_which_nothing_is_on_disk(machine):
    machine.write("home/.claude/settings.json", {"enabledPlugins": {"kit@shop": True}})
    assert codes(machine, "kit:notes")[0] == "plugin-not-installed"


@pytest.mark.parametrize(
    "flags",
    [
        ("--plugin-dir", "gone"),
        ("--settings", "gone.json"),
        ("--settings", "{broken"),
        ("--setting-sources", "user,team"),
        ("--permission-mode", "bold"),
    ],
)
def test_a_bad_start_flag_is_named(machine, flags):
    result = machine.run(*flags, "list")
    assert result.code == 2
    assert flags[0] in result.err


@pytest.mark.parametrize(
    "flags",
    [("--setting-sources", "project"), ("--settings", '{"skillOverrides": {"notes": "on"}}')],
)
def test_a_switch_that_a_flag_makes_void_is_refused(machine, flags):
    machine.skill("notes")
    result = machine.run("disable", "notes", "--yes", *flags)
    assert result.code == 1
    assert flags[0] in result.err
