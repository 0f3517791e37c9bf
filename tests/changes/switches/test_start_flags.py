"""A flag that the agent starts with holds for one run, and is never stored."""

import json
import tomllib

import pytest

OFF = json.dumps({"skillOverrides": {"alpha": "off"}, "skillListingBudgetFraction": 0.5})
FLAGS = [
    ["--disallowedTools", "Skill"],
    ["--disallowedTools", "Skill(alpha)"],
    ["--settings", OFF],
    ["--settings", "extra.json"],
]


@pytest.fixture
def alpha(machine):
    machine.skill("alpha")
    machine.write(machine.cwd / "extra.json", OFF)
    return machine


@pytest.mark.parametrize("flags", FLAGS)
@pytest.mark.parametrize("words", [["move", "alpha", "--to", "user"], ["rename", "alpha", "beta"]])
def test_a_skill_that_a_flag_switches_off_moves_without_a_switch(alpha, words, flags):
    result = alpha.run(*words, "--yes", "--json", *flags)
    assert result.json["applied"]
    assert not list(alpha.home.parent.rglob("settings*.json"))
    assert (alpha.cwd / "extra.json").read_text() == OFF


@pytest.mark.parametrize("flags", [[], *FLAGS, ["--setting-sources", "project"]])
def test_the_users_own_level_goes_along_whatever_the_flags(alpha, flags):
    alpha.run("disable", "alpha", "--level", "name-only", "--scope", "user", "--yes")
    assert alpha.run("rename", "alpha", "beta", "--yes", *flags).code == 0
    settings = json.loads((alpha.home / ".claude/settings.json").read_text())
    assert settings == {"skillOverrides": {"beta": "name-only"}}


@pytest.mark.parametrize("flags", FLAGS)
def test_a_set_holds_what_the_settings_say(alpha, flags):
    path = alpha.cwd / "saved.toml"
    alpha.run("set", "save", path, "--yes")
    plain = path.read_text()
    path.unlink()
    alpha.run("set", "save", path, "--yes", *flags)
    assert path.read_text() == plain
    assert tomllib.loads(plain)["skills"]["alpha"] == "on"
