"""A set carries the budget."""

import json
import tomllib

import pytest

from tests.changes.trees import change

SETS = "home/.config/skill-studio/sets"
LOCAL = "project/.claude/settings.local.json"
FRACTION = "skillListingBudgetFraction"
SMALL = ("--model", "claude-haiku-4-5")


def listing(machine, *flags):
    answer = machine.run("budget", "--json", *SMALL, *flags).json
    return answer["budget"], answer["listing"]


def rows(machine, *flags):
    return {row["name"]: row for row in machine.run("set", "list", "--json", *flags).json["sets"]}


def write_set(machine, fraction):
    machine.write(f"{SETS}/roomy.toml", f"version = 2\nbudget_fraction = {fraction}\n")


@pytest.mark.parametrize("agent", ["claude", "classic"])
@pytest.mark.parametrize("scope", ["project", "user"])
def test_the_manuals_recipe_gives_the_same_listing_and_can_go_back(machine, agent, scope):
    flags = ("--agent", agent)
    for number in range(12):
        machine.skill(f"s{number}", f"description: {f'word{number} ' * 150}", tier="user")
    other = ("--project", machine.write("other/README.md").parent, *flags)
    crowded = listing(machine, *flags)
    change(machine, "set", "save", "full", *flags)
    change(machine, "fit", "--raise-budget", "--scope", scope, *SMALL, *flags)
    fitted = listing(machine, *flags)
    assert fitted[0] > crowded[0]
    assert not rows(machine, *flags)["full"]["in_use"]
    change(machine, "set", "save", "lean", *flags)

    change(machine, "set", "use", "lean", *other)
    assert listing(machine, *other) == fitted
    assert [name for name, row in rows(machine, *other).items() if row["in_use"]] == ["lean"]
    assert "See: skill-studio fit" in change(machine, "set", "use", "full", *SMALL, *other).out
    assert listing(machine, *other) == crowded
    change(machine, "undo")
    assert listing(machine, *other) == fitted


def test_the_default_budget_leaves_no_key_behind(machine):
    path = machine.write(LOCAL, {"model": "opus", FRACTION: 0.05})
    write_set(machine, 0.01)
    assert "Budget: from 5% to 1%" in change(machine, "set", "use", "roomy").out
    assert json.loads(path.read_text()) == {"model": "opus"}


def test_user_scope_writes_the_budget_that_the_project_already_has(machine):
    machine.write(LOCAL, {FRACTION: 0.05})
    write_set(machine, 0.05)
    change(machine, "set", "use", "roomy", "--scope", "user")
    assert json.loads((machine.home / ".claude/settings.json").read_text()) == {FRACTION: 0.05}


def test_a_set_without_a_budget_leaves_it_alone_until_it_is_saved_again(machine):
    machine.skill("notes")
    settings = machine.write(LOCAL, {FRACTION: 0.023})
    text = b'\xef\xbb\xbfversion = 1 # ours\r\n\r\n[skills]\r\nnotes = "off"\r\n'
    path = machine.write(f"{SETS}/old.toml", text)
    assert "stays at 2.3%" in change(machine, "set", "use", "old").out
    assert json.loads(settings.read_text())[FRACTION] == 0.023
    assert (rows(machine)["old"]["in_use"], rows(machine)["old"]["budget_fraction"]) == (True, None)
    change(machine, "set", "save", "old")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfversion = 2 # ours\r\n")
    assert rows(machine)["old"]["budget_fraction"] == 0.023
    assert "budget 2.3%" in machine.run("set", "list").out
    assert not change(machine, "set", "save", "old", "--json").json["changes"]


def test_an_agent_without_the_setting_passes_it_over_and_keeps_it_in_the_file(machine):
    write_set(machine, 0.05)
    assert "passed over" in change(machine, "set", "use", "roomy", "--agent", "codex").out
    change(machine, "set", "save", "roomy", "--agent", "codex")
    change(machine, "set", "save", "plain", "--agent", "codex")
    assert rows(machine)["roomy"]["budget_fraction"] == 0.05
    plain = tomllib.loads((machine.root / SETS / "plain.toml").read_text("utf-8"))
    assert (plain["version"], plain.keys()) == (1, {"version", "plugins", "skills"})


def test_a_managed_budget_is_named_and_does_not_hold_back_the_rest(machine):
    machine.skill("notes")
    machine.write("managed/managed-settings.json", {FRACTION: 0.02})
    machine.write(f"{SETS}/roomy.toml", 'version = 2\nbudget_fraction = 0.05\nskills.notes = "off"')
    assert f"has {FRACTION}, and managed settings" in change(machine, "set", "use", "roomy").err
    assert (machine.states()["notes"], rows(machine)["roomy"]["in_use"]) == ("off", False)


def test_a_variable_that_fixes_the_budget_is_named(machine):
    machine.env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = "9000"
    write_set(machine, 0.05)
    assert "holds it at 9,000" in change(machine, "set", "use", "roomy").out
