import json

import pytest

from skill_studio.engine.query import SkillFilter, parse_query

NFC = "caf\u00e9s"
NFD = "cafe\u0301s"

pytestmark = pytest.mark.parametrize(("stored", "typed"), [(NFD, NFC), (NFC, NFD)])


def test_commands_find_either_form(machine, stored, typed):
    machine.skill(stored)
    for command in ("show", "render", "why", "compare"):
        assert machine.run(command, typed).code == machine.run(command, stored).code == 0
    for command in ("remove", "disable"):
        assert machine.run(command, typed, "--dry-run").code == 0
    assert machine.run("rename", typed, "bars", "--dry-run").code == 0
    assert machine.run("show", f".claude/skills/{typed}").code == 0
    assert "another Unicode form" in machine.run("why", typed, "--json").out


def test_settings_get_the_agents_spelling(machine, stored, typed):
    machine.skill(stored)
    machine.run("disable", typed, "--yes")
    settings = json.loads((machine.cwd / ".claude/settings.local.json").read_bytes())
    assert settings == {"skillOverrides": {stored: "off"}}


def test_a_simulated_command_stays_exact(machine, stored, typed):
    machine.skill(stored)
    shown = machine.run("simulate", f"/{typed}", "--json").out
    assert "unknown" in shown and "another Unicode form" in shown


def test_the_filter_finds_either_form(machine, stored, typed):
    machine.skill(stored)
    catalog = machine.catalog()
    assert catalog.find(stored).id in SkillFilter(catalog).ranks(parse_query(typed))
